format: 1
name: Paging shows each order exactly once
description: Paging through the list shows each order exactly once.
task: Place 5 orders for 1 TEA as alice with the same unique note. Read all pages of the orders with that note at page size 2. The pages together must hold exactly 5 orders. No order id must appear twice. Clean up.
covers: ["24"]
tags: [requirements, normal]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    repeat: 5
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: list
    request: GET /api/orders
    query:
      note: ${unique}
      page_size: 2
    paginate:
      page: page
      items: $.data.items
    expect:
      - check: count($.items) == 5
        clause: The pages together must hold exactly 5 orders
        basis: model
      - check: unique($.items[*].order_id)
        clause: No order id must appear twice
        basis: model
