# This case fails: the requirement asks for 200, and Gitea answers 201, as its spec says.
name: 关闭 issue 返回 200
tags: [issues, known-failure]
steps:
  - name: 新建仓库
    request: POST /api/v1/user/repos
    json: { name: "${prefix}-${unique}", private: true }
    http_status: 201
    capture:
      repo: $.full_name
    cleanup: DELETE /api/v1/repos/${repo:path}
  - name: 创建 issue
    request: POST /api/v1/repos/${repo:path}/issues
    json: { title: 待关闭 }
    capture:
      number: $.number
  - name: 关闭
    request: PATCH /api/v1/repos/${repo:path}/issues/${number}
    json: { state: closed }
    http_status: 200
    expect:
      - $.state == "closed"
