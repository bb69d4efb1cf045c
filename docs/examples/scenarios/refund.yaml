name: A refund follows a look-up
steps:
  - user_input: 帮我查一下订单 ORDER500001 的状态
    tool_called: query_order_detail
    tool_not_called: refund_order
    response_contains: '"status": "paid"'
  - user_input: 给它退款
    tool_arguments: { refund_order: { order_id: ORDER500001 } }
    response_contains: '"status": "refunded"'
