format: 1
name: A negative, fractional or non-numeric quantity is refused
description: The quantity is a whole number from 1 to 99. Anything else is refused with
task: Place an order for TEA with quantity -1 as alice. The answer must be 400. Place an order for TEA with quantity 1.5. The answer must be 400. Place an order for TEA with the text "two" as its quantity. The answer must be 400. Clean up.
covers: ["6"]
tags: [requirements, negative]
steps:
  - name: negative
    request: POST /api/orders
    json:
      sku: TEA
      quantity: -1
    expect:
      - check: http_status == 400
        clause: The answer must be 400
        basis: model
    capture:
      id1: $.data.order_id
    cleanup: DELETE /api/orders/${id1}
  - name: fraction
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1.5
    expect:
      - check: http_status == 400
        clause: quantity 1.5. The answer must be 400
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
  - name: text
    request: POST /api/orders
    json:
      sku: TEA
      quantity: two
    expect:
      - check: http_status == 400
        clause: as its quantity. The answer must be 400
        basis: model
    capture:
      id3: $.data.order_id
    cleanup: DELETE /api/orders/${id3}
