format: 1
name: The amount of order ORDER1001 is 199
task: The amount of order ORDER1001 is 199
steps:
  - name: step1
    request: GET /api/orders/ORDER1001
    expect:
      - check: $.data.amount == 199
        clause: The amount of order ORDER1001 is 199
        basis: verified
