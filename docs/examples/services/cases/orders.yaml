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
