format: 1
name: A note may have 200 characters but not 201
description: A customer may leave a note of up to 200 characters; a longer one is refused with 400.
task: Create an order for 1 TEA as alice with a note of exactly 200 characters. The status must be 201. The note must come back unchanged. Order 1 TEA with a note of 201 characters. The status must be 400. Clean up.
covers: ["10"]
tags: [requirements, boundary]
steps:
  - name: note200
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
    expect:
      - check: http_status == 201
        clause: The status must be 201
        basis: model
      - check: $.data.note == "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
        clause: The note must come back unchanged
        basis: model
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: note201
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
    expect:
      - check: http_status == 400
        clause: The status must be 400
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
