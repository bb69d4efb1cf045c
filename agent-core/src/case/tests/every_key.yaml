format: 1
name: Every key of the format
description: |
  Written as the printer writes it,
  so that it also shows how a saved case reads.
task: 请测试订单 A1：金额为 199
uncovered:
  - it arrives by Friday
background:
  - it broke last week
covers: [R1]
approved: v1-0123456789abcdef
tags: [orders, smoke]
skip: not today
serial: true
keep_going: true
as: alice
vars:
  sku: TEA
data: rows.csv
steps:
  - name: create
    request: POST /orders?dry=${sku}
    as:
      bearer: ${token}
    signer: partner
    query:
      tag: [a, b]
    headers:
      X-Run: ${unique}
    json:
      price: 0.10
      zip: "01234"
    timeout: 1500ms
    follow_redirects: true
    retry_on: [404]
    idempotency_key: ${unique}
    repeat: 2
    http_status: 201
    expect:
      - '$.note == "a: b #1"'
      - check: $.amount == 199
        clause: 金额为 199
        basis: model
        lenient: true
      - check: $.id exists
        guard: true
      - check: http_status != 409
        premise: true
    capture:
      id: $.id
      next:
        from: header.Link
        regex: "<([^>]+)>"
        secret: true
        when:
          - http_status == 200
        optional: true
    cleanup: DELETE /orders/${id}
  - request: POST /login
    service: users
    as:
      basic:
        user: bob
        password: ${identity.bob.password}
    form:
      name: ${name}
    each:
      name: ["", 123]
    cleanup:
      request: POST /logout
      service: users
      as:
        headers:
          X-Key: k
      body: bye
  - request: POST /files
    multipart:
      note: [a, b]
      f:
        file: a.csv
        type: text/csv
        filename: 对账单.csv
      meta:
        json:
          title: x
      sheet:
        value: a,b
        type: text/csv
  - request: GET ${next}
    paginate:
      next: $.cursor
      param: after
      items: $.items
      max: 5
  - request: GET /orders
    paginate:
      page: p
      items: $
  - request: GET /orders
    paginate:
      offset: skip
      items: $
  - when: ${unique} != "a"
    db: order_row
    with:
      id: ${id}
    poll:
      until: $.rows[0].status == "paid"
      fail_if: count($.rows) == 0
      every: 100ms
      timeout: 5s
  - command: regression
  - logs: app
  - use: paid_order
    as: bob
    with:
      quantity: 2
  - request: POST /search
    json:
      page: 1
    paginate:
      page: page
      in: json
      items: $
  - request: PUT /logo
    body:
      file: logo.png
    stream:
      until: count($.events) == 2
