format: 1
name: Free shipping goes by the amount after the coupon
description: Shipping is free when the amount is 90.00 or more
task: Place an order for 2 MUG with the coupon SAVE10 as alice. The amount must be less than 90.00. Shipping must not be free. Clean up.
covers: ["8", "9"]
tags: [requirements, boundary]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: MUG
      quantity: 2
      coupon: SAVE10
    expect:
      - check: $.data.amount < 90.00
        clause: The amount must be less than 90.00
        basis: model
      - check: $.data.free_shipping == false
        clause: Shipping must not be free
        basis: model
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
