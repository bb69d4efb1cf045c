format: 1
name: A created order can be cancelled
description: A `created` order can be cancelled, and its status is then `cancelled`.
task: Place an order for 1 TEA as alice. Cancel it. The request must succeed. Read the order. The status must be cancelled. Clean up.
covers: ["16"]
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
  - name: cancel
    request: POST /api/orders/${id}/cancel
    expect:
      - check: outcome == "ok"
        clause: The request must succeed
        basis: model
  - name: read
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "cancelled"
        clause: The status must be cancelled
        basis: model
