format: 1
name: SAVE10 takes 10% off and rounds half a cent up
description: The coupon SAVE10 takes 10% off, and half a cent is rounded up. One coffee with the coupon costs 29.12.
task: Place an order for 1 COFFEE with the coupon SAVE10 as alice. The amount must be exactly 29.12. Clean up.
covers: ["8"]
tags: [requirements, normal]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: COFFEE
      quantity: 1
      coupon: SAVE10
    expect:
      - check: $.data.amount == 29.12
        clause: The amount must be exactly 29.12
        basis: model
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
