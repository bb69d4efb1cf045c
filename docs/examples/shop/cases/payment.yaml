name: A new order can be paid
tags: [orders, payment, smoke]
steps:
  - name: create
    request: POST /api/orders
    json: { sku: TEA, quantity: 2, note: "run ${unique}" }
    http_status: 201
    expect:
      - $.data.amount == $.data.unit_price * 2
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - name: pay
    request: POST /api/orders/${id}/pay
    http_status: 202
  - name: wait for the payment
    request: GET /api/orders/${id}
    poll: { until: '$.data.status == "paid"', fail_if: '$.data.status == "cancelled"', every: 100ms, timeout: 5s }
    expect:
      - $.data.paid_at is datetime
---
name: A paid order can be refunded in part
tags: [orders, payment]
steps:
  - request: POST /api/orders
    json: { sku: MUG, quantity: 1 }
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
  - request: POST /api/orders/${id}/pay
  - request: GET /api/orders/${id}
    poll: { until: '$.data.status == "paid"', every: 100ms, timeout: 5s }
  - request: POST /api/orders/${id}/refund
    json: { amount: 12.50 }
    expect:
      - $.data.status == "refunded"
      - $.data.refunded_amount == 12.5
