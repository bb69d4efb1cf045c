# This case fails: Meilisearch accepts the write with 202, and its job then rejects the id.
name: A document with the id "bad id!" gets indexed
tags: [search, known-failure]
steps:
  - name: add the document
    request: POST /indexes/${prefix}-${unique}/documents
    json: [{ id: "bad id!" }]
    http_status: 202
    capture:
      task: $.taskUid
    cleanup: DELETE /indexes/${prefix}-${unique}
  - name: wait for the job
    request: GET /tasks/${task}
    poll: { until: '$.status == "succeeded"', fail_if: '$.status == "failed"', every: 100ms, timeout: 300s }
    expect:
      - $.details.indexedDocuments == 1
