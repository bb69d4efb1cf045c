//! Why a case failed: by code alone, and with a model that cannot be trusted.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use e2e::{ClosedPort, Fetch, Invocation, Mock, Reply, Request, Sandbox, ScriptedModel, Server, Value, json, model};

const PROJECT: &str = "[operation.query_order_detail]\nrequest = 'GET /api/orders/{order_id}'\n";
const LOGS: &str = "[logs.app]\npath = 'logs/*.log'\n";
const NO_RETRIES: &str = "[env.test]\nretries = 0\n";
const SECRET: &str = "tok-5f1d9c2ab7";

fn project(sections: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("test-agent.toml", format!("{PROJECT}{sections}"));
    sandbox
}

fn logging_mock(sandbox: &Sandbox) -> Mock {
    Mock::builder().log_file(sandbox.path("logs/app.log")).start()
}

/// A service that writes `entry` to its log, and answers 500.
fn failing_service(sandbox: &Sandbox, entry: fn(&Request) -> String) -> Server {
    let log = sandbox.write("logs/app.log", "10:00:00 ERROR an old failure of GET /api/orders/A0\n");
    Server::start(move |request| {
        append(&log, &entry(request));
        Reply::json(500, json!({"message": "Internal Server Error"}))
    })
}

fn append(log: &Path, entry: &str) {
    File::options().append(true).open(log).unwrap().write_all(entry.as_bytes()).unwrap();
}

fn trace_id(request: &Request) -> &str {
    request.header("traceparent").unwrap().split('-').nth(1).unwrap()
}

/// One case for each path and check.
fn suite(sandbox: &Sandbox, url: &str, cases: &[(impl AsRef<str>, &str)]) -> Invocation {
    let case = |(number, (path, check)): (usize, &(_, &str))| {
        let path: &str = AsRef::as_ref(path);
        format!("---\nname: case {number}\nsteps:\n  - request: GET {path}\n    expect: [{}]\n", json!(check))
    };
    sandbox.write("cases.yaml", cases.iter().enumerate().map(case).collect::<String>());
    sandbox.command(["test", "cases.yaml", "--jobs", "8", "--base-url", url])
}

fn diagnoses(run: Invocation) -> Vec<Value> {
    let report = run.args(["--format", "json"]).run().json();
    report["cases"].as_array().unwrap().iter().map(|case| case["diagnosis"].clone()).collect()
}

fn quoted(diagnosis: &Value) -> Vec<&str> {
    diagnosis["evidence"].as_array().unwrap().iter().map(|evidence| evidence["text"].as_str().unwrap()).collect()
}

#[test]
fn each_kind_of_failure_gets_its_category() {
    let sandbox = project(LOGS);
    let mock = logging_mock(&sandbox);
    let cases = [
        ("/api/orders/SERVER_ERROR", "$.code == 200"),
        ("/api/orders/DB_DOWN", "$.code == 200"),
        ("/api/orders/ORDER1002", "$.data.amount == 199"),
        ("/api/orders/NOT_FOUND", "$.code == 200"),
        ("/api/oders/ORDER1001", "$.code == 200"),
        ("/api/orders/ORDER1001", "$.data.amuont == 199"),
        ("/api/orders/ORDER1001", "http_status == 401"),
        ("/api/orders/ORDER1001", "$.data.amount == 199"),
    ];
    let found = diagnoses(suite(&sandbox, mock.url(), &cases));
    let categories: Value = found.iter().map(|diagnosis| diagnosis["category"].clone()).collect();
    assert_eq!(categories, json!(["code", "environment", "data", "data", "test", "test", "code", null]));
    assert!(found[4]["summary"].as_str().unwrap().contains("GET /api/orders/{order_id}"), "{}", found[4]);

    let evidence = &found[0]["evidence"][0];
    let line = usize::try_from(evidence["line"].as_u64().unwrap()).unwrap();
    assert_eq!(evidence["source"], "logs/app.log");
    assert_eq!(evidence["text"], sandbox.read("logs/app.log").lines().nth(line - 1).unwrap());
    assert!(quoted(&found[0])[0].contains("NullPointerException"));
}

