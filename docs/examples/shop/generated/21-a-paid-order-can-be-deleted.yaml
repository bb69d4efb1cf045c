format: 1
name: A paid order can be deleted
description: A customer can delete an order in any status
task: Place an order for 1 TEA as alice. Pay for it. Read the order until it is paid. Delete it. The answer must be 204. Read it. The answer must be 404. Clean up.
covers: ["21"]
tags: [requirements, state]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: pay
    request: POST /api/orders/${id}/pay
  - name: wait
    request: GET /api/orders/${id}
    poll:
      until: $.data.status == "paid"
      every: 200ms
      timeout: 10s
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
