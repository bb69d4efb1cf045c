format: 1
name: A key cannot be reused for a different order
description: Using that key for a different order is refused with 409.
task: Create an order for 1 TEA as alice with a unique Idempotency-Key. Order 2 TEA with the same key. The status must be 409. Look up the first order. Its quantity must still be 1. Clean up.
uncovered:
  - Order 2 TEA with the same key
covers: ["11"]
tags: [requirements, negative]
skip: "unfinished: cover or remove what is under `uncovered`, then delete this line"
steps:
  - name: create
    request: POST /api/orders
    as: alice
    headers:
      Idempotency-Key: ${unique}
    json:
      sku: TEA
      quantity: 1
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: conflict
    request: POST /api/orders
    as: alice
    headers:
      Idempotency-Key: ${unique}
    json:
      sku: TEA
      quantity: 2
    expect:
      - check: http_status == 409
        clause: The status must be 409
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
  - name: lookup
    request: GET /api/orders/${id}
    expect:
      - check: $.data.quantity == 1
        clause: Its quantity must still be 1
        basis: model
