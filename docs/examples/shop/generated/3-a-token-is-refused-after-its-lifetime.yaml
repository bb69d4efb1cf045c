format: 1
name: A token is refused after its lifetime
description: After that it is refused with 401.
task: Log in with alice's user name and password and ttl_seconds 2. List orders with that token at once. The request must succeed. List orders with that token until it is refused, for at most 5 seconds. The status must be 401.
covers: ["3"]
tags: [requirements, state]
steps:
  - name: login
    request: POST /api/login
    as: anonymous
    json:
      user: ${identity.alice.user}
      password: ${identity.alice.password}
      ttl_seconds: 2
    capture:
      token:
        from: $.data.token
        secret: true
  - name: list
    request: GET /api/orders
    as:
      bearer: ${token}
    expect:
      - check: http_status == 200
        clause: The request must succeed
        basis: model
  - name: expired
    request: GET /api/orders
    as:
      bearer: ${token}
    poll:
      until: http_status == 4xx
      every: 200ms
      timeout: 5s
    expect:
      - check: http_status == 401
        clause: The status must be 401
        basis: model
