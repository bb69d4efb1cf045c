format: 1
name: A paid order's quantity cannot be changed
description: While an order is `created`, its quantity can be changed
task: Create an order for 3 TEA as alice. Pay for it. Look it up until it is paid. Change its quantity to 1. The request must be refused. Look up the order. Its quantity must still be 3. Its amount must still be 59.70. Clean up.
covers: ["12"]
tags: [requirements, state]
steps:
  - name: create
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 3
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: pay
    request: POST /api/orders/${id}/pay
  - name: wait
    request: GET /api/orders/${id}
    poll:
      until: $.data.status == "paid"
      every: 200ms
      timeout: 10s
  - name: change
    request: PATCH /api/orders/${id}
    json:
      quantity: 1
    expect:
      - check: http_status == 4xx
        clause: The request must be refused
        basis: model
  - name: lookup
    request: GET /api/orders/${id}
    expect:
      - check: $.data.quantity == 3
        clause: Its quantity must still be 3
        basis: model
      - check: $.data.amount == 59.70
        clause: Its amount must still be 59.70
        basis: model
