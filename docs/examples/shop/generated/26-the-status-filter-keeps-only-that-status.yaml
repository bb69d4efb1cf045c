format: 1
name: The status filter keeps only that status
description: The list can be narrowed to one status, and then holds only orders in that status.
task: Create two orders for 1 TEA as alice with the same note unique to this run. Cancel the first. List the orders with that note and status cancelled. The list must hold only the first order. List the orders with that note and status created. The list must hold only the second order. Clean up.
covers: ["26"]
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
  - name: cancel
    request: POST /api/orders/${first}/cancel
  - name: cancelled
    request: GET /api/orders
    query:
      note: ${unique}
      status: cancelled
    expect:
      - check: count($.data.items) == 1
        clause: The list must hold only the first order
        basis: model
      - check: $.data.items[0].order_id == ${first}
        clause: The list must hold only the first order
        basis: model
  - name: created
    request: GET /api/orders
    query:
      note: ${unique}
      status: created
    expect:
      - check: count($.data.items) == 1
        clause: The list must hold only the second order
        basis: model
      - check: $.data.items[0].order_id == ${second}
        clause: The list must hold only the second order
        basis: model
