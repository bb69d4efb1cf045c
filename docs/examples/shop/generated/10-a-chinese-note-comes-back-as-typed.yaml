format: 1
name: A Chinese note comes back as typed
description: it was typed, in any language, for example "请放在门口"
task: Create an order for 1 TEA as alice with the note "请放在门口". Look up the order. Its note must be exactly "请放在门口". Clean up.
covers: ["10"]
tags: [requirements, normal]
steps:
  - name: create
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: 请放在门口
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: lookup
    request: GET /api/orders/${id}
    expect:
      - check: $.data.note == "请放在门口"
        clause: Its note must be exactly "请放在门口"
        basis: model
