format: 1
name: A key cannot be used for a different order
description: Using that key for a different order is refused with 409.
task: Place an order for 1 TEA as alice with a fresh Idempotency-Key. Place an order for 2 MUG with the same key. The answer must be 409. Read the first order. It must still be for 1 TEA. Clean up.
covers: ["11"]
tags: [requirements, negative]
steps:
  - name: place
    request: POST /api/orders
    headers:
      Idempotency-Key: key-${unique}
    json:
      sku: TEA
      quantity: 1
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: conflict
    request: POST /api/orders
    headers:
      Idempotency-Key: key-${unique}
    json:
      sku: MUG
      quantity: 2
    expect:
      - check: http_status == 409
        clause: The answer must be 409
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
  - name: read
    request: GET /api/orders/${id}
    expect:
      - check: $.data.sku == "TEA"
        clause: It must still be for 1 TEA
        basis: model
      - check: $.data.quantity == 1
        clause: It must still be for 1 TEA
        basis: model
