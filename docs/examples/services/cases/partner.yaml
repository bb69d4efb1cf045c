name: A partner reads an order
as: partner
steps:
  - request: POST /open/orders/query
    json: {order_id: ORDER500001}
    expect: [$.data.status == "paid", body conforms]
---
name: A wrong signature is refused
as: partner
steps:
  - request: POST /open/orders/query
    headers: {X-Sign: wrong}
    json: {order_id: ORDER500001}
    expect: $.code == 40101
