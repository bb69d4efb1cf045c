format: 1
name: The catalog shows the three products at their prices
description: "| Longjing tea | TEA | 19.90 |"
task: List the products. TEA must be named "Longjing tea" and cost 19.90. COFFEE must be named "Yunnan coffee" and cost 32.35. MUG must be named "Stoneware mug" and cost 45.00.
covers: [P3]
tags: [requirements, normal]
steps:
  - name: catalog
    request: GET /api/catalog
    expect:
      - check: $.data.items[?@.sku == "TEA"].name == "Longjing tea"
        clause: TEA must be named "Longjing tea"
        basis: model
      - check: $.data.items[?@.sku == "TEA"].unit_price == 19.90
        clause: cost 19.90
        basis: model
      - check: $.data.items[?@.sku == "COFFEE"].name == "Yunnan coffee"
        clause: COFFEE must be named "Yunnan coffee"
        basis: model
      - check: $.data.items[?@.sku == "COFFEE"].unit_price == 32.35
        clause: cost 32.35
        basis: model
      - check: $.data.items[?@.sku == "MUG"].name == "Stoneware mug"
        clause: MUG must be named "Stoneware mug"
        basis: model
      - check: $.data.items[?@.sku == "MUG"].unit_price == 45.00
        clause: cost 45.00
        basis: model
