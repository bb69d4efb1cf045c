format: 1
name: An immediate second payment is refused
description: Nobody is charged twice
task: Create an order for 1 TEA as alice. Pay for it. The status must be 202. Pay for it again at once. The status must be 409. Clean up.
covers: ["14"]
tags: [requirements, state]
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
  - name: pay
    request: POST /api/orders/${id}/pay
    expect:
      - check: http_status == 202
        clause: The status must be 202
        basis: model
  - name: again
    request: POST /api/orders/${id}/pay
    expect:
      - check: http_status == 409
        clause: The status must be 409
        basis: model
  - name: settle
    request: GET /api/orders/${id}
    poll:
      until: $.data.status != "paying"
      every: 200ms
      timeout: 10s
