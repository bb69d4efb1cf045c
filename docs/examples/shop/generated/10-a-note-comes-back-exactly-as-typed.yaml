format: 1
name: A note comes back exactly as typed
description: it was typed, in any language, for example "请放在门口"
task: Place an order for 1 TEA with the note "请放在门口" as alice. The note in the answer must be exactly "请放在门口". Read the order. The note must be exactly "请放在门口". Clean up.
covers: ["10"]
tags: [requirements, normal]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
      note: 请放在门口
    expect:
      - check: $.data.note == "请放在门口"
        clause: The note in the answer must be exactly "请放在门口"
        basis: model
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: read
    request: GET /api/orders/${id}
    expect:
      - check: $.data.note == "请放在门口"
        clause: The note must be exactly "请放在门口"
        basis: model
