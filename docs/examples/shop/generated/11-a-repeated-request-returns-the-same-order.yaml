format: 1
name: A repeated request returns the same order
description: must get the same order back, not a second one
task: Create an order for 1 TEA as alice with a unique note and a unique Idempotency-Key. Send the same request again with the same key. The order_id must be the same. List the orders with that note. The list must hold exactly one order. Clean up.
covers: ["11"]
tags: [requirements, state]
steps:
  - name: create
    request: POST /api/orders
    as: alice
    headers:
      Idempotency-Key: ${unique}
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: again
    request: POST /api/orders
    as: alice
    headers:
      Idempotency-Key: ${unique}
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    expect:
      - check: $.data.order_id == ${id}
        clause: The order_id must be the same
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
  - name: list
    request: GET /api/orders
    query:
      note: ${unique}
    expect:
      - check: count($.data.items) == 1
        clause: The list must hold exactly one order
        basis: model
