format: 1
name: Listing orders needs a token that we issued
description: With no token, or one that we did not issue, the answer is 401.
task: List the orders with no token. The answer must be 401. List the orders with an invalid token. The answer must be 401.
covers: ["2"]
tags: [requirements, permission]
steps:
  - name: no_token
    request: GET /api/orders
    as: anonymous
    expect:
      - check: http_status == 401
        clause: no token. The answer must be 401
        basis: model
  - name: bad_token
    request: GET /api/orders
    as: invalid
    expect:
      - check: http_status == 401
        clause: an invalid token. The answer must be 401
        basis: model
