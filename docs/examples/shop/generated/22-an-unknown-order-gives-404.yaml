format: 1
name: An unknown order gives 404
description: Reading, paying for or cancelling an order that does not exist gives 404.
task: Look up the order no-such-order as alice. The status must be 404. Pay for that order. The status must be 404. Cancel that order. The status must be 404.
covers: ["22"]
tags: [requirements, negative]
steps:
  - name: lookup
    request: GET /api/orders/no-such-order
    as: alice
    expect:
      - check: http_status == 404
        clause: The status must be 404
        basis: model
  - name: pay
    request: POST /api/orders/no-such-order/pay
    expect:
      - check: http_status == 404
        clause: The status must be 404
        basis: model
  - name: cancel
    request: POST /api/orders/no-such-order/cancel
    expect:
      - check: http_status == 404
        clause: The status must be 404
        basis: model
