format: 1
name: Paying answers 202 and the order is paid within 2 seconds
description: Paying for a `created` order answers 202. Within 2 seconds the order is `paid` and has a payment time.
task: Place an order for 1 TEA as alice. Pay for it. The answer must be 202. Read the order until it is paid. It must be paid within 2 seconds. It must have a payment time. Clean up.
covers: ["13"]
tags: [requirements, normal]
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
    expect:
      - check: http_status == 202
        clause: The answer must be 202
        basis: model
  - name: wait
    request: GET /api/orders/${id}
    poll:
      until: $.data.status == "paid"
      every: 100ms
      timeout: 2s
    expect:
      - check: $.data.status == "paid"
        clause: It must be paid within 2 seconds
        basis: model
      - check: $.data.paid_at is datetime
        clause: It must have a payment time
        basis: model
