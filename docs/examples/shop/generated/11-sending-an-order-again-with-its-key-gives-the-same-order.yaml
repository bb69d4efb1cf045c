format: 1
name: Sending an order again with its key gives the same order
description: must get the same order back, not a second one.
task: Place an order for 1 TEA as alice, with a unique note and a fresh Idempotency-Key. Send the same request again with the same key. The second answer must have the same order id as the first. List alice's orders with that note. There must be exactly 1. Clean up.
covers: ["11"]
tags: [requirements, state]
steps:
  - name: place
    request: POST /api/orders
    headers:
      Idempotency-Key: key-${unique}
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: again
    request: POST /api/orders
    headers:
      Idempotency-Key: key-${unique}
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    expect:
      - check: $.data.order_id == ${id}
        clause: The second answer must have the same order id as the first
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
        clause: There must be exactly 1
        basis: model
