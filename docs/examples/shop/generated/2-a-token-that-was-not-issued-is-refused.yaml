format: 1
name: A token that was not issued is refused
description: With no token, or one that we did not issue, the answer is 401.
task: List orders as the invalid identity. The status must be 401. Order 1 TEA as the invalid identity. The status must be 401.
uncovered:
  - Order 1 TEA as the invalid identity
covers: ["2"]
tags: [requirements, permission]
skip: "unfinished: cover or remove what is under `uncovered`, then delete this line"
steps:
  - name: list
    request: GET /api/orders
    as: invalid
    expect:
      - check: http_status == 401
        clause: The status must be 401
        basis: model
  - name: order
    request: POST /api/orders
    as: invalid
    json:
      sku: TEA
      quantity: 1
    expect:
      - check: http_status == 401
        clause: The status must be 401
        basis: model
