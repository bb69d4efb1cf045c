format: 1
name: The list is newest first
description: The list shows the customer's own orders, newest first
task: Place 3 orders for 1 TEA as alice, one after another, with the same unique note. List alice's orders with that note. The list must hold exactly those orders, the last placed first and the first placed last. Clean up.
covers: ["23"]
tags: [requirements, normal]
steps:
  - name: place1
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    capture:
      id1: $.data.order_id
    cleanup: DELETE /api/orders/${id1}
  - name: place2
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
  - name: place3
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    capture:
      id3: $.data.order_id
    cleanup: DELETE /api/orders/${id3}
  - name: list
    request: GET /api/orders
    query:
      note: ${unique}
    expect:
      - check: count($.data.items) == 3
        clause: The list must hold exactly those orders
        basis: model
      - check: $.data.items[0].order_id == ${id3}
        clause: the last placed first
        basis: model
      - check: $.data.items[1].order_id == ${id2}
        clause: exactly those orders
        basis: model
      - check: $.data.items[2].order_id == ${id1}
        clause: the first placed last
        basis: model
