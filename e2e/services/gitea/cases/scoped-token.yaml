name: A token keeps to its scope and stops working once revoked
tags: [tokens]
steps:
  - name: create the token
    request: POST /api/v1/users/bob/tokens
    as: bob
    json: { name: "${prefix}-${unique}", scopes: ["read:user"] }
    http_status: 201
    capture:
      token_id: $.id
      token: { from: $.sha1, secret: true }
    cleanup:
      request: DELETE /api/v1/users/bob/tokens/${token_id}
      as: bob
  - name: read the current user
    request: GET /api/v1/user
    as: { bearer: "${token}" }
    expect:
      - $.login == "bob"
      - $.is_admin == false
  - name: try to create a repository
    request: POST /api/v1/user/repos
    as: { bearer: "${token}" }
    json: { name: "${prefix}-${unique}" }
    http_status: 403
  - name: revoke the token
    request: DELETE /api/v1/users/bob/tokens/${token_id}
    as: bob
    http_status: 204
  - name: use the revoked token
    request: GET /api/v1/user
    as: { bearer: "${token}" }
    http_status: 401
