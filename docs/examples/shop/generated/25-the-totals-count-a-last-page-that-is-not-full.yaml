format: 1
name: The totals count a last page that is not full
description: "3 orders at 2 a page"
task: Create three orders for 1 TEA as alice with the same note unique to this run. List the orders with that note and page_size 2. The total must be 3. The total_pages must be 2. List them with page_size 3. The total must be 3. The total_pages must be 1. Clean up.
covers: ["25"]
tags: [requirements, boundary]
steps:
  - name: create
    request: POST /api/orders
    as: alice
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
        clause: The total_pages must be 2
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
        clause: The total_pages must be 1
        basis: model
