format: 1
name: A new order answers 201, is created and has its time
description: Placing an order answers 201. The new order has the status `created`, and records when it was placed.
task: Place an order for 1 TEA as alice. The answer must be 201. The status must be created. The creation time must be about now. Read the order. The status must be created, and the creation time must be the same as before. Clean up.
covers: ["5"]
tags: [requirements, normal]
steps:
  - name: place
    request: POST /api/orders
    json:
      sku: TEA
      quantity: 1
    expect:
      - check: http_status == 201
        clause: The answer must be 201
        basis: model
      - check: $.data.status == "created"
        clause: The status must be created
        basis: model
      - check: $.data.created_at > now() - 2m
        clause: The creation time must be about now
        basis: model
      - check: $.data.created_at < now() + 2m
        clause: The creation time must be about now
        basis: model
    capture:
      id: $.data.order_id
      created: $.data.created_at
    cleanup: DELETE /api/orders/${id}
  - name: read
    request: GET /api/orders/${id}
    expect:
      - check: $.data.status == "created"
        clause: Read the order. The status must be created
        basis: model
      - check: $.data.created_at == ${created}
        clause: the creation time must be the same as before
        basis: model
