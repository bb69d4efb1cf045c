format: 1
name: An unknown status is refused
description: A status that does not exist is
task: List the orders as alice with the status "shipped". The answer must be 400.
covers: ["26"]
tags: [requirements, negative]
steps:
  - name: list
    request: GET /api/orders
    query:
      status: shipped
    expect:
      - check: http_status == 400
        clause: The answer must be 400
        basis: model
