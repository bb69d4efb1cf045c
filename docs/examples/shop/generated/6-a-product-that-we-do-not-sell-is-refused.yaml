format: 1
name: A product that we do not sell is refused
description: and so is a product that we do not sell
task: Place an order for 1 of the product "JUICE" as alice. The answer must be 400. Clean up.
covers: ["6"]
tags: [requirements, negative]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: JUICE
      quantity: 1
    expect:
      - check: http_status == 400
        clause: The answer must be 400
        basis: model
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
