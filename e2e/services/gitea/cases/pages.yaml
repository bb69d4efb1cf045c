name: Seven issues come three to a page, newest first
tags: [issues]
steps:
  - name: create a repository
    request: POST /api/v1/user/repos
    json: { name: "${prefix}-${unique}", private: true }
    http_status: 201
    capture:
      repo: $.full_name
    cleanup: DELETE /api/v1/repos/${repo:path}
  - name: create the issues
    request: POST /api/v1/repos/${repo:path}/issues
    repeat: 7
    json: { title: "Issue ${index}" }
    http_status: 201
  - name: list them
    request: GET /api/v1/repos/${repo:path}/issues
    query: { limit: 3 }
    paginate: { next: header.Link }
    expect:
      - count($.pages) == 3
      - count($.pages[0]) == 3
      - count($.pages[1]) == 3
      - count($.pages[2]) == 1
      - sorted_desc($.items[*].number)
      - unique($.items[*].number)
      - header.X-Total-Count == "7"
      - header.Link not contains "next"
