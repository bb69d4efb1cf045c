format: 1
name: A last page that is not full is counted
description: The list gives the total number of orders and of pages, and a last page that is not full counts
task: Place 3 orders for 1 TEA as alice with the same unique note. List the orders with that note at page size 2. The total must be 3. The number of pages must be 2. List them at page size 3. The total must be 3. The number of pages must be 1. Clean up.
covers: ["25"]
tags: [requirements, boundary]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    repeat: 3
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: size2
    request: GET /api/orders
    query:
      note: ${unique}
      page_size: 2
    expect:
      - check: $.data.total == 3
        clause: The total must be 3
        basis: model
      - check: $.data.total_pages == 2
        clause: The number of pages must be 2
        basis: model
  - name: size3
    request: GET /api/orders
    query:
      note: ${unique}
      page_size: 3
    expect:
      - check: $.data.total == 3
        clause: The total must be 3
        basis: model
      - check: $.data.total_pages == 1
        clause: The number of pages must be 1
        basis: model
