name: A wrong password is refused
as: anonymous
steps:
  - request: POST /api/login
    service: users
    json: {user: alice, password: wrong}
    expect: [$.code == 40100, body conforms]
