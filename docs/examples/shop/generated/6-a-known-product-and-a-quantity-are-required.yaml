format: 1
name: A known product and a quantity are required
description: The product and the quantity are required.
task: Order quantity 1 with no sku as alice. The status must be 400. Order TEA with no quantity. The status must be 400. Order 1 of the sku JUICE. The status must be 400. Clean up.
uncovered:
  - with no sku as alice
  - Order TEA with no quantity
covers: ["6"]
tags: [requirements, negative]
skip: "unfinished: cover or remove what is under `uncovered`, then delete this line"
steps:
  - name: no_sku
    request: POST /api/orders
    as: alice
    json:
      quantity: 1
    expect:
      - check: http_status == 400
        clause: The status must be 400
        basis: model
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: no_quantity
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
    expect:
      - check: http_status == 400
        clause: The status must be 400
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
  - name: juice
    request: POST /api/orders
    as: alice
    json:
      sku: JUICE
      quantity: 1
    expect:
      - check: http_status == 400
        clause: The status must be 400
        basis: model
    capture:
      id3: $.data.order_id
    cleanup: DELETE /api/orders/${id3}
