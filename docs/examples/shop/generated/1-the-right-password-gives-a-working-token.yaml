format: 1
name: The right password gives a working token
description: A customer who logs in with the right user name and password gets a token.
task: Log in with alice's user name and password. The answer must hold a non-empty token. List orders with that token. The request must succeed.
covers: ["1"]
tags: [requirements, normal]
steps:
  - name: login
    request: POST /api/login
    as: anonymous
    json:
      user: ${identity.alice.user}
      password: ${identity.alice.password}
    expect:
      - check: $.data.token != null
        clause: The answer must hold a non-empty token
        basis: model
      - check: $.data.token != ""
        clause: The answer must hold a non-empty token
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
      - check: http_status == 200
        clause: The request must succeed
        basis: model
