format: 1
name: Shipping is free from 90.00
description: Shipping is free when the amount is 90.00 or more, so two mugs ship free and one mug does not.
task: Create an order for 2 MUG as alice. Its free_shipping must be true. Create an order for 1 MUG. Its free_shipping must be false. Clean up.
covers: ["9"]
tags: [requirements, boundary]
steps:
  - name: two
    request: POST /api/orders
    as: alice
    json:
      sku: MUG
      quantity: 2
    expect:
      - check: $.data.free_shipping == true
        clause: Its free_shipping must be true
        basis: model
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: one
    request: POST /api/orders
    as: alice
    json:
      sku: MUG
      quantity: 1
    expect:
      - check: $.data.free_shipping == false
        clause: Its free_shipping must be false
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
