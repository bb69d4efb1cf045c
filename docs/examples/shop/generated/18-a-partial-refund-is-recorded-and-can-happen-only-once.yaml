format: 1
name: A partial refund is recorded and can happen only once
description: A paid order can be refunded once, in whole or in part.
task: Create an order for 3 TEA as alice. Pay for it. Look it up until it is paid. Refund 10.00. The order's status must be refunded. Its refunded_amount must be 10.00. Refund 5.00 more. The request must be refused. Look up the order. Its status must be refunded. Its refunded_amount must still be 10.00. Clean up.
covers: ["18"]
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
  - name: refund
    request: POST /api/orders/${id}/refund
    json:
      amount: 10.0
    expect:
      - check: $.data.status == "refunded"
        clause: The order's status must be refunded
        basis: model
      - check: $.data.refunded_amount == 10.00
        clause: Its refunded_amount must be 10.00
        basis: model
  - name: more
    request: POST /api/orders/${id}/refund
    json:
      amount: 5.0
    expect:
      - check: http_status == 4xx
        clause: The request must be refused
        basis: model
  - name: lookup
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "refunded"
        clause: Its status must be refunded
        basis: model
      - check: $.data.refunded_amount == 10.00
        clause: Its refunded_amount must still be 10.00
        basis: model
