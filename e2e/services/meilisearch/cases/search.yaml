name: 写入的商品可以搜到
tags: [search]
steps:
  - name: 写入 5 个商品
    request: POST /indexes/${prefix}-${unique}/documents
    json:
      - { id: 1, name: Green tea, category: tea }
      - { id: 2, name: Black tea, category: tea }
      - { id: 3, name: Oat latte, category: coffee }
      - { id: 4, name: Oolong, category: tea }
      - { id: 5, name: Espresso, category: coffee }
    http_status: 202
    capture:
      task: $.taskUid
    cleanup: DELETE /indexes/${prefix}-${unique}
  - name: 等任务完成
    request: GET /tasks/${task}
    poll: { until: '$.status == "succeeded"', fail_if: '$.status == "failed"', every: 100ms, timeout: 5s }
    expect:
      - $.details.indexedDocuments == 5
  - name: 搜索
    request: POST /indexes/${prefix}-${unique}/search
    json: { q: latte }
    expect:
      - count($.hits) == 1
      - $.hits[0].id == 3
