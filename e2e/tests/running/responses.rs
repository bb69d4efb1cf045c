//! Responses that a careless client would pass, hang on or choke on.

use std::io::Write;
use std::time::Duration;

use e2e::{ClosedPort, Output, Reply, Server, json};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::{project, run_steps, step};

const CHECKS: &str = "    expect:\n      - $.data.amount == 199\n      - $.data.status == \"paid\"\n";
const GOOD: &str = r#"{"code":200,"data":{"order_id":"ORDER1001","amount":199.0,"status":"paid"}}"#;
const ORDER_RULES: &str = r#"retries = 0
[operation.order]
request = "GET /api/orders/{order_id}"
always = ["$.code == 200", "$.data.order_id == ${order_id}"]"#;

fn against(reply: Reply) -> Output {
    let server = Server::replies([reply]);
    run_steps(&project(server.url(), ORDER_RULES), &format!("  - request: GET /api/orders/ORDER1001\n{CHECKS}"))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn assert_error(run: &Output, kind: &str, said: &str) {
    let step = step(run.assert_code(3), 0);
    assert_eq!((&step["error"]["kind"], &step["success"]), (&json!(kind), &json!(false)), "{run}");
    assert!(step["error"]["message"].as_str().unwrap().contains(said), "{run}");
    assert!(step["checks"].as_array().unwrap().iter().all(|check| check["passed"].is_null()), "{run}");
}

#[test]
fn a_good_answer_passes_plain_gzipped_with_a_bom_and_in_gbk() {
    let chinese = GOOD.replace("{\"code\"", "{\"note\":\"已支付\",\"code\"");
    for reply in [
        Reply::json_text(200, GOOD),
        Reply::json_text(200, gzip(GOOD.as_bytes())).header("Content-Encoding", "gzip"),
        Reply::json_text(200, format!("\u{feff}{GOOD}")),
        Reply::bytes(200, "application/json; charset=GBK", encoding_rs::GBK.encode(&chinese).0),
    ] {
        against(reply).assert_code(0);
    }
}

#[test]
fn wrong_data_in_a_healthy_response_is_a_failed_check_and_not_a_broken_call() {
    for (right, wrong) in
        [(":200", ":50001"), ("ORDER1001", "ORDER2002"), ("199.0", "\"199\""), ("199.0", "199.000000000000001")]
    {
        let run = against(Reply::json_text(200, GOOD.replace(right, wrong)));
        assert_eq!(step(run.assert_code(1), 0)["success"], true, "{run}");
    }
}

#[test]
fn a_body_that_the_checks_cannot_read_is_an_error_that_says_why() {
    for (reply, said) in [
        (Reply::json_text(200, GOOD.replace("\"amount\"", "\"amount\":1,\"amount\"")), "amount"),
        (Reply::json_text(200, GOOD.replace("199.0", "NaN")), "NaN"),
        (Reply::json_text(200, "[".repeat(5000) + &"]".repeat(5000)), "deep"),
        (Reply::html(200, "<html>Sign in</html>"), "HTML"),
        (Reply::status(200), "empty"),
        (Reply::json_text(200, GOOD).header("Content-Encoding", "gzip"), "gzip"),
    ] {
        assert_error(&against(reply), "invalid_body", said);
    }
}

#[test]
fn no_body_makes_the_journal_unreadable() {
    for body in ["[".repeat(120) + &"]".repeat(120), r#"{"a": {"$serde_json::private::Number": "x"}}"#.to_owned()] {
        let server = Server::replies([Reply::json_text(200, body)]);
        let sandbox = project(server.url(), "");
        run_steps(&sandbox, "  - request: GET /a\n    expect:\n      - $ == 1\n").assert_code(1);
        sandbox.run(["show"]).assert_code(0);
    }
}

#[test]
fn a_hundred_megabytes_are_refused_plain_or_gzipped() {
    let packed = gzip(&vec![b' '; 1 << 20]).repeat(100);
    assert_error(&against(Reply::json_text(200, vec![b' '; 100 << 20])), "body_too_large", "16 MiB");
    assert_error(
        &against(Reply::json_text(200, packed).header("Content-Encoding", "gzip")),
        "body_too_large",
        "16 MiB",
    );
}

#[test]
fn the_deadline_covers_a_dripped_body() {
    let server = Server::replies([Reply::json_text(200, GOOD).drip(Duration::from_millis(150))]);
    let sandbox = project(server.url(), "retries = 0\ntimeout = \"1s\"");
    assert_error(&run_steps(&sandbox, &format!("  - request: GET /a\n{CHECKS}")), "timeout", "1s");
}

#[test]
fn ways_of_breaking_are_told_apart() {
    assert_error(&against(Reply::json_text(200, GOOD).cut_after(20)), "truncated_body", "cut off");
    assert_error(&against(Reply::hang_up()), "connection", "127.0.0.1");
    assert_error(&against(Reply::raw("SSH-2.0-OpenSSH\r\n\r\n")), "connection", "127.0.0.1");
    assert_error(&against(Reply::status(302).header("Location", "/login")), "redirect", "/login");
    let closed = ClosedPort::reserve();
    let run = run_steps(&project(closed.url(), "retries = 0"), &format!("  - request: GET /a\n{CHECKS}"));
    assert_error(&run, "connection_refused", "is the service running?");
}

#[test]
fn a_4xx_keeps_its_body_and_a_line_to_reproduce_it() {
    let run = against(Reply::json(404, json!({"message": "Order not found"})));
    assert_error(&run, "http_status", "404 Not Found: Order not found");
    assert_eq!(step(&run, 0)["response"]["body"], json!({"message": "Order not found"}));
    assert!(step(&run, 0)["request"]["curl"].as_str().unwrap().ends_with("/api/orders/ORDER1001"), "{run}");
}

#[test]
fn a_step_that_names_a_status_fails_on_another_and_one_that_names_none_is_an_error() {
    let server = Server::replies([Reply::html(500, "<h1>Oops</h1>")]);
    let sandbox = project(server.url(), "retries = 0");
    let named = run_steps(&sandbox, &format!("  - request: GET /a\n    http_status: 200\n{CHECKS}"));
    let step = step(named.assert_code(1), 0);
    assert_eq!((&step["success"], &step["checks"][0]["passed"]), (&json!(true), &json!(false)));
    assert!(step["checks"][1]["passed"].is_null());
    run_steps(&sandbox, "  - request: GET /a\n    expect:\n      - http_status != 404\n").assert_code(3);
    run_steps(&sandbox, "  - request: GET /a\n    http_status: 500\n").assert_code(0);
}

#[test]
fn rules_alone_earn_no_pass_and_a_saved_gap_stays_a_gap() {
    let server = Server::replies([Reply::json_text(200, GOOD)]);
    let sandbox = project(server.url(), ORDER_RULES);
    run_steps(&sandbox, "  - request: GET /api/orders/ORDER1001\n").assert_code(4);
    let run =
        run_steps(&sandbox, &format!("  - request: GET /api/orders/ORDER1001\n{CHECKS}uncovered: [it is fast]\n"));
    run.assert_code(4).assert_stdout_has("it is fast");
}

#[test]
fn drift_from_the_spec_is_one_warning_unless_a_check_asks() {
    let server = Server::replies([Reply::json(200, json!({"id": "seven"}))]);
    let sandbox = project(server.url(), "");
    let schema = json!({"type": "object", "properties": {"id": {"type": "integer"}}});
    let get = json!({"responses": {"200": {"description": "", "content": {"application/json": {"schema": schema}}}}});
    sandbox.write("api.json", json!({"openapi": "3.0.0", "paths": {"/a": {"get": get}}}).to_string());
    sandbox.write("test-agent.toml", format!("spec = \"api.json\"\n{}", sandbox.read("test-agent.toml")));
    let report =
        run_steps(&sandbox, "  - request: GET /a\n    repeat: 3\n    http_status: 200\n").assert_code(0).json();
    assert_eq!(report["warnings"].as_array().unwrap().len(), 1, "{report}");
    assert!(report["warnings"][0].as_str().unwrap().contains("GET /a"), "{report}");
    run_steps(&sandbox, "  - request: GET /a\n    expect:\n      - body conforms\n").assert_code(1);
}
