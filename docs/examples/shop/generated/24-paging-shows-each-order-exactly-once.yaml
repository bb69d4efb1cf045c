format: 1
name: Paging shows each order exactly once
description: Paging through the list shows each order exactly once.
task: Create three orders for 1 TEA as alice, one after another, with the same note unique to this run. List page 1 with that note and page_size 2. It must hold exactly the third and the second order. List page 2 with that note and page_size 2. It must hold only the first order. Clean up.
covers: ["24"]
tags: [requirements, normal]
steps:
  - name: first
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    expect:
      - check: $.data.note == "${unique}"
        clause: with the same note unique to this run
        basis: model
    capture:
      first: $.data.order_id
    cleanup: DELETE /api/orders/${first}
  - name: second
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    expect:
      - check: $.data.note == "${unique}"
        clause: with the same note unique to this run
        basis: model
    capture:
      second: $.data.order_id
    cleanup: DELETE /api/orders/${second}
  - name: third
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
      note: ${unique}
    expect:
      - check: $.data.note == "${unique}"
        clause: with the same note unique to this run
        basis: model
    capture:
      third: $.data.order_id
    cleanup: DELETE /api/orders/${third}
  - name: page1
    request: GET /api/orders
    query:
      note: ${unique}
      page: 1
      page_size: 2
    expect:
      - check: count($.data.items) == 2
        clause: It must hold exactly the third and the second order
        basis: model
      - check: any $.data.items[*].order_id == ${third}
        clause: It must hold exactly the third and the second order
        basis: model
      - check: any $.data.items[*].order_id == ${second}
        clause: It must hold exactly the third and the second order
        basis: model
  - name: page2
    request: GET /api/orders
    query:
      note: ${unique}
      page: 2
      page_size: 2
    expect:
      - check: count($.data.items) == 1
        clause: It must hold only the first order
        basis: model
      - check: $.data.items[0].order_id == ${first}
        clause: It must hold only the first order
        basis: model
