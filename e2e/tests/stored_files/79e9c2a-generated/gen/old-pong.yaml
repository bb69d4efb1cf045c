# Generated from the spec. Once you edit this file, `generate` leaves it alone.
format: 1
name: GET /pong succeeds
tags: [spec, happy, read]
steps:
  - request: GET /pong
    expect:
      - http_status == 2xx
