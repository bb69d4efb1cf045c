# Generated from the spec. Once you edit this file, `generate` leaves it alone.
format: 1
name: POST /notes succeeds
tags: [spec, happy, write]
steps:
  - request: POST /notes
    json:
      text: ${unique}
    http_status: 201
    expect:
      - $.text == "${unique}"
    capture:
      new_note: $.id
    cleanup: DELETE /notes/${new_note}
  - request: GET /notes/${new_note}
    http_status: 200
    expect:
      - $.text == "${unique}"
---
format: 1
name: POST /notes answers as the spec says
tags: [spec, conformance, write]
steps:
  - request: POST /notes
    json:
      text: ${unique}
    http_status: 201
    expect:
      - body conforms
    capture:
      new_note: $.id
    cleanup: DELETE /notes/${new_note}
---
format: 1
name: POST /notes rejects a request without text
tags: [spec, negative, write]
steps:
  - request: POST /notes
    json: {}
    expect:
      - http_status in [400, 422]
    capture:
      new_note: $.id
    cleanup: DELETE /notes/${new_note}
---
format: 1
name: POST /notes rejects text = 12345, of the wrong type
tags: [spec, negative, write]
steps:
  - request: POST /notes
    json:
      text: 12345
    expect:
      - http_status in [400, 422]
    capture:
      new_note: $.id
    cleanup: DELETE /notes/${new_note}
---
format: 1
name: POST /notes rejects text = null
tags: [spec, negative, write]
steps:
  - request: POST /notes
    json:
      text: null
    expect:
      - http_status in [400, 422]
    capture:
      new_note: $.id
    cleanup: DELETE /notes/${new_note}
---
format: 1
name: POST /notes rejects a body that is not JSON
tags: [spec, negative, write]
steps:
  - request: POST /notes
    headers:
      Content-Type: application/json
    body: '{"cut": '
    expect:
      - http_status in [400, 422]
    capture:
      new_note: $.id
    cleanup: DELETE /notes/${new_note}
