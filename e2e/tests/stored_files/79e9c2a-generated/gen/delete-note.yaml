# Generated from the spec. Once you edit this file, `generate` leaves it alone.
format: 1
name: DELETE /notes/{id} succeeds
tags: [spec, happy, write]
steps:
  - request: POST /notes
    json:
      text: ${unique}
    capture:
      new_note: $.id
    cleanup: DELETE /notes/${new_note}
  - request: DELETE /notes/${new_note}
    http_status: 204
  - request: GET /notes/${new_note}
    expect:
      - http_status in [404, 410]
