format: 1
name: The note filter shows only orders with that note
description: The list can be narrowed to the orders with a given note
task: Place 2 orders for 1 TEA as alice with the same unique note. Place another order for 1 TEA with a different unique note. List the orders with the first note. The list must hold exactly the first 2 orders. Every listed order must have that note. Clean up.
covers: ["27"]
tags: [requirements, normal]
steps:
  - name: place1
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
      note: a-${unique}
    capture:
      id1: $.data.order_id
    cleanup: DELETE /api/orders/${id1}
  - name: place2
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
      note: a-${unique}
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
  - name: place3
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
      note: b-${unique}
    capture:
      id3: $.data.order_id
    cleanup: DELETE /api/orders/${id3}
  - name: list
    request: GET /api/orders
    query:
      note: a-${unique}
    expect:
      - check: count($.data.items) == 2
        clause: exactly the first 2 orders
        basis: model
      - check: any $.data.items[*].order_id == ${id1}
        clause: exactly the first 2 orders
        basis: model
      - check: any $.data.items[*].order_id == ${id2}
        clause: exactly the first 2 orders
        basis: model
      - check: every $.data.items[*].note == "a-${unique}"
        clause: Every listed order must have that note
        basis: model
