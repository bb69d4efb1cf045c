format: 1
name: A partial refund refunds what was asked for
description: A paid order can be refunded once, in whole or in part.
task: Place an order for 1 MUG as alice. Pay for it. Read the order until it is paid. Refund 10.50 of it. Read the order. The status must be refunded. The refunded amount must be 10.50. Clean up.
covers: ["18"]
tags: [requirements, normal]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: MUG
      quantity: 1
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
      amount: 10.5
  - name: read
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "refunded"
        clause: The status must be refunded
        basis: model
      - check: $.data.refunded_amount == 10.50
        clause: The refunded amount must be 10.50
        basis: model
