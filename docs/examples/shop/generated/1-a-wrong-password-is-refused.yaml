format: 1
name: A wrong password is refused
description: A wrong password is refused with 401.
task: Log in with alice's user name and the password "not-her-password". The answer must be 401. It must not hold a token.
covers: ["1"]
tags: [requirements, negative]
steps:
  - name: login
    request: POST /api/login
    as: anonymous
    json:
      user: ${identity.alice.user}
      password: not-her-password
    expect:
      - check: http_status == 401
        clause: The answer must be 401
        basis: model
      - check: $..token missing
        clause: It must not hold a token
        basis: model
