format: 1
name: The note filter keeps only orders with that note
description: The list can be narrowed to the orders with a given note
task: Create an order for 1 TEA as alice with a note unique to this run. Create a second order for 1 TEA with an unrelated unique note. List the orders with the first note. The list must hold only the first order. List the orders with the second note. The list must hold only the second order. Clean up.
covers: ["27"]
tags: [requirements, normal]
steps:
  - name: first
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: first-${unique}
    capture:
      first: $.data.order_id
    cleanup: DELETE /api/orders/${first}
  - name: second
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: ${unique}-other
    capture:
      second: $.data.order_id
    cleanup: DELETE /api/orders/${second}
  - name: list1
    request: GET /api/orders
    query:
      note: first-${unique}
    expect:
      - check: count($.data.items) == 1
        clause: The list must hold only the first order
        basis: model
      - check: $.data.items[0].order_id == ${first}
        clause: The list must hold only the first order
        basis: model
  - name: list2
    request: GET /api/orders
    query:
      note: ${unique}-other
    expect:
      - check: count($.data.items) == 1
        clause: The list must hold only the second order
        basis: model
      - check: $.data.items[0].order_id == ${second}
        clause: The list must hold only the second order
        basis: model
