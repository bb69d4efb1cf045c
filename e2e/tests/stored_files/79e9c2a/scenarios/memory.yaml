name: The subject is remembered
steps:
  - user_input: 订单 ORDER1001 的金额是 199
    expect: $.verdict == "pass"
  - user_input: 那它的状态呢?
    tool_arguments: { query_order_detail: { order_id: ORDER1001 } }
    response_contains: '"status": "paid"'
