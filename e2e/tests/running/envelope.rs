//! An API that reports failure inside a 200.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use e2e::{Reply, Request, Sandbox, Server, json};

use crate::support::{case, project, run_steps, step};

const ENVELOPE: &str = r#"writes = true
retries = 1
[envelope]
ok = "$.code == 0"
message = "$.msg"
expired = "$.code == 40100"
broken = "$.code >= 50000"
"#;

fn coded(code: u64) -> Reply {
    Reply::json(200, json!({"code": code, "msg": if code == 0 { "fine" } else { "库存不足" }, "data": {"token": "t"}}))
}

/// `/CODE` answers with that code inside a 200, and `/http/STATUS` with that status.
fn answer(request: &Request) -> Reply {
    match request.path.rsplit_once('/').unwrap() {
        ("/http", status) => Reply::json(status.parse().unwrap(), json!({"up": true})),
        (_, code) => coded(code.parse().unwrap()),
    }
}

fn shop() -> (Server, Sandbox) {
    let server = Server::start(answer);
    let sandbox = project(server.url(), ENVELOPE);
    (server, sandbox)
}

#[test]
fn a_rejection_is_an_error_unless_the_step_expects_it() {
    let (_server, sandbox) = shop();
    for (path, check, verdict) in [
        ("/30002", "http_status == 200", "error"),
        ("/30002", "$.code exists", "error"),
        ("/30002", "$.code == 1 or $.error missing", "error"),
        ("/30002", "$.code == 30002", "pass"),
        ("/30002", r#"outcome == "rejected""#, "pass"),
        ("/30002", r#"outcome == "ok""#, "fail"),
        ("/0", r#"outcome == "rejected""#, "fail"),
        ("/50001", r#"outcome == "rejected""#, "fail"),
        ("/50001", r#"outcome == "broken""#, "pass"),
        ("/http/200", r#"outcome == "ok""#, "pass"),
        ("/http/404", r#"outcome == "rejected""#, "pass"),
        ("/http/501", "http_status == 404 or $.error missing", "error"),
    ] {
        let run = run_steps(&sandbox, &format!("  - request: GET {path}\n    expect: ['{check}']"));
        assert_eq!(case(&run)["verdict"], verdict, "{path} {check}");
    }
    let error = step(&run_steps(&sandbox, "  - request: GET /30002"), 0)["error"].clone();
    assert_eq!(error["kind"], "rejected");
    assert_eq!(error["message"], "the service rejected the request: 库存不足 ($.code = 30002)");
}

#[test]
fn a_rejected_write_needs_no_clean_up_and_a_broken_one_does() {
    let (server, sandbox) = shop();
    run_steps(&sandbox, "  - request: POST /30002\n    cleanup: DELETE /0");
    run_steps(&sandbox, "  - request: POST /50001\n    cleanup: DELETE /0");
    assert_eq!(server.lines(), ["POST /30002", "POST /50001", "DELETE /0"]);
}

#[test]
fn a_rejected_clean_up_did_not_work() {
    let (_server, sandbox) = shop();
    let run = run_steps(&sandbox, "  - request: POST /0\n    http_status: 200\n    cleanup: DELETE /30002");
    assert_eq!(case(&run)["verdict"], "error");
    assert!(case(&run)["left_behind"][0].as_str().unwrap().contains("库存不足"));
}

#[test]
fn a_rejected_clean_up_counts_as_done_only_after_the_same_one_worked() {
    let make = |id: u8| {
        format!(
            "  - request: POST /make\n    http_status: 200\n    cleanup: {{request: POST /remove, json: {{id: {id}}}}}\n"
        )
    };
    for (ids, first_removal, exit_code) in [([1, 1, 1], 0, 0), ([1, 2, 2], 0, 3), ([1, 1, 1], 40400, 3)] {
        let server = Server::replies([0, 0, 0, first_removal, 40400].map(coded));
        run_steps(&project(server.url(), ENVELOPE), &ids.map(make).concat()).assert_code(exit_code);
    }
    // A step that was meant to be refused has removed nothing.
    let server = Server::replies([0, 40300].map(coded));
    let refused = "  - request: POST /remove\n    json: {id: 1}\n    expect: $.code == 40300\n";
    run_steps(&project(server.url(), ENVELOPE), &(make(1) + refused)).assert_code(3);
}

#[test]
fn a_broken_read_is_retried() {
    let (server, sandbox) = shop();
    let run = run_steps(&sandbox, "  - request: GET /50001");
    assert_eq!((step(&run, 0)["error"]["retryable"].clone(), server.requests().len()), (json!(true), 2));
}

#[test]
fn a_rejected_log_in_fails_with_the_services_message() {
    let server = Server::start(answer);
    let login = "[identity.a]\nlogin = { request = 'POST /1', capture = { token = '$.data.token' } }";
    let run = run_steps(&project(server.url(), &format!("{ENVELOPE}{login}")), "  - {request: GET /0, as: a}");
    assert_eq!(step(&run, 0)["error"]["kind"], "login");
    assert!(case(&run)["reason"].as_str().unwrap().contains("库存不足"));
}

#[test]
fn an_expired_log_in_is_renewed_and_does_not_pass_for_a_refusal() {
    let calls = AtomicUsize::new(0);
    let server = Server::start(move |request: &Request| {
        coded(if request.path == "/pay" && calls.fetch_add(1, SeqCst) == 0 { 40100 } else { 0 })
    });
    let login = "[identity.a]\nlogin = { request = 'POST /login', capture = { token = '$.data.token' } }\n\
                 headers = { token = '${token}' }";
    let sandbox = project(server.url(), &format!("{ENVELOPE}{login}"));
    let run = run_steps(&sandbox, "  - {request: POST /pay, as: a, expect: ['outcome == \"rejected\"']}");
    assert_eq!(server.lines(), ["POST /login", "POST /pay", "POST /login", "POST /pay"]);
    assert_eq!(case(&run)["verdict"], "fail");
}

#[test]
fn without_an_envelope_a_body_that_looks_like_a_failure_decides_nothing() {
    let server = Server::start(answer);
    let sandbox = project(server.url(), "writes = true");
    let rest = "    capture: {id: $.data.id}\n    cleanup: DELETE /${id}\n  - request: POST /0";
    let run = run_steps(&sandbox, &format!("  - request: POST /30002\n    expect: ['outcome == \"ok\"']\n{rest}"));
    assert_eq!(case(&run)["verdict"], "inconclusive");
    assert_eq!(server.lines(), ["POST /30002"]);
    let shown = sandbox.run(["test", "cases"]).stdout;
    for line in ["[envelope]", "ok = \"$.code == 0\"", "message = \"$.msg\""] {
        assert!(shown.lines().any(|shown| shown.trim() == line), "{shown}");
    }
    let run = run_steps(&sandbox, "  - request: GET /0\n    expect: ['outcome == \"ok\"']");
    assert_eq!(case(&run)["verdict"], "pass");
}

const FLAGGED: &str = r#"retries = 0
[envelope]
ok = "$.success == true"
expired = '$.error == "NO_SESSION"'
broken = '$.error == "CRASH"'
"#;

/// The verdict and the reason of one check on one answer.
fn judged(settings: &str, reply: Reply, check: &str) -> (String, String) {
    let server = Server::replies([reply]);
    let case = case(&run_steps(&project(server.url(), settings), &format!("  - request: GET /a\n    expect: {check}")));
    (case["verdict"].as_str().unwrap().to_owned(), case["reason"].as_str().unwrap().to_owned())
}

#[test]
fn a_crash_passes_only_for_a_check_that_names_it() {
    let flagged = || Reply::json(200, json!({"success": false, "error": "CRASH"}));
    for (settings, reply, checks, verdict) in [
        (FLAGGED, flagged(), "[$.success == false]", "error"),
        (FLAGGED, flagged(), r#"[$.success == false, $.error == "CRASH"]"#, "pass"),
        (FLAGGED, flagged(), "[$.success == true]", "fail"),
        (ENVELOPE, coded(50001), "[$.code != 0]", "error"),
        (ENVELOPE, coded(50001), "[$.code > 0]", "error"),
        (ENVELOPE, coded(50001), "[$.code == 50001]", "pass"),
    ] {
        assert_eq!(judged(settings, reply, checks).0, verdict, "{checks}");
    }
}

#[test]
fn a_stale_session_is_renewed_before_a_flag_can_pass_for_a_refusal() {
    for (checks, verdict) in
        [("[$.success == false]", "fail"), (r#"[$.success == false, $.error == "NO_SESSION"]"#, "pass")]
    {
        let logins = AtomicUsize::new(0);
        let server = Server::start(move |request| match (request.path.as_str(), request.header("token")) {
            ("/login", _) => {
                Reply::json(200, json!({"success": true, "token": format!("t-{}", logins.fetch_add(1, SeqCst))}))
            }
            (_, Some("t-0")) => Reply::json(200, json!({"success": false, "error": "NO_SESSION"})),
            _ => Reply::json(200, json!({"success": true})),
        });
        let identity =
            "[identity.a]\nlogin = { request = 'POST /login', capture = { t = '$.token' } }\nheaders.token = '${t}'";
        let sandbox = project(server.url(), &format!("identity = 'a'\n{FLAGGED}{identity}"));
        assert_eq!(
            case(&run_steps(&sandbox, &format!("  - request: GET /a\n    expect: {checks}")))["verdict"],
            verdict
        );
    }
}

#[test]
fn an_answer_that_the_envelope_cannot_judge_is_no_success_and_no_refusal() {
    let (ok, refused) = (r#"[outcome == "ok"]"#, r#"[outcome == "rejected"]"#);
    for (settings, body, check, verdict, said) in [
        (FLAGGED, r#"{"code": 500, "msg": "gateway down"}"#, ok, "inconclusive", "no field that the envelope"),
        (FLAGGED, r#"{"status": "up"}"#, ok, "pass", ""),
        (FLAGGED, r#"{"success": false, "msg": "cut"#, ok, "error", "cannot be read as JSON"),
        (FLAGGED, r#"{"success": false, "msg": "cut"#, "[http_status == 200]", "error", "cannot be read as JSON"),
        ("", r#"{"success": false, "a": 1, "a": 2}"#, ok, "error", "duplicate key"),
        (FLAGGED, r#"{"success": "true"}"#, refused, "error", "only by the type, which here is string"),
        (ENVELOPE, r#"{"code": "000000"}"#, "[http_status == 200]", "error", "only by the type"),
        (ENVELOPE, r#"{"code": "E17"}"#, refused, "pass", ""),
        (
            FLAGGED,
            r#"{"success": false, "error": "TAKEN"}"#,
            r#"[$.error == "TAKEN"]"#,
            "error",
            "add the check outcome",
        ),
    ] {
        let (got, reason) = judged(settings, Reply::json_text(200, body), check);
        assert!(got == verdict && reason.contains(said), "{body} {check}: {got}, {reason}");
    }
}
