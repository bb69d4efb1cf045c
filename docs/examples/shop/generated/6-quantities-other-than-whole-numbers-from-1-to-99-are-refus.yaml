format: 1
name: Quantities other than whole numbers from 1 to 99 are refused
description: The quantity is a whole number from 1 to 99.
task: Create an order for TEA with quantity 0 as alice. The status must be 400. Create an order for TEA with quantity 100 as alice. The status must be 400. Create an order for TEA with quantity 1.5 as alice. The status must be 400. Create an order for TEA with quantity "two" as alice. The status must be 400. Clean up.
covers: ["6"]
tags: [requirements, boundary]
steps:
  - name: zero
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 0
    expect:
      - check: http_status == 400
        clause: The status must be 400
        basis: model
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: hundred
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 100
    expect:
      - check: http_status == 400
        clause: The status must be 400
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
  - name: fraction
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1.5
    expect:
      - check: http_status == 400
        clause: The status must be 400
        basis: model
    capture:
      id3: $.data.order_id
    cleanup: DELETE /api/orders/${id3}
  - name: word
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: two
    expect:
      - check: http_status == 400
        clause: The status must be 400
        basis: model
    capture:
      id4: $.data.order_id
    cleanup: DELETE /api/orders/${id4}
