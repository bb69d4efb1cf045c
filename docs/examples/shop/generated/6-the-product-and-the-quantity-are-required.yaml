format: 1
name: The product and the quantity are required
description: The product and the quantity are required.
task: Place an order with quantity 1 and no product as alice. The answer must be 400. Place an order for TEA with no quantity. The answer must be 400. Clean up.
covers: ["6"]
tags: [requirements, negative]
steps:
  - name: no_product
    request: POST /api/orders
    json:
      quantity: 1
    expect:
      - check: http_status == 400
        clause: The answer must be 400
        basis: model
    capture:
      id1: $.data.order_id
    cleanup: DELETE /api/orders/${id1}
  - name: no_quantity
    request: POST /api/orders
    json:
      sku: TEA
    expect:
      - check: http_status == 400
        clause: no quantity. The answer must be 400
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
