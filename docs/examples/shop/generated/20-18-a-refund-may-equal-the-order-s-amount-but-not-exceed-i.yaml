format: 1
name: A refund may equal the order's amount but not exceed it
description: "We never refund more than the order's amount: 409."
task: Place an order for 1 MUG as alice, which costs 45.00. Pay for it. Read the order until it is paid. Refund 45.01. The answer must be 409. Read the order. The status must still be paid. Refund 45.00. The request must succeed. The refunded amount must be 45.00. Clean up.
covers: ["20", "18"]
tags: [requirements, boundary]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: MUG
      quantity: 1
    expect:
      - check: $.data.amount == 45.00
        clause: which costs 45.00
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
      amount: 45.01
    expect:
      - check: http_status == 409
        clause: The answer must be 409
        basis: model
  - name: read
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "paid"
        clause: The status must still be paid
        basis: model
  - name: full
    request: POST /api/orders/${id}/refund
    json:
      amount: 45
    expect:
      - check: outcome == "ok"
        clause: The request must succeed
        basis: model
      - check: $.data.refunded_amount == 45.00
        clause: The refunded amount must be 45.00
        basis: model
