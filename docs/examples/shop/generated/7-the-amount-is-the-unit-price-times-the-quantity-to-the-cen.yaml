format: 1
name: The amount is the unit price times the quantity, to the cent
description: "The amount is a number: the unit price times the quantity, exact to the cent. Three packs of tea cost 59.70."
task: Place an order for 3 TEA as alice. The amount must be a number. It must be exactly 59.70. Place an order for 2 COFFEE. Its amount must equal its unit price times its quantity. Clean up.
covers: ["7"]
tags: [requirements, normal]
steps:
  - name: tea
    request: POST /api/orders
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
      id1: $.data.order_id
    cleanup: DELETE /api/orders/${id1}
  - name: coffee
    request: POST /api/orders
    json:
      sku: COFFEE
      quantity: 2
    expect:
      - check: $.data.amount == $.data.unit_price * $.data.quantity
        clause: Its amount must equal its unit price times its quantity
        basis: model
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
