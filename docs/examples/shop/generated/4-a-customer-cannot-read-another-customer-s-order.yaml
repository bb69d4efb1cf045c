format: 1
name: A customer cannot read another customer's order
description: A customer who tries to read or cancel another customer's order gets 403
task: Place an order for 1 TEA as alice. Read that order as bob. The answer must be 403. Read it as alice. The request must succeed, and the status must still be created. Clean up.
covers: ["4"]
tags: [requirements, permission]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: read_bob
    request: GET /api/orders/${id}
    as: bob
    expect:
      - check: http_status == 403
        clause: The answer must be 403
        basis: model
  - name: read_alice
    request: GET /api/orders/${id}
    as: alice
    expect:
      - check: outcome == "ok"
        clause: The request must succeed
        basis: model
      - check: $.data.status == "created"
        clause: the status must still be created
        basis: model
