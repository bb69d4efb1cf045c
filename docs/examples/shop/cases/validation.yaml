name: A quantity that makes no sense is refused
tags: [orders, validation]
steps:
  - request: POST /api/orders
    each: { quantity: [-1, 1.5, "two", 1000] }
    json: { sku: TEA, quantity: "${quantity}" }
    http_status: 400
    expect:
      - $.field == "quantity"
