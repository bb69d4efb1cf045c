name: Bob logs in and out through the web form
tags: [web]
as: anonymous
steps:
  - name: open the form
    request: GET /user/login
    capture:
      csrf: form._csrf
  - name: log in
    request: POST /user/login
    form: { _csrf: "${csrf}", user_name: bob, password: "${identity.bob.password}" }
    http_status: 303
    expect:
      - cookie.i_like_gitea.HttpOnly == true
      - cookie.i_like_gitea.SameSite == "Lax"
  - name: open the settings
    request: GET /user/settings
    http_status: 200
    expect:
      - body contains "bob@example.com"
    capture:
      session_csrf: form._csrf
  - name: log out
    request: POST /user/logout
    form: { _csrf: "${session_csrf}" }
  - name: open the settings again
    request: GET /user/settings
    http_status: 303
    expect:
      - header.Location == "/user/login"
