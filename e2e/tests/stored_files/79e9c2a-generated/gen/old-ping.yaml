# Generated from the spec. Once you edit this file, `generate` leaves it alone.
format: 1
name: GET /ping succeeds
tags: [spec, happy, read]
steps:
  - request: GET /ping
    expect:
      - http_status == 2xx
