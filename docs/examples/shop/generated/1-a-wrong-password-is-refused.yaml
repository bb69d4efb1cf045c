format: 1
name: A wrong password is refused
description: A wrong password is refused with 401.
task: Log in with alice's user name and a wrong password. The status must be 401.
covers: ["1"]
tags: [requirements, negative]
steps:
  - name: login
    request: POST /api/login
    as: anonymous
    json:
      user: ${identity.alice.user}
      password: wrong-${unique}
    expect:
      - check: http_status == 401
        clause: The status must be 401
        basis: model
