name: A new order is in the list
steps:
  - request: POST /api/orders
    json: {sku: TEA, quantity: 2, note: "${unique}"}
    capture: {id: $.data.order_id}
    expect: [outcome == "ok", body conforms]
    cleanup: DELETE /api/orders/${id}
  - request: POST /api/orders/page
    json: {note: "${unique}", page: 1}
    expect:
      - $.data.items[0].order_id == ${id}
      - body conforms
---
name: An order for nothing is refused
steps:
  - request: POST /api/orders
    json: {sku: TEA, quantity: 0}
    expect: outcome == "rejected"
---
name: No order is on two pages
serial: true
steps:
  - request: POST /api/orders
    json: {sku: TEA, quantity: 1}
    repeat: 2
    capture: {id: $.data.order_id}
    cleanup: DELETE /api/orders/${id}
  - request: POST /api/orders/page
    json: {page: 1, page_size: 2}
    paginate: {page: page, in: json, items: $.data.items}
    expect:
      - count($.pages) >= 2
      - unique($.items[*].order_id)
