format: 1
name: A cancelled order cannot be paid for
description: "A cancelled order cannot be paid for: 409."
task: Create an order for 1 TEA as alice. Cancel it. Pay for it. The status must be 409. Look up the order. Its status must be cancelled. Clean up.
covers: ["15", "16"]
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
  - name: cancel
    request: POST /api/orders/${id}/cancel
  - name: pay
    request: POST /api/orders/${id}/pay
    expect:
      - check: http_status == 409
        clause: The status must be 409
        basis: model
  - name: lookup
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "cancelled"
        clause: Its status must be cancelled
        basis: model
