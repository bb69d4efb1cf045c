format: 1
name: Another customer cannot cancel an order
description: A customer who tries to read or cancel another customer's order gets 403
task: Create an order for 1 TEA as alice. Cancel it as bob. The status must be 403. Look it up as alice. Its status must still be created. Clean up.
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
  - name: cancel
    request: POST /api/orders/${id}/cancel
    as: bob
    expect:
      - check: http_status == 403
        clause: The status must be 403
        basis: model
  - name: lookup
    request: GET /api/orders/${id}
    as: alice
    expect:
      - check: $.data.status == "created"
        clause: Its status must still be created
        basis: model
