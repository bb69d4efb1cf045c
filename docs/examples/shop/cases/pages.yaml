name: The order list can be read page by page
tags: [orders, list]
steps:
  - request: POST /api/orders
    repeat: 5
    json: { sku: TEA, quantity: "${index}", note: "run ${unique}" }
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - request: GET /api/orders
    query: { note: "run ${unique}", page_size: 2 }
    paginate: { items: $.data.items }
    expect:
      - count($.pages) == 3
      - count($.items) == 5
      - sorted_desc($.items[*].quantity)
      - header.X-Total-Count == "5"
