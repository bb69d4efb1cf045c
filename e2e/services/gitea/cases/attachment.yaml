name: 私有仓库的附件原样下载，未登录不可见
tags: [issues, attachments]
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
    json: { title: 对账 }
    capture:
      number: $.number
  - name: 上传附件
    request: POST /api/v1/repos/${repo:path}/issues/${number}/assets
    query: { name: 对账单.csv }
    multipart:
      attachment: { file: upload.csv, type: text/csv }
    http_status: 201
    expect:
      - $.name == "对账单.csv"
      - $.size == length(file("upload.csv"))
    capture:
      download: $.browser_download_url
  - name: 下载
    request: GET ${download}
    expect:
      - sha256(body) == sha256(file("upload.csv"))
  - name: 未登录下载
    request: GET ${download}
    as: anonymous
    http_status: 404
