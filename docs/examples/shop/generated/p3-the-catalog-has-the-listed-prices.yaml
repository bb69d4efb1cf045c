format: 1
name: The catalog has the listed prices
description: "| Longjing tea | TEA | 19.90 |"
task: List the products. TEA must have the unit price 19.90. COFFEE must have the unit price 32.35. MUG must have the unit price 45.00.
covers: [P3]
tags: [requirements, normal]
steps:
  - name: products
    request: GET /api/catalog
    expect:
      - check: $.data.items[?@.sku == "TEA"].unit_price == 19.90
        clause: TEA must have the unit price 19.90
        basis: model
      - check: $.data.items[?@.sku == "COFFEE"].unit_price == 32.35
        clause: COFFEE must have the unit price 32.35
        basis: model
      - check: $.data.items[?@.sku == "MUG"].unit_price == 45.00
        clause: MUG must have the unit price 45.00
        basis: model
