format: 1
name: Quantities of 0 and 100 are refused
description: The quantity is a whole number from 1 to 99. Anything else is refused with
task: Place an order for TEA with quantity 0 as alice. The answer must be 400. Place an order for TEA with quantity 100. The answer must be 400. Clean up.
covers: ["6"]
tags: [requirements, boundary]
steps:
  - name: zero
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 0
    expect:
      - check: http_status == 400
        clause: The answer must be 400
        basis: model
    capture:
      id1: $.data.order_id
    cleanup: DELETE /api/orders/${id1}
  - name: hundred
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 100
    expect:
      - check: http_status == 400
        clause: quantity 100. The answer must be 400
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
