format: 1
name: Listing and ordering without a token are refused
description: Listing and placing orders need a token.
task: List orders as anonymous. The status must be 401. Order 1 TEA as anonymous. The status must be 401.
covers: ["2"]
tags: [requirements, permission]
steps:
  - name: list
    request: GET /api/orders
    as: anonymous
    expect:
      - check: http_status == 401
        clause: The status must be 401
        basis: model
  - name: order
    request: POST /api/orders
    as: anonymous
    json:
      sku: TEA
      quantity: 1
    expect:
      - check: http_status == 401
        clause: The status must be 401
        basis: model
