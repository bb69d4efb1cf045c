format: 1
name: The amount follows a changed quantity
description: While an order is `created`, its quantity can be changed, and the amount follows.
task: Create an order for 1 TEA as alice. Change its quantity to 3. Look up the order. Its quantity must be 3. Its amount must be 59.70. Clean up.
covers: ["12"]
tags: [requirements, state]
steps:
  - name: create
    request: POST /api/orders
    as: alice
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
  - name: lookup
    request: GET /api/orders/${id}
    expect:
      - check: $.data.quantity == 3
        clause: Its quantity must be 3
        basis: model
      - check: $.data.amount == 59.70
        clause: Its amount must be 59.70
        basis: model
