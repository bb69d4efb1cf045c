format: 1
name: The list is newest first
description: The list shows the customer's own orders, newest first
task: Create three orders for 1 TEA as alice, one after another, all with the same note unique to this run. List the orders with that note. The list must hold exactly the third, second and first order, in that order. Clean up.
covers: ["23", "27"]
tags: [requirements, normal]
steps:
  - name: first
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    capture:
      first: $.data.order_id
    cleanup: DELETE /api/orders/${first}
  - name: second
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    capture:
      second: $.data.order_id
    cleanup: DELETE /api/orders/${second}
  - name: third
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    capture:
      third: $.data.order_id
    cleanup: DELETE /api/orders/${third}
  - name: list
    request: GET /api/orders
    query:
      note: ${unique}
    expect:
      - check: count($.data.items) == 3
        clause: The list must hold exactly the third, second and first order
        basis: model
      - check: any $.data.items[*].order_id == ${third}
        clause: The list must hold exactly the third, second and first order
        basis: model
      - check: any $.data.items[*].order_id == ${second}
        clause: The list must hold exactly the third, second and first order
        basis: model
      - check: any $.data.items[*].order_id == ${first}
        clause: The list must hold exactly the third, second and first order
        basis: model
      - check: $.data.items[0].order_id == ${third}
        clause: in that order
        basis: model
      - check: $.data.items[1].order_id == ${second}
        clause: in that order
        basis: model
      - check: $.data.items[2].order_id == ${first}
        clause: in that order
        basis: model
