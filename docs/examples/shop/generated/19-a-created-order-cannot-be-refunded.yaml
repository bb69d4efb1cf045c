format: 1
name: A created order cannot be refunded
description: "An order that has not been paid cannot be refunded: 409."
task: Create an order for 1 TEA as alice. Refund it without giving an amount. The status must be 409. Look up the order. Its status must still be created. Clean up.
covers: ["19"]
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
  - name: refund
    request: POST /api/orders/${id}/refund
    json: {}
    expect:
      - check: http_status == 409
        clause: The status must be 409
        basis: model
  - name: lookup
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "created"
        clause: Its status must still be created
        basis: model
