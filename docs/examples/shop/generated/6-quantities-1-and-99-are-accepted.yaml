format: 1
name: Quantities 1 and 99 are accepted
description: The quantity is a whole number from 1 to 99.
task: Create an order for 1 TEA as alice. The status must be 201. The quantity must be 1. Create an order for 99 TEA. The status must be 201. The quantity must be 99. Clean up.
covers: ["6"]
tags: [requirements, boundary]
steps:
  - name: one
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
    expect:
      - check: http_status == 201
        clause: The status must be 201
        basis: model
      - check: $.data.quantity == 1
        clause: The quantity must be 1
        basis: model
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: ninety_nine
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 99
    expect:
      - check: http_status == 201
        clause: The status must be 201
        basis: model
      - check: $.data.quantity == 99
        clause: The quantity must be 99
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