#[test]
fn the_spec_says_whether_the_case_or_the_service_is_wrong() {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    sandbox.write("openapi.json", Fetch::new("GET", format!("{}/openapi.json", mock.url())).send().text);
    let categories = |url: &str, checks: [&str; 2]| -> Value {
        let run = suite(&sandbox, url, &checks.map(|check| ("/api/orders/ORDER1001", check)));
        diagnoses(run.args(["--spec", "openapi.json"])).iter().map(|found| found["category"].clone()).collect()
    };
    assert_eq!(categories(mock.url(), ["http_status == 201", r#"$.data.amount == "199""#]), json!(["test", "test"]));
    let server = Server::replies([Reply::json(201, json!({"data": {"amount": "199"}}))]);
    assert_eq!(categories(server.url(), ["http_status == 200", "$.data.amount == 199"]), json!(["code", "code"]));
}

#[test]
fn a_redirect_in_the_place_of_a_refusal_is_named() {
    let server = Server::replies([Reply::status(301).header("Location", "/new")]);
    let found = diagnoses(suite(&project(""), server.url(), &[("/old", "http_status == 404")]));
    assert!(found[0]["summary"].as_str().unwrap().contains("redirect (HTTP 301)"), "{}", found[0]);
}

#[test]
fn a_stopped_server_is_the_environment_in_either_language() {
    let (sandbox, port) = (project(""), ClosedPort::reserve());
    let run = || suite(&sandbox, port.url(), &[("/a", "$.a == 1"), ("/b", "$.a == 1")]);
    let found = diagnoses(run());
    assert_eq!((&found[0]["category"], &found[0]["cause"]), (&json!("environment"), &found[1]["cause"]));
    assert_eq!(run().args(["--lang", "zh"]).run().assert_code(3).stdout.matches("无法连接服务。").count(), 1);
}

#[test]
fn without_evidence_it_is_unknown_and_a_missing_log_is_only_a_note() {
    let (sandbox, server) =
        (project(LOGS), Server::replies([Reply::json(500, json!({"message": "Internal Server Error"}))]));
    let run = suite(&sandbox, server.url(), &[("/a", "$.a == 1")]).args(["--format", "json"]).run();
    let diagnosis = &run.assert_code(3).json()["cases"][0]["diagnosis"];
    assert_eq!((&diagnosis["category"], &diagnosis["evidence"]), (&json!("unknown"), &json!([])));
    assert!(diagnosis["notes"][0].as_str().unwrap().contains("no file matches logs/*.log"));
    assert_eq!(server.requests().len(), 3, "code alone sends nothing again");
}

#[test]
fn with_eight_jobs_each_failure_quotes_its_own_lines_and_causes_are_grouped() {
    let sandbox = project(LOGS);
    let mock = logging_mock(&sandbox);
    let cases =
        [("/api/orders/SERVER_ERROR", "http_status == 200"), ("/api/orders/DB_DOWN", "http_status == 200")].repeat(8);
    let report = suite(&sandbox, mock.url(), &cases).args(["--format", "json"]).run().json();
    let mut causes = HashSet::new();
    for case in report["cases"].as_array().unwrap() {
        let ids = case["steps"][0]["trace_ids"].as_array().unwrap();
        let lines = quoted(&case["diagnosis"]);
        assert!(
            !lines.is_empty() && lines.iter().all(|line| ids.iter().any(|id| line.contains(id.as_str().unwrap()))),
            "{case}"
        );
        causes.insert(case["diagnosis"]["cause"].to_string());
    }
    assert_eq!(causes.len(), 2);
}

#[test]
fn a_late_stack_trace_is_quoted_whole() {
    const TRACE: &str = "Traceback (most recent call last):\n  File \"shop.py\", line 7, in total\n    rate = rates[sku]\nKeyError: 'TEA'";
    // Diagnosis waits only so long, so a try counts only if this machine wrote the entry in time.
    let attempt = |_| {
        let sandbox = project(&format!("{LOGS}{NO_RETRIES}"));
        let log = sandbox.write("logs/app.log", "");
        let (written, lateness) = std::sync::mpsc::channel();
        let server = Server::start(move |request| {
            let entry = format!("10:00:01 ERROR [{}] failed\n{TRACE}\n10:00:02 INFO idle\n", trace_id(request));
            let (log, written, asked) = (log.clone(), written.clone(), Instant::now());
            std::thread::spawn(move || {
                std::thread::sleep(Duration::from_millis(150));
                append(&log, &entry);
                written.send(asked.elapsed())
            });
            Reply::json(500, json!({"message": "Internal Server Error"}))
        });
        let found = diagnoses(suite(&sandbox, server.url(), &[("/a", "$.a == 1")]));
        server.wait_for_requests(1);
        (lateness.recv().unwrap() < Duration::from_secs(1)).then_some(found)
    };
    let found = (0..20).find_map(attempt).unwrap();
    assert_eq!(found[0]["summary"], "The service's code failed: KeyError: 'TEA'");
    assert!(quoted(&found[0])[0].ends_with(TRACE), "{}", found[0]);
}

#[test]
fn the_id_that_the_server_returns_is_followed() {
    let sandbox = project(LOGS);
    let log = sandbox.write("logs/app.log", "");
    let server = Server::start(move |_| {
        std::fs::write(&log, "ERROR req-71 out of memory\nERROR req-710 KeyError\n").unwrap();
        Reply::status(501).header("X-Request-Id", "req-71")
    });
    assert_eq!(
        quoted(&diagnoses(suite(&sandbox, server.url(), &[("/a", "$.a == 1")]))[0]),
        ["ERROR req-71 out of memory"]
    );
}

#[test]
fn a_log_without_ids_is_matched_by_path_unless_two_requests_could_be_meant() {
    let sandbox = project(LOGS);
    let server = failing_service(&sandbox, |request| format!("ERROR {} broke\n", request.line()));
    let cases = ["A0", "A01", "B", "B"].map(|id| (format!("/api/orders/{id}"), "$.a == 1"));
    let found = diagnoses(suite(&sandbox, server.url(), &cases));
    assert_eq!(quoted(&found[0]), ["ERROR GET /api/orders/A0 broke"]);
    assert_eq!(quoted(&found[1]), ["ERROR GET /api/orders/A01 broke"]);
    assert_eq!((&found[2]["category"], &found[3]["evidence"]), (&json!("unknown"), &json!([])));
}

#[test]
fn the_line_of_someone_elses_success_is_not_quoted_for_a_failure() {
    let sandbox = project(LOGS);
    let server =
        failing_service(&sandbox, |request| format!("INFO {0} 200 7ms\nINFO {0} 500 200 bytes\n", request.line()));
    let found = diagnoses(suite(&sandbox, server.url(), &[("/api/orders/A0", "$.a == 1")]));
    assert_eq!(quoted(&found[0]), ["INFO GET /api/orders/A0 500 200 bytes"]);
}

#[test]
fn secrets_and_escape_codes_in_a_log_stay_off_the_screen() {
    let sandbox = project(LOGS);
    let entry = |request: &Request| {
        format!(
            "\x1b[31mERROR\x1b[0m {} KeyError: tok-5f1d\x1b[1m9c2ab7 password=hunter22\x1b]0;title\x07\n",
            trace_id(request)
        )
    };
    let server = failing_service(&sandbox, entry);
    let run = suite(&sandbox, server.url(), &[("/a", "$.a == 1")]).env("DEPLOY_TOKEN", SECRET).run();
    run.assert_stdout_has("KeyError").assert_lacks("9c2ab7").assert_lacks("hunter22").assert_lacks("\x1b");
}

fn conclusion(category: &str, summary: &str, quotation: &str) -> Reply {
    model::tool_call("conclude", json!({"category": category, "summary": summary, "quotations": [quotation]}))
}

/// The one case of a suite about `order`, diagnosed with the model's help.
fn investigate(sandbox: &Sandbox, url: &str, order: &str, llm: &ScriptedModel) -> Value {
    let run = suite(sandbox, url, &[(format!("/api/orders/{order}"), "$.code == 200")]);
    let run = run.args(["--diagnose", "--format", "json"]).envs(llm.env()).env("DEPLOY_TOKEN", SECRET).run();
    run.assert_code(3).json()["cases"][0].clone()
}

#[test]
fn a_line_that_the_model_invents_is_dropped_and_a_real_one_counts() {
    let sandbox = project(&format!("{LOGS}{NO_RETRIES}"));
    let mock = logging_mock(&sandbox);
    let liar =
        ScriptedModel::replies([conclusion("environment", "The disk is full.", "ERROR No space left on device")]);
    let found = &investigate(&sandbox, mock.url(), "SERVER_ERROR", &liar)["diagnosis"];
    assert_eq!((&found["category"], &found["by_model"]), (&json!("code"), &json!(false)));
    assert!(!found.to_string().contains("No space"), "{found}");

    let honest =
        ScriptedModel::replies([conclusion("data", "The order has no coupon.", r#"because "order.coupon" is null"#)]);
    let found = &investigate(&sandbox, mock.url(), "SERVER_ERROR", &honest)["diagnosis"];
    assert_eq!((&found["category"], &found["summary"]), (&json!("data"), &json!("The order has no coupon.")));
}

#[test]
fn a_read_is_sent_again_only_once_and_its_success_leaves_the_verdict() {
    let sandbox = project(LOGS);
    sandbox.write("logs/app.log", "");
    let server = Server::replies([Reply::status(501), Reply::json(200, json!({"code": 200}))]);
    let rerun = || model::tool_call("rerun", json!({}));
    let llm =
        ScriptedModel::replies([rerun(), rerun(), conclusion("environment", "It passed.", r#""http_status":200"#)]);
    let case = investigate(&sandbox, server.url(), "A1", &llm);
    assert_eq!((&case["verdict"], &case["steps"][0]["http_status"]), (&json!("error"), &json!(501)));
    assert!(case["diagnosis"]["notes"].to_string().contains("comes and goes"), "{case}");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_write_is_never_sent_again() {
    let (sandbox, server) = (project(LOGS), Server::replies([Reply::status(500)]));
    sandbox.write("logs/app.log", "");
    sandbox.write("a.yaml", "name: a\nsteps:\n  - request: POST /pay\n    http_status: 200\n");
    let llm = ScriptedModel::replies([model::tool_call("rerun", json!({}))]);
    let run = sandbox.command(["test", "a.yaml", "--diagnose", "--allow-writes", "--base-url", server.url()]);
    run.envs(llm.env()).run().assert_code(1);
    assert!(llm.transcript().contains("not safe to repeat"));
    assert_eq!(server.lines(), ["POST /pay"]);
}

#[test]
fn a_failing_model_and_an_unreachable_database_are_notes_and_the_model_sees_no_secret() {
    let port = ClosedPort::reserve();
    let url = port.url().replace("http://", "postgres://qa:s3cret-Pw@");
    let query = format!("[database.main]\nurl = '{url}'\n[query.row]\ndatabase = 'main'\nsql = 'select 1'\n");
    let sandbox = project(&format!("{LOGS}{NO_RETRIES}{query}"));
    let entry = |request: &Request| format!("ERROR {} \x1b[31mKeyError: {SECRET}\n", trace_id(request));
    let server = failing_service(&sandbox, entry);
    let llm = ScriptedModel::replies([model::tool_call("run_query", json!({"name": "row"}))]);
    let found = &investigate(&sandbox, server.url(), "A1", &llm)["diagnosis"];
    let notes = found["notes"].to_string();
    assert!(notes.contains("cannot reach the database") && notes.contains("did not finish"), "{found}");
    assert_eq!(found["category"], "code");
    let sent = llm.transcript();
    assert!(sent.contains("KeyError") && [SECRET, "s3cret-Pw", "[31m"].iter().all(|hidden| !sent.contains(hidden)));
}
