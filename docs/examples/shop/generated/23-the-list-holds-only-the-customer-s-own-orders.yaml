format: 1
name: The list holds only the customer's own orders
description: The list shows the customer's own orders
task: Place an order for 1 TEA as alice with a unique note. Place an order for 1 TEA as bob with the same note. List the orders with that note as alice. The list must hold only alice's order. List them as bob. The list must hold only bob's order. Clean up.
covers: ["23"]
tags: [requirements, permission]
steps:
  - name: place_alice
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    capture:
      a: $.data.order_id
    cleanup: DELETE /api/orders/${a}
  - name: place_bob
    request: POST /api/orders
    as: bob
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    capture:
      b: $.data.order_id
    cleanup:
      request: DELETE /api/orders/${b}
      as: bob
  - name: list_alice
    request: GET /api/orders
    as: alice
    query:
      note: ${unique}
    expect:
      - check: count($.data.items) == 1
        clause: only alice's order
        basis: model
      - check: $.data.items[0].order_id == ${a}
        clause: only alice's order
        basis: model
  - name: list_bob
    request: GET /api/orders
    as: bob
    query:
      note: ${unique}
    expect:
      - check: count($.data.items) == 1
        clause: only bob's order
        basis: model
      - check: $.data.items[0].order_id == ${b}
        clause: only bob's order
        basis: model
