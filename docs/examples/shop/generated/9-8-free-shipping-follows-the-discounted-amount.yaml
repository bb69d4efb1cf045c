format: 1
name: Free shipping follows the discounted amount
description: Shipping is free when the amount is 90.00 or more
task: Create an order for 2 MUG with the coupon SAVE10 as alice. The amount must be less than 90.00. Its free_shipping must be false. Clean up.
covers: ["9", "8"]
tags: [requirements, boundary]
steps:
  - name: create
    request: POST /api/orders
    as: alice
    json:
      sku: MUG
      quantity: 2
      coupon: SAVE10
    expect:
      - check: $.data.amount < 90.00
        clause: The amount must be less than 90.00
        basis: model
      - check: $.data.free_shipping == false
        clause: Its free_shipping must be false
        basis: model
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
