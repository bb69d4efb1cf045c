format: 1
name: An order is refunded only once
description: A paid order can be refunded once
task: Place an order for 1 MUG as alice. Pay for it. Read the order until it is paid. Refund 10.00 of it. Refund another 5.00. The second refund must be refused. Read the order. The refunded amount must still be 10.00. Clean up.
covers: ["18"]
tags: [requirements, state]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: MUG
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
  - name: refund
    request: POST /api/orders/${id}/refund
    json:
      amount: 10
  - name: refund2
    request: POST /api/orders/${id}/refund
    json:
      amount: 5
    expect:
      - check: outcome == "rejected"
        clause: The second refund must be refused
        basis: model
  - name: read
    request: GET /api/orders/${id}
    expect:
      - check: $.data.refunded_amount == 10.00
        clause: The refunded amount must still be 10.00
        basis: model
