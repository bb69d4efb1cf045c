format: 1
name: A refund without an amount returns the whole amount
description: or the whole amount if none was given
task: Create an order for 3 TEA as alice. Pay for it. Look it up until it is paid. Refund it without giving an amount. Look up the order. Its status must be refunded. Its refunded_amount must be 59.70. Clean up.
covers: ["18"]
tags: [requirements, normal]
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
    json: {}
  - name: lookup
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "refunded"
        clause: Its status must be refunded
        basis: model
      - check: $.data.refunded_amount == 59.70
        clause: Its refunded_amount must be 59.70
        basis: model
