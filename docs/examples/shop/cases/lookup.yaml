name: A paid order shows its amount and status
tags: [orders, smoke]
steps:
  - request: GET /api/orders/ORDER1001
    expect:
      - $.data.amount == 199
      - $.data.status == "paid"
      - body conforms
---
name: An unknown order is not found
tags: [orders]
steps:
  - request: GET /api/orders/NOT_FOUND
    http_status: 404
    expect:
      - $.message == "Order not found"
