format: 1
name: A paid order cannot be cancelled
description: A paid order cannot be cancelled (409)
task: Create an order for 1 TEA as alice. Pay for it. Look it up until it is paid. Cancel it. The status must be 409. Look up the order. It must still be paid. Clean up.
covers: ["17"]
tags: [requirements, state]
steps:
  - name: create
    request: POST /api/orders
    as: alice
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
        clause: The status must be 409
        basis: model
  - name: lookup
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "paid"
        clause: It must still be paid
        basis: model
