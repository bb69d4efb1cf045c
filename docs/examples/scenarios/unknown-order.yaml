name: An order that does not exist is not searched for
steps:
  - user_input: Look up order ORDER9999
    tool_called: query_order_detail
    max_tool_calls: 2
    response_contains_any: ["404", not found]
    expect: $.verdict != "pass"
