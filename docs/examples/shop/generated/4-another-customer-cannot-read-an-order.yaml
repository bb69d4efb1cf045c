format: 1
name: Another customer cannot read an order
description: A customer who tries to read or cancel another customer's order gets 403
task: Create an order for 1 TEA as alice. Look it up as bob. The status must be 403. Clean up.
covers: ["4"]
tags: [requirements, permission]
steps:
  - name: create
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: lookup
    request: GET /api/orders/${id}
    as: bob
    expect:
      - check: http_status == 403
        clause: The status must be 403
        basis: model
