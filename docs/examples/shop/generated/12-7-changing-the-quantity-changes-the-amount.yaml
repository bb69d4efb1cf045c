format: 1
name: Changing the quantity changes the amount
description: While an order is `created`, its quantity can be changed, and the amount follows.
task: Place an order for 1 TEA as alice. Change its quantity to 3. Read the order. The quantity must be 3. The amount must be 59.70. Clean up.
covers: ["12", "7"]
tags: [requirements, state]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: change
    request: PATCH /api/orders/${id}
    json:
      quantity: 3
  - name: read
    request: GET /api/orders/${id}
    expect:
      - check: $.data.quantity == 3
        clause: The quantity must be 3
        basis: model
      - check: $.data.amount == 59.70
        clause: The amount must be 59.70
        basis: model
