format: 1
name: A refund with no amount refunds the whole order
description: or the whole amount if none was given
task: Place an order for 3 TEA as alice. Pay for it. Read the order until it is paid. Refund it without giving an amount. Read the order. The status must be refunded. The refunded amount must equal the amount that the order was placed with. Clean up.
covers: ["18"]
tags: [requirements, normal]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 3
    capture:
      id: $.data.order_id
      amount: $.data.amount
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
  - name: read
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "refunded"
        clause: The status must be refunded
        basis: model
      - check: $.data.refunded_amount == ${amount}
        clause: The refunded amount must equal the amount that the order was placed with
        basis: model
