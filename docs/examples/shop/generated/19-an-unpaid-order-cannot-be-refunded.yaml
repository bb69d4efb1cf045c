format: 1
name: An unpaid order cannot be refunded
description: "An order that has not been paid cannot be refunded: 409."
task: Place an order for 1 TEA as alice. Refund it. The answer must be 409. Read the order. The status must still be created. Cancel it. Refund it again. The answer must be 409. Clean up.
covers: ["19"]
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
  - name: refund
    request: POST /api/orders/${id}/refund
    json: {}
    expect:
      - check: http_status == 409
        clause: The answer must be 409
        basis: model
  - name: read
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "created"
        clause: The status must still be created
        basis: model
  - name: cancel
    request: POST /api/orders/${id}/cancel
  - name: refund2
    request: POST /api/orders/${id}/refund
    json: {}
    expect:
      - check: http_status == 409
        clause: Refund it again. The answer must be 409
        basis: model
