//! Expressions in templates and captures.

use e2e::{Reply, Request, Server, json};

use crate::support::{case, journal, ok, project, run_steps};

#[test]
fn vars_are_worked_out_once_and_a_function_each_time() {
    let server = Server::start(|request: &Request| Reply::json(200, request.json()));
    let sandbox = project(server.url(), "writes = true\ntimezone = 'Asia/Shanghai'\nvars.shared = '${uuid()}'");
    let text = r#"vars: {own: "${uuid()}"}
steps:
  - request: POST /a
    json: {own: "${own}", shared: "${shared}", new: "${uuid()}", at: "${now()}", items: [1, 2]}
    capture: {n: count($.items), first: $.new}
    expect: ['$.at > now() - 5m', '$.at contains "+08:00"']
  - request: POST /a/${n + 1}
    json: {own: "${own}", shared: "${shared}", new: "${uuid()}", twice: "${n * 2}"}
    expect: ['$.own == ${own}', '$.shared == ${shared}', '$.new != ${first}', '$.twice == 4']
"#;
    sandbox.write("cases/a.yaml", text);
    assert_eq!(case(&sandbox.run(["test", "cases", "--format", "json"]))["verdict"], "pass");
    assert_eq!(server.requests()[1].path, "/a/3");
}

#[test]
fn what_is_computed_from_a_secret_is_secret() {
    let server = Server::start(|request: &Request| Reply::json(500, json!({"echo": request.json()})));
    let sandbox = project(server.url(), "writes = true");
    sandbox.write(".env", "APP_KEY=correct-horse-9\n");
    let body = r#"{a: "${upper(md5(concat(env.APP_KEY, 1)))}", b: "${md5('abc')}"}"#;
    let run = run_steps(&sandbox, &format!("  - request: POST /a\n    json: {body}"));
    let sent = server.requests()[0].json();
    for shown in [run.stdout, journal(&sandbox).1] {
        assert!(!shown.contains(sent["a"].as_str().unwrap()), "{shown}");
        assert!(shown.contains(sent["b"].as_str().unwrap()), "{shown}");
    }
}

#[test]
fn an_unknown_function_or_time_zone_is_refused_with_its_place() {
    let server = Server::start(|_| ok());
    let run = run_steps(&project(server.url(), ""), "  - request: GET /a\n  - request: GET /a/${uid()}");
    assert!(run.stderr.contains("a.yaml:4") && run.stderr.contains("unknown function `uid`"), "{}", run.stderr);
    let run = run_steps(&project(server.url(), "timezone = 'Beijing'"), "  - request: GET /a");
    assert!(run.stderr.contains("test-agent.toml:3") && run.stderr.contains("Asia/Shanghai"), "{}", run.stderr);
    assert!(server.requests().is_empty());
}

#[test]
fn a_var_that_cannot_be_computed_says_why() {
    let server = Server::start(|_| ok());
    let sandbox = project(server.url(), "");
    sandbox.write("cases/a.yaml", "vars: {n: '${1 / 0}'}\nsteps:\n  - request: GET /a/${n}");
    let case = case(&sandbox.run(["test", "cases", "--format", "json"]));
    assert!(case["reason"].as_str().unwrap().contains("division by zero"), "{case}");
}

#[test]
fn an_identitys_password_cannot_be_copied_by_a_capture_or_guessed_by_a_condition() {
    let server = Server::start(|_| ok());
    let sandbox = project(server.url(), "[identity.bob]\nbasic = { user = 'bob', password = 'correct-horse-9' }");
    for key in ["capture: {copy: '${upper(identity.bob.password)}'}", "when: identity.bob.password > 'c'"] {
        let run = run_steps(&sandbox, &format!("  - request: GET /a\n    {key}"));
        assert!(run.stderr.contains("may stand only in a password field"), "{}", run.stderr);
    }
}
