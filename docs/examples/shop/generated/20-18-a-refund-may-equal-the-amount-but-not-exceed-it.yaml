format: 1
name: A refund may equal the amount but not exceed it
description: "We never refund more than the order's amount: 409."
task: Create an order for 3 TEA as alice, which costs 59.70. Pay for it. Look it up until it is paid. Refund 59.71. The status must be 409. Look up the order. It must still be paid. Refund 59.70. The order's status must be refunded. Its refunded_amount must be 59.70. Clean up.
covers: ["20", "18"]
tags: [requirements, boundary]
steps:
  - name: create
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 3
    expect:
      - check: $.data.amount == 59.70
        clause: which costs 59.70
        basis: model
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
  - name: over
    request: POST /api/orders/${id}/refund
    json:
      amount: 59.71
    expect:
      - check: http_status == 409
        clause: The status must be 409
        basis: model
  - name: lookup
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "paid"
        clause: It must still be paid
        basis: model
  - name: refund
    request: POST /api/orders/${id}/refund
    json:
      amount: 59.7
    expect:
      - check: $.data.status == "refunded"
        clause: The order's status must be refunded
        basis: model
      - check: $.data.refunded_amount == 59.70
        clause: Its refunded_amount must be 59.70
        basis: model
