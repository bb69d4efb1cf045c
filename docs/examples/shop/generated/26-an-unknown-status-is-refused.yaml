format: 1
name: An unknown status is refused
description: A status that does not exist is
task: List orders as alice with the status no-such-status. The response status must be 400.
covers: ["26"]
tags: [requirements, negative]
steps:
  - name: list
    request: GET /api/orders
    as: alice
    query:
      status: no-such-status
    expect:
      - check: http_status == 400
        clause: The response status must be 400
        basis: model
