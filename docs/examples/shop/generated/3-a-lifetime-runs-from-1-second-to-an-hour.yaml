format: 1
name: A lifetime runs from 1 second to an hour
description: A token lasts as long as the app asks for in `ttl_seconds`, from 1 second to an hour.
task: Log in with alice's user name and password and ttl_seconds 1. The expires_in must be 1. Log in with ttl_seconds 3600. The expires_in must be 3600. Log in with ttl_seconds 0. The request must be refused. Log in with ttl_seconds 3601. The request must be refused.
covers: ["3"]
tags: [requirements, boundary]
steps:
  - name: ttl1
    request: POST /api/login
    as: anonymous
    json:
      user: ${identity.alice.user}
      password: ${identity.alice.password}
      ttl_seconds: 1
    expect:
      - check: $.data.expires_in == 1
        clause: The expires_in must be 1
        basis: model
  - name: ttl3600
    request: POST /api/login
    as: anonymous
    json:
      user: ${identity.alice.user}
      password: ${identity.alice.password}
      ttl_seconds: 3600
    expect:
      - check: $.data.expires_in == 3600
        clause: The expires_in must be 3600
        basis: model
  - name: ttl0
    request: POST /api/login
    as: anonymous
    json:
      user: ${identity.alice.user}
      password: ${identity.alice.password}
      ttl_seconds: 0
    expect:
      - check: http_status == 4xx
        clause: The request must be refused
        basis: model
  - name: ttl3601
    request: POST /api/login
    as: anonymous
    json:
      user: ${identity.alice.user}
      password: ${identity.alice.password}
      ttl_seconds: 3601
    expect:
      - check: http_status == 4xx
        clause: The request must be refused
        basis: model
