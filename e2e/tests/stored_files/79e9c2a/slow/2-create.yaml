name: A new order
steps:
  - request: POST /api/orders
    json: { sku: TEA, quantity: 2, note: "run ${unique}" }
    http_status: 201
    capture: { id: $.data.order_id }
    cleanup: DELETE /api/orders/${id}
  - request: GET /api/orders/SLOW
    http_status: 404
  - request: GET /api/orders/${id}
    expect:
      - $.data.quantity == 2
