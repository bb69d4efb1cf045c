name: issue 可以创建、关闭和删除
tags: [issues]
steps:
  - name: 新建私有仓库
    request: POST /api/v1/user/repos
    json: { name: "${prefix}-${unique}", private: true }
    http_status: 201
    capture:
      repo: $.full_name
    cleanup: DELETE /api/v1/repos/${repo:path}
  - name: 创建 issue
    request: POST /api/v1/repos/${repo:path}/issues
    json: { title: "支付失败 🧾" }
    http_status: 201
    capture:
      number: $.number
  - name: 查询
    request: GET /api/v1/repos/${repo:path}/issues/${number}
    expect:
      - $.title == "支付失败 🧾"
      - $.state == "open"
      - $.closed_at == null
  - name: 关闭
    request: PATCH /api/v1/repos/${repo:path}/issues/${number}
    json: { state: closed }
  - name: 关闭后查询
    request: GET /api/v1/repos/${repo:path}/issues/${number}
    expect:
      - $.state == "closed"
      - $.closed_at is datetime
      - $.title == "支付失败 🧾"
  - name: 删除
    request: DELETE /api/v1/repos/${repo:path}/issues/${number}
    http_status: 204
  - name: 删除后查询
    request: GET /api/v1/repos/${repo:path}/issues/${number}
    http_status: 404
