# Generated from the spec. Once you edit this file, `generate` leaves it alone.
format: 1
name: GET /notes/{id} succeeds
tags: [spec, happy, write]
steps:
  - request: POST /notes
    json:
      text: ${unique}
    capture:
      new_note: $.id
    cleanup: DELETE /notes/${new_note}
  - request: GET /notes/${new_note}
    http_status: 200
---
format: 1
name: GET /notes/{id} answers as the spec says
tags: [spec, conformance, write]
steps:
  - request: POST /notes
    json:
      text: ${unique}
    capture:
      new_note: $.id
    cleanup: DELETE /notes/${new_note}
  - request: GET /notes/${new_note}
    http_status: 200
    expect:
      - body conforms
---
format: 1
name: GET /notes/{id} answers 404 for an unknown id
tags: [spec, negative, read]
steps:
  - request: GET /notes/${unique}404
    http_status: 404
