format: 1
name: A paid order cannot be paid for again
description: paying again for the same order is refused with 409
task: Place an order for 1 TEA as alice. Pay for it. Read the order until it is paid. Pay for it again. The answer must be 409. Read the order. It must still be paid, with the same payment time. Clean up.
covers: ["14"]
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
  - name: pay
    request: POST /api/orders/${id}/pay
  - name: wait
    request: GET /api/orders/${id}
    poll:
      until: $.data.status == "paid"
      every: 200ms
      timeout: 10s
    capture:
      paid_at: $.data.paid_at
  - name: pay2
    request: POST /api/orders/${id}/pay
    expect:
      - check: http_status == 409
        clause: The answer must be 409
        basis: model
  - name: read
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "paid"
        clause: It must still be paid
        basis: model
      - check: $.data.paid_at == ${paid_at}
        clause: with the same payment time
        basis: model
