format: 1
name: A paid order cannot be cancelled
description: A paid order cannot be cancelled (409)
task: Place an order for 1 TEA as alice. Pay for it. Read the order until it is paid. Cancel it. The answer must be 409. Read the order. The status must still be paid. Clean up.
covers: ["17"]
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
  - name: cancel
    request: POST /api/orders/${id}/cancel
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
