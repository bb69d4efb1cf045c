format: 1
name: The quantity cannot be changed once the order is no longer created
description: While an order is `created`, its quantity can be changed
task: Place an order for 1 TEA as alice. Cancel it. Change its quantity to 3. The change must be refused. Read the order. The quantity must still be 1. The amount must be the same as when it was placed. Clean up.
covers: ["12"]
tags: [requirements, state]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
    capture:
      id: $.data.order_id
      amount: $.data.amount
    cleanup: DELETE /api/orders/${id}
  - name: cancel
    request: POST /api/orders/${id}/cancel
  - name: change
    request: PATCH /api/orders/${id}
    json:
      quantity: 3
    expect:
      - check: outcome == "rejected"
        clause: The change must be refused
        basis: model
  - name: read
    request: GET /api/orders/${id}
    expect:
      - check: $.data.quantity == 1
        clause: The quantity must still be 1
        basis: model
      - check: $.data.amount == ${amount}
        clause: The amount must be the same as when it was placed
        basis: model
