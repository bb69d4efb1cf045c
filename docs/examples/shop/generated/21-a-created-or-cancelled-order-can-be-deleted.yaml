format: 1
name: A created or cancelled order can be deleted
description: A customer can delete an order in any status, which answers 204. Looking it up afterwards gives 404.
task: Place an order for 1 TEA as alice. Delete it. The answer must be 204. Read it. The answer must be 404. Place a second order for 1 TEA. Cancel it. Delete it. The answer must be 204. Read it. The answer must be 404. Clean up.
covers: ["21"]
tags: [requirements, normal]
steps:
  - name: place
    request: POST /api/orders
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
        clause: The answer must be 204
        basis: model
  - name: read
    request: GET /api/orders/${id}
    expect:
      - check: http_status == 404
        clause: The answer must be 404
        basis: model
  - name: place2
    request: POST /api/orders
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
        clause: The answer must be 204
        basis: model
  - name: read2
    request: GET /api/orders/${id2}
    expect:
      - check: http_status == 404
        clause: The answer must be 404
        basis: model
