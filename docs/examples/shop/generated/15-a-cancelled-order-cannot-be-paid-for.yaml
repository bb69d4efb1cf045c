format: 1
name: A cancelled order cannot be paid for
description: "A cancelled order cannot be paid for: 409."
task: Place an order for 1 TEA as alice. Cancel it. Pay for it. The answer must be 409. Read the order. The status must still be cancelled. Clean up.
covers: ["15"]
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
  - name: cancel
    request: POST /api/orders/${id}/cancel
  - name: pay
    request: POST /api/orders/${id}/pay
    expect:
      - check: http_status == 409
        clause: The answer must be 409
        basis: model
  - name: read
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "cancelled"
        clause: The status must still be cancelled
        basis: model
