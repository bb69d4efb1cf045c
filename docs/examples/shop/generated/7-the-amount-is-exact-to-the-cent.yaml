format: 1
name: The amount is exact to the cent
description: Three packs of tea cost 59.70.
task: Create an order for 3 TEA as alice. The amount must be a number. It must be exactly 59.70. Clean up.
covers: ["7"]
tags: [requirements, normal]
steps:
  - name: create
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 3
    expect:
      - check: $.data.amount is number
        clause: The amount must be a number
        basis: model
      - check: $.data.amount == 59.70
        clause: It must be exactly 59.70
        basis: model
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
