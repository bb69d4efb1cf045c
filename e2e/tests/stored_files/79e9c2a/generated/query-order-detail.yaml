# Generated from the spec. Once you edit this file, `generate` leaves it alone.
format: 1
name: GET /api/orders/{order_id} succeeds
tags: [spec, happy, read]
steps:
  - request: GET /api/orders/ORDER1001
    http_status: 200
---
format: 1
name: GET /api/orders/{order_id} answers as the spec says
tags: [spec, conformance, read]
steps:
  - request: GET /api/orders/ORDER1001
    http_status: 200
    expect:
      - body conforms
---
format: 1
name: GET /api/orders/{order_id} answers 404 for an unknown order_id
tags: [spec, negative, read]
steps:
  - request: GET /api/orders/${unique}404
    http_status: 404
    expect:
      - body conforms
