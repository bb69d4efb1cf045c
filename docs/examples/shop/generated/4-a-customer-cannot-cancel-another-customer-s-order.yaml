format: 1
name: A customer cannot cancel another customer's order
description: A customer who tries to read or cancel another customer's order gets 403, and the order stays as it
task: Place an order for 2 TEA as alice. Cancel that order as bob. The answer must be 403. Read it as alice. The status must still be created. The quantity and the amount must be the same as when it was placed. Clean up.
covers: ["4"]
tags: [requirements, permission]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 2
    capture:
      id: $.data.order_id
      quantity: $.data.quantity
      amount: $.data.amount
    cleanup: DELETE /api/orders/${id}
  - name: cancel
    request: POST /api/orders/${id}/cancel
    as: bob
    expect:
      - check: http_status == 403
        clause: The answer must be 403
        basis: model
  - name: read
    request: GET /api/orders/${id}
    as: alice
    expect:
      - check: $.data.status == "created"
        clause: The status must still be created
        basis: model
      - check: $.data.quantity == ${quantity}
        clause: The quantity and the amount must be the same as when it was placed
        basis: model
      - check: $.data.amount == ${amount}
        clause: the amount must be the same as when it was placed
        basis: model
