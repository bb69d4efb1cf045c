format: 1
name: A page holds 10 orders by default
description: "10 to a page"
task: Place 11 orders for 1 TEA as alice with the same unique note. List alice's orders with that note, giving no page and no page size. The page number must be 1. The page must hold exactly 10 orders. Clean up.
covers: ["23"]
tags: [requirements, normal]
steps:
  - name: place
    request: POST /api/orders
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
        clause: The page number must be 1
        basis: model
      - check: count($.data.items) == 10
        clause: The page must hold exactly 10 orders
        basis: model
