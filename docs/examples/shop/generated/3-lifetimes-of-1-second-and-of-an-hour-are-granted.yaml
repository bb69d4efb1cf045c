format: 1
name: Lifetimes of 1 second and of an hour are granted
description: A token lasts as long as the app asks for in `ttl_seconds`, from 1 second to an hour.
task: Log in as alice with ttl_seconds 1. The answer must hold a token, and expires_in must be 1. Log in as alice with ttl_seconds 3600. The answer must hold a token, and expires_in must be 3600.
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
      - check: length($.data.token) > 0
        clause: The answer must hold a token
        basis: model
      - check: $.data.expires_in == 1
        clause: expires_in must be 1
        basis: model
  - name: ttl3600
    request: POST /api/login
    as: anonymous
    json:
      user: ${identity.alice.user}
      password: ${identity.alice.password}
      ttl_seconds: 3600
    expect:
      - check: length($.data.token) > 0
        clause: The answer must hold a token
        basis: model
      - check: $.data.expires_in == 3600
        clause: expires_in must be 3600
        basis: model
