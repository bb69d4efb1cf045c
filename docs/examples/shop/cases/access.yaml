name: An order is shown to its owner only
tags: [orders, access]
steps:
  - request: POST /api/orders
    json: { sku: COFFEE, quantity: 1 }
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - request: GET /api/orders/${id}
    as: bob
    http_status: 403
  - request: GET /api/orders/${id}
    as: anonymous
    http_status: 401
  - request: GET /api/orders/${id}
    as: invalid
    http_status: 401
