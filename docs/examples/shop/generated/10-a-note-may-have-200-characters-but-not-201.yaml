format: 1
name: A note may have 200 characters but not 201
description: A customer may leave a note of up to 200 characters; a longer one is refused with 400.
task: Place an order for 1 TEA with a note of 200 characters as alice. It must succeed. The note must come back exactly as it was sent. Place an order for 1 TEA with a note of 201 characters. The answer must be 400. Clean up.
covers: ["10"]
tags: [requirements, boundary]
steps:
  - name: note200
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: A123456789B123456789C123456789D123456789E123456789F123456789G123456789H123456789I123456789J123456789K123456789L123456789M123456789N123456789O123456789P123456789Q123456789R123456789S123456789T123456789
    expect:
      - check: outcome == "ok"
        clause: It must succeed
        basis: model
      - check: $.data.note == "A123456789B123456789C123456789D123456789E123456789F123456789G123456789H123456789I123456789J123456789K123456789L123456789M123456789N123456789O123456789P123456789Q123456789R123456789S123456789T123456789"
        clause: The note must come back exactly as it was sent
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
        clause: The answer must be 400
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
