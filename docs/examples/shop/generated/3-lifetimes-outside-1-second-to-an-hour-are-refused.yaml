format: 1
name: Lifetimes outside 1 second to an hour are refused
description: from 1 second to an hour
task: Log in with alice's user name and password and ttl_seconds 0. The request must be refused. Log in with alice's user name and password and ttl_seconds 3601. The request must be refused.
covers: ["3"]
tags: [requirements, boundary]
steps:
  - name: ttl0
    request: POST /api/login
    as: anonymous
    json:
      user: ${identity.alice.user}
      password: ${identity.alice.password}
      ttl_seconds: 0
    expect:
      - check: outcome == "rejected"
        clause: ttl_seconds 0. The request must be refused
        basis: model
  - name: ttl3601
    request: POST /api/login
    as: anonymous
    json:
      user: ${identity.alice.user}
      password: ${identity.alice.password}
      ttl_seconds: 3601
    expect:
      - check: outcome == "rejected"
        clause: ttl_seconds 3601. The request must be refused
        basis: model
