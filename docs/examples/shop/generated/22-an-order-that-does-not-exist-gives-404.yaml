format: 1
name: An order that does not exist gives 404
description: Reading, paying for or cancelling an order that does not exist gives 404.
task: Read an order with a made-up unique id as alice. The answer must be 404. Pay for that id. The answer must be 404. Cancel that id. The answer must be 404.
covers: ["22"]
tags: [requirements, negative]
steps:
  - name: read
    request: GET /api/orders/missing-${unique}
    expect:
      - check: http_status == 404
        clause: The answer must be 404
        basis: model
  - name: pay
    request: POST /api/orders/missing-${unique}/pay
    expect:
      - check: http_status == 404
        clause: Pay for that id. The answer must be 404
        basis: model
  - name: cancel
    request: POST /api/orders/missing-${unique}/cancel
    expect:
      - check: http_status == 404
        clause: Cancel that id. The answer must be 404
        basis: model
