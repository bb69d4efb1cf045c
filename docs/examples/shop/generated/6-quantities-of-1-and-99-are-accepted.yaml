format: 1
name: Quantities of 1 and 99 are accepted
description: The quantity is a whole number from 1 to 99.
task: Place an order for 1 TEA as alice. It must succeed with quantity 1. Place an order for 99 TEA. It must succeed with quantity 99. Clean up.
covers: ["6"]
tags: [requirements, boundary]
steps:
  - name: one
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
    expect:
      - check: outcome == "ok"
        clause: It must succeed with quantity 1
        basis: model
      - check: $.data.quantity == 1
        clause: with quantity 1
        basis: model
    capture:
      id1: $.data.order_id
    cleanup: DELETE /api/orders/${id1}
  - name: many
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 99
    expect:
      - check: outcome == "ok"
        clause: It must succeed with quantity 99
        basis: model
      - check: $.data.quantity == 99
        clause: with quantity 99
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
