format: 1
name: The right user name and password give a working token
description: A customer who logs in with the right user name and password gets a token.
task: Log in with alice's user name and password. The answer must hold a token that is not empty. List the orders with that token. The request must succeed.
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
      - check: $.data.token is string
        clause: The answer must hold a token
        basis: model
      - check: $.data.token != ""
        clause: a token that is not empty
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
