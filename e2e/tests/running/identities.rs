//! Who requests are sent as.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use e2e::{Reply, Server, json};

use crate::support::{ok, project, run_steps, step};

const ALICE: &str = r#"identity = "alice"
[identity.alice]
login = { request = "POST /login", json = { user = "alice", password = "Al1ce-pass" }, capture = { token = "$.token" } }
headers = { Authorization = "Bearer ${token}" }"#;

fn logins(server: &Server) -> usize {
    server.lines().iter().filter(|line| line.starts_with("POST /login")).count()
}

fn write_cases(sandbox: &e2e::Sandbox, count: usize) {
    for number in 0..count {
        sandbox.write(format!("cases/{number}.yaml"), "name: a\nsteps:\n  - request: GET /me\n    http_status: 200\n");
    }
}

#[test]
fn each_kind_of_identity_is_sent_as_configured_and_a_steps_header_beats_it() {
    let server = Server::replies([ok()]);
    let identities = r#"identity = "admin"
[identity.admin]
headers = { Authorization = "token ${env.ADMIN_TOKEN}" }
[identity.bob]
basic = { user = "bob", password = "pw" }
[identity.keyed]
query = { api_key = "k 1" }
cookies = { sid = "s1" }"#;
    let sandbox = project(server.url(), identities);
    sandbox.write(".env", "ADMIN_TOKEN=adm1n-t0ken\n");
    let variations = [
        "name: default",
        "as: bob",
        "as: anonymous",
        "as: invalid",
        "as: {bearer: xyz}",
        "headers: {authorization: own}",
        "as: keyed",
    ];
    let steps = variations.map(|line| format!("  - request: GET /a\n    {line}\n    http_status: 200\n"));
    run_steps(&sandbox, &steps.concat()).assert_code(0);
    let requests = server.requests();
    let sent: Vec<_> = requests.iter().map(|request| request.header("authorization").unwrap_or("-")).collect();
    assert_eq!(
        sent,
        ["token adm1n-t0ken", "Basic Ym9iOnB3", "-", "token invalid-credential", "Bearer xyz", "own", "-"]
    );
    assert_eq!((requests[6].query.as_str(), requests[6].header("cookie")), ("api_key=k%201", Some("sid=s1")));
}

#[test]
fn an_unknown_identity_or_an_unset_variable_stops_the_run_before_it_sends() {
    let server = Server::replies([ok()]);
    let sandbox = project(server.url(), "[identity.admin]\nheaders = { Authorization = \"${env.NOT_SET_ANYWHERE}\" }");
    let steps = |who: &str| format!("  - request: GET /first\n  - request: GET /a\n    as: {who}\n");
    run_steps(&sandbox, &steps("admni")).assert_code(2).assert_stderr_has("did you mean `admin`?");
    run_steps(&sandbox, &steps("admin")).assert_code(2).assert_stderr_has("NOT_SET_ANYWHERE is not set");
    assert!(server.requests().is_empty());
}

#[test]
fn many_jobs_log_in_once_and_without_leave_to_write() {
    let server = Server::start(|request| match (request.path.as_str(), request.header("authorization")) {
        ("/login", _) => Reply::json(200, json!({"token": "t-0001"})),
        (_, Some("Bearer t-0001")) => ok(),
        _ => Reply::status(401),
    });
    let sandbox = project(server.url(), ALICE);
    write_cases(&sandbox, 24);
    sandbox.run(["test", "cases", "--jobs", "8"]).assert_code(0);
    assert_eq!(logins(&server), 1);
}

#[test]
fn an_expired_token_is_renewed_once_for_all_jobs() {
    let (issued, uses) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let server = Server::start(move |request| match (request.path.as_str(), request.header("authorization")) {
        ("/login", _) => Reply::json(200, json!({"token": format!("t-000{}", issued.fetch_add(1, SeqCst))})),
        (_, Some("Bearer t-0000")) if uses.fetch_add(1, SeqCst) >= 5 => Reply::status(401),
        _ => ok(),
    });
    let sandbox = project(server.url(), ALICE);
    write_cases(&sandbox, 24);
    let report = sandbox.run(["test", "cases", "--jobs", "8", "--format", "json"]).assert_code(0).json();
    assert_eq!((logins(&server), &report["summary"]["flaky"]), (2, &json!(0)));
}

#[test]
fn an_expected_401_renews_nothing() {
    let server = Server::replies([Reply::json(200, json!({"token": "t-0001"})), Reply::status(401)]);
    run_steps(&project(server.url(), ALICE), "  - request: GET /a\n    http_status: 401\n").assert_code(0);
    assert_eq!(server.lines(), ["POST /login", "GET /a"]);
}

#[test]
fn a_refused_password_is_tried_once_and_is_an_error_of_each_case() {
    let server = Server::replies([Reply::json(401, json!({"message": "wrong password"}))]);
    let sandbox = project(server.url(), ALICE);
    write_cases(&sandbox, 6);
    let run = sandbox.run(["test", "cases", "--format", "json"]);
    assert_eq!(run.assert_code(3).assert_stdout_has("cannot log in as alice").json()["summary"]["error"], 6);
    assert_eq!((&step(&run, 0)["error"]["kind"], server.requests().len()), (&json!("login"), 1));
}

#[test]
fn client_credentials_work_by_basic_authentication_or_in_the_form() {
    for in_form in [false, true] {
        let issuer = Server::start(move |request| {
            let known = match in_form {
                true => request.text().ends_with("client_id=app&client_secret=s3cret"),
                false => request.header("authorization") == Some("Basic YXBwOnMzY3JldA=="),
            };
            let granted = known && request.text().starts_with("grant_type=client_credentials&scope=read");
            if granted {
                Reply::json(200, json!({"access_token": "at-1", "expires_in": 3600}))
            } else {
                Reply::status(401)
            }
        });
        let server = Server::replies([ok()]);
        let oauth2 = format!("token_url = \"{}/token\", client_id = \"app\", client_secret = \"s3cret\"", issuer.url());
        let settings = format!("identity = \"app\"\n[identity.app]\noauth2 = {{ {oauth2}, scope = \"read\" }}");
        run_steps(&project(server.url(), &settings), "  - request: GET /a\n    http_status: 200\n").assert_code(0);
        assert_eq!(server.requests()[0].header("authorization"), Some("Bearer at-1"));
    }
}

#[test]
fn cookies_stay_with_their_case_and_their_identity() {
    let seen = std::sync::Arc::new(Mutex::new(Vec::new()));
    let record = seen.clone();
    let server = Server::start(move |request| {
        record.lock().unwrap().push(request.header("cookie").unwrap_or("-").to_owned());
        if request.path == "/set" { ok().header("Set-Cookie", "sid=mine; Path=/") } else { ok() }
    });
    let sandbox = project(server.url(), "");
    let get = "  - request: GET /get\n    http_status: 200\n";
    let text =
        format!("name: a\nsteps:\n  - request: GET /set\n{get}{get}    as: invalid\n---\nname: b\nsteps:\n{get}");
    sandbox.write("a.yaml", text);
    sandbox.run(["test", "a.yaml", "--jobs", "1"]).assert_code(0);
    assert_eq!(*seen.lock().unwrap(), ["-", "sid=mine", "-", "-"]);
}
