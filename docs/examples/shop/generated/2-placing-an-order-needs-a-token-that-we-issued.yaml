format: 1
name: Placing an order needs a token that we issued
description: Listing and placing orders need a token.
task: Place an order for 1 TEA with no token. The answer must be 401. Place an order for 1 TEA with an invalid token. The answer must be 401.
covers: ["2"]
tags: [requirements, permission]
steps:
  - name: no_token
    request: POST /api/orders
    as: anonymous
    json:
      sku: TEA
      quantity: 1
    expect:
      - check: http_status == 401
        clause: no token. The answer must be 401
        basis: model
    capture:
      id1: $.data.order_id
    cleanup:
      request: DELETE /api/orders/${id1}
      as: alice
  - name: bad_token
    request: POST /api/orders
    as: invalid
    json:
      sku: TEA
      quantity: 1
    expect:
      - check: http_status == 401
        clause: an invalid token. The answer must be 401
        basis: model
    capture:
      id2: $.data.order_id
    cleanup:
      request: DELETE /api/orders/${id2}
      as: alice
