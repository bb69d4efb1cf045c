format: 1
name: Page sizes 1 and 50 are accepted
description: The app may ask for 1 to 50 a page.
task: Create two orders for 1 TEA as alice with the same note unique to this run. List the orders with that note, page 1 and page_size 1. The list must hold one order. List them with page_size 50. The page_size must be 50. The list must hold two orders. Clean up.
covers: ["23"]
tags: [requirements, boundary]
steps:
  - name: create
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    repeat: 2
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: size1
    request: GET /api/orders
    query:
      note: ${unique}
      page: 1
      page_size: 1
    expect:
      - check: count($.data.items) == 1
        clause: The list must hold one order
        basis: model
  - name: size50
    request: GET /api/orders
    query:
      note: ${unique}
      page_size: 50
    expect:
      - check: $.data.page_size == 50
        clause: The page_size must be 50
        basis: model
      - check: count($.data.items) == 2
        clause: The list must hold two orders
        basis: model
