format: 1
name: The default is page 1 with 10 to a page
description: "10 to a page"
task: Create 11 orders for 1 TEA as alice, all with the same note unique to this run. List the orders with that note, giving no page or page size. The page must be 1. The page_size must be 10. The list must hold 10 orders. Clean up.
covers: ["23"]
tags: [requirements, normal]
steps:
  - name: create
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    repeat: 11
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: list
    request: GET /api/orders
    query:
      note: ${unique}
    expect:
      - check: $.data.page == 1
        clause: The page must be 1
        basis: model
      - check: $.data.page_size == 10
        clause: The page_size must be 10
        basis: model
      - check: count($.data.items) == 10
        clause: The list must hold 10 orders
        basis: model
