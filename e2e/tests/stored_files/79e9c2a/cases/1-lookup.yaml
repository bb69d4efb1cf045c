name: A paid order
tags: [smoke]
steps:
  - request: GET /api/orders/ORDER1001
    expect:
      - $.data.amount == 199
---
name: A wrong amount
steps:
  - request: GET /api/orders/ORDER1002
    expect:
      - $.data.amount > 0
