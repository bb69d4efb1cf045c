format: 1
name: Created and cancelled orders can be deleted
description: A customer can delete an order in any status, which answers 204. Looking it up afterwards gives 404.
task: Create an order for 1 TEA as alice. Delete it. The status must be 204. Look it up. The status must be 404. Create a second order for 1 TEA. Cancel it. Delete it. The status must be 204. Look it up. The status must be 404. Clean up.
covers: ["21"]
tags: [requirements, normal]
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
  - name: delete
    request: DELETE /api/orders/${id}
    expect:
      - check: http_status == 204
        clause: The status must be 204
        basis: model
  - name: lookup
    request: GET /api/orders/${id}
    expect:
      - check: http_status == 404
        clause: The status must be 404
        basis: model
  - name: create2
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
    capture:
      id2: $.data.order_id
    cleanup: DELETE /api/orders/${id2}
  - name: cancel
    request: POST /api/orders/${id2}/cancel
  - name: delete2
    request: DELETE /api/orders/${id2}
    expect:
      - check: http_status == 204
        clause: The status must be 204
        basis: model
  - name: lookup2
    request: GET /api/orders/${id2}
    expect:
      - check: http_status == 404
        clause: The status must be 404
        basis: model
