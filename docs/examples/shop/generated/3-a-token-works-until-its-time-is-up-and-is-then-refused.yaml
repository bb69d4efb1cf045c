format: 1
name: A token works until its time is up, and is then refused
description: After that it is refused with 401.
task: Log in as alice with ttl_seconds 3. The token's expires_in must be 3. List the orders with that token at once. The request must succeed. Keep listing the orders with that token until its lifetime has passed and it is refused. The answer must then be 401.
covers: ["3"]
tags: [requirements, state]
steps:
  - name: login
    request: POST /api/login
    as: anonymous
    json:
      user: ${identity.alice.user}
      password: ${identity.alice.password}
      ttl_seconds: 3
    expect:
      - check: $.data.expires_in == 3
        clause: The token's expires_in must be 3
        basis: model
    capture:
      token:
        from: $.data.token
        secret: true
  - name: list
    request: GET /api/orders
    as:
      bearer: ${token}
    expect:
      - check: outcome == "ok"
        clause: The request must succeed
        basis: model
  - name: expired
    request: GET /api/orders
    as:
      bearer: ${token}
    poll:
      until: outcome == "rejected"
      every: 250ms
      timeout: 6s
    expect:
      - check: http_status == 401
        clause: The answer must then be 401
        basis: model
