format: 1
name: A second payment straight after the first is refused
description: Nobody is charged twice
task: Place an order for 1 TEA as alice. Pay for it. Pay for it again at once, without waiting. The second answer must be 409. Clean up.
covers: ["14"]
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
  - name: pay2
    request: POST /api/orders/${id}/pay
    expect:
      - check: http_status == 409
        clause: The second answer must be 409
        basis: model
