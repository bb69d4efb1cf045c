format: 1
name: A new order is created and records its time
description: Placing an order answers 201. The new order has the status `created`, and records when it was placed.
task: Create an order for 1 TEA as alice. The response status must be 201. The order's status must be created. It must have a non-empty created_at. Clean up.
covers: ["5"]
tags: [requirements, normal]
steps:
  - name: create
    request: POST /api/orders
    as: alice
    json:
      sku: TEA
      quantity: 1
    expect:
      - check: http_status == 201
        clause: The response status must be 201
        basis: model
      - check: $.data.status == "created"
        clause: The order's status must be created
        basis: model
      - check: $.data.created_at != null
        clause: It must have a non-empty created_at
        basis: model
      - check: $.data.created_at != ""
        clause: It must have a non-empty created_at
        basis: model
    capture:
      id: $.data.order_id
    cleanup: DELETE /api/orders/${id}
