format: 1
name: A page or page size outside the limits is refused
description: A page or a page size outside these limits is refused with 400.
task: List the orders as alice with page size 0. The answer must be 400. List them with page size 51. The answer must be 400. List them with page 0. The answer must be 400.
covers: ["23"]
tags: [requirements, boundary]
steps:
  - name: size0
    request: GET /api/orders
    query:
      page_size: 0
    expect:
      - check: http_status == 400
        clause: page size 0. The answer must be 400
        basis: model
  - name: size51
    request: GET /api/orders
    query:
      page_size: 51
    expect:
      - check: http_status == 400
        clause: page size 51. The answer must be 400
        basis: model
  - name: page0
    request: GET /api/orders
    query:
      page: 0
    expect:
      - check: http_status == 400
        clause: page 0. The answer must be 400
        basis: model
