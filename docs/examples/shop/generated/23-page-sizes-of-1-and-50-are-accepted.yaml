format: 1
name: Page sizes of 1 and 50 are accepted
description: The app may ask for 1 to 50 a page.
task: Place 2 orders for 1 TEA as alice with the same unique note. List page 1 of the orders with that note at page size 1. The page must hold exactly 1 order. List them at page size 50. The page size in the answer must be 50. The page must hold both orders. Clean up.
covers: ["23"]
tags: [requirements, boundary]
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
  - name: size1
    request: GET /api/orders
    query:
      note: ${unique}
      page: 1
      page_size: 1
    expect:
      - check: count($.data.items) == 1
        clause: The page must hold exactly 1 order
        basis: model
  - name: size50
    request: GET /api/orders
    query:
      note: ${unique}
      page_size: 50
    expect:
      - check: $.data.page_size == 50
        clause: The page size in the answer must be 50
        basis: model
      - check: any $.data.items[*].order_id == ${id1}
        clause: The page must hold both orders
        basis: model
      - check: any $.data.items[*].order_id == ${id2}
        clause: The page must hold both orders
        basis: model
