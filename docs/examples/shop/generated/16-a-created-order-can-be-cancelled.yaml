format: 1
name: A created order can be cancelled
description: A `created` order can be cancelled, and its status is then `cancelled`.
task: Create an order for 1 TEA as alice. Cancel it. Look up the order. Its status must be cancelled. Clean up.
covers: ["16"]
tags: [requirements, normal]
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
  - name: cancel
    request: POST /api/orders/${id}/cancel
  - name: lookup
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "cancelled"
        clause: Its status must be cancelled
        basis: model
