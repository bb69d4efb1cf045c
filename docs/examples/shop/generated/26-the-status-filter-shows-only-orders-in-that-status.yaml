format: 1
name: The status filter shows only orders in that status
description: The list can be narrowed to one status, and then holds only orders in that status.
task: Place 2 orders for 1 TEA as alice with the same unique note. Cancel the first. List the orders with that note and the status cancelled. The list must hold only the first order. List the orders with that note and the status created. The list must hold only the second order. Clean up.
covers: ["26"]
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
  - name: cancel
    request: POST /api/orders/${id1}/cancel
  - name: cancelled
    request: GET /api/orders
    query:
      note: ${unique}
      status: cancelled
    expect:
      - check: count($.data.items) == 1
        clause: only the first order
        basis: model
      - check: $.data.items[0].order_id == ${id1}
        clause: only the first order
        basis: model
  - name: created
    request: GET /api/orders
    query:
      note: ${unique}
      status: created
    expect:
      - check: count($.data.items) == 1
        clause: only the second order
        basis: model
      - check: $.data.items[0].order_id == ${id2}
        clause: only the second order
        basis: model
