name: Facet counts and pages agree with the total
tags: [search]
steps:
  - name: load five products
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
  - name: wait for the products
    request: GET /tasks/${task}
    poll: { until: '$.status == "succeeded"', fail_if: '$.status == "failed"', every: 100ms, timeout: 30s }
  - name: make the category a facet
    request: PUT /indexes/${prefix}-${unique}/settings/filterable-attributes
    json: [category]
    capture:
      settings_task: $.taskUid
  - name: wait for the setting
    request: GET /tasks/${settings_task}
    poll: { until: '$.status == "succeeded"', fail_if: '$.status == "failed"', every: 100ms, timeout: 30s }
  - name: search
    request: POST /indexes/${prefix}-${unique}/search
    json: { facets: [category], hitsPerPage: 2, page: 1 }
    expect:
      - $.totalHits == 5
      - count($.hits) == 2
      - sum($.facetDistribution.category.*) == $.totalHits
      - $.totalPages == ceil($.totalHits / 2)
