format: 1
name: A created order is paid within 2 seconds
description: Paying for a `created` order answers 202. Within 2 seconds the order is `paid` and has a payment time.
task: Create an order for 1 TEA as alice. Pay for it. The status must be 202. Look up the order until it is paid, for at most 2 seconds. Its status must be paid. It must have a non-empty paid_at. Clean up.
covers: ["13"]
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
  - name: pay
    request: POST /api/orders/${id}/pay
    expect:
      - check: http_status == 202
        clause: The status must be 202
        basis: model
  - name: wait
    request: GET /api/orders/${id}
    poll:
      until: $.data.status == "paid"
      every: 200ms
      timeout: 2s
    expect:
      - check: $.data.status == "paid"
        clause: Its status must be paid
        basis: model
      - check: $.data.paid_at != null
        clause: It must have a non-empty paid_at
        basis: model
      - check: $.data.paid_at != ""
        clause: It must have a non-empty paid_at
        basis: model
