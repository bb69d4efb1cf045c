format: 1
name: Two mugs ship free and one does not
description: Shipping is free when the amount is 90.00 or more, so two mugs ship free and one mug does not.
task: Place an order for 2 MUG as alice. The amount must be 90.00. Shipping must be free. Place an order for 1 MUG. Shipping must not be free. Clean up.
covers: ["9"]
tags: [requirements, boundary]
steps:
  - name: two
    request: POST /api/orders
    json:
      sku: MUG
      quantity: 2
    expect:
      - check: $.data.amount == 90.00
        clause: The amount must be 90.00
        basis: model
      - check: $.data.free_shipping == true
        clause: Shipping must be free
        basis: model
    capture:
      id1: $.data.order_id
    cleanup: DELETE /api/orders/${id1}
  - name: one
    request: POST /api/orders
    json:
      sku: MUG
      quantity: 1
    expect:
      - check: $.data.free_shipping == false
        clause: Shipping must not be free
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
