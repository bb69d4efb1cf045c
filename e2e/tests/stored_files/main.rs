//! Files that a released binary stored keep working. The folder beside this file is named after the commit whose
//! binary made them, in `/tmp/project` against the mock; its `state` was `.test-agent`. Never edit or remake them.
#![cfg(unix)]

use e2e::{Mock, Output, Reply, Sandbox, Server, Value, json, repo_dir};

const STORED_FOLDER: &str = "/tmp/project";
const STORED_URL: &str = "http://127.0.0.1:18765";

const FINISHED_TASK: &str = "20261225-121402-52389ce";
const FINISHED_SHARD: &str = "20261225-121402-718f7a5";
const FINISHED_SCENARIO: &str = "20261225-121403-3741a45";
/// Killed while its last case, which had made an order, waited for `GET /api/orders/SLOW`.
const KILLED_SUITE: &str = "20261225-121403-697713e";
/// Killed while it waited for its only request.
const KILLED_TASK: &str = "20261225-121406-382c1f1";

/// The stored project, as if it had been made in the sandbox and against `url`.
fn project(url: &str) -> Sandbox {
    let stored = Sandbox::copy_of(repo_dir().join("e2e/tests/stored_files/79e9c2a"));
    let sandbox = Sandbox::new();
    for name in stored.files("") {
        let text = stored.read(&name).replace(STORED_FOLDER, sandbox.root().to_str().unwrap());
        let name = name.to_str().unwrap().replacen("state/", ".test-agent/", 1);
        sandbox.write(name, text.replace(STORED_URL, url));
    }
    sandbox
}

fn run(sandbox: &Sandbox, words: &[&str]) -> Output {
    sandbox.command(words).args(["--format", "json"]).env("ALICE_PASSWORD", "alice-password").run()
}

fn verdicts(report: &Value) -> Vec<&str> {
    report["cases"].as_array().unwrap().iter().map(|case| case["verdict"].as_str().unwrap()).collect()
}

/// Answers as the mock would have, had the killed runs gone on.
fn server() -> Server {
    Server::start(|request| match request.path.as_str() {
        "/api/login" => Reply::json(200, json!({"data": {"token": "a-token-for-alice"}})),
        "/api/orders/SLOW" => Reply::json(404, json!({"message": "Order not found"})),
        path => Reply::json(200, json!({"data": {"order_id": path.rsplit('/').next(), "quantity": 2}})),
    })
}

#[test]
fn the_project_runs_its_cases_with_their_history() {
    let mock = Mock::start();
    let sandbox = project(mock.url());
    assert_eq!(verdicts(&run(&sandbox, &["test", "cases", "--failed"]).assert_code(1).json()), ["fail"]);
    assert_eq!(verdicts(&run(&sandbox, &["test", "cases"]).assert_code(1).json()), ["pass", "fail", "pass"]);
    assert_eq!(verdicts(&run(&sandbox, &["test", "generated"]).json()).len(), 3);
}

#[test]
fn the_scenario_and_the_labelled_tasks_run() {
    let mock = Mock::start();
    let sandbox = project(mock.url());
    run(&sandbox, &["scenario", "scenarios"]).assert_code(0);
    assert_eq!(run(&sandbox, &["eval", "tasks.jsonl"]).assert_code(0).json()["summary"]["right"], 2);
}

#[test]
fn the_manifest_still_tells_which_files_were_generated() {
    let sandbox = project(STORED_URL);
    sandbox.write("openapi.json", sandbox.read("openapi.json").replace("query_order_detail", "read_order"));
    sandbox.write("test-agent.toml", sandbox.read("test-agent.toml").replace("query_order_detail", "read_order"));
    run(&sandbox, &["generate", "--out", "generated"]).assert_code(0);
    assert!(sandbox.exists("generated/read-order.yaml") && !sandbox.exists("generated/query-order-detail.yaml"));
}

#[test]
fn finished_runs_are_shown_as_their_reports_told_them() {
    let sandbox = project(STORED_URL);
    for (name, report) in [(FINISHED_TASK, "task"), (FINISHED_SHARD, "shard-2"), (FINISHED_SCENARIO, "scenario")] {
        let stored = sandbox.read_json(format!("reports/{report}.json"));
        assert_keeps(&run(&sandbox, &["show", name]).assert_code(0).json(), &stored, report);
        sandbox.command(["show", name]).env("ALICE_PASSWORD", "alice-password").run().assert_stdout_has(name);
    }
}

/// A later version may add fields, and must neither drop nor change one.
fn assert_keeps(now: &Value, stored: &Value, place: &str) {
    match (now, stored) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().for_each(|(name, field)| assert_keeps(&now[name], field, &format!("{place}.{name}")));
        }
        (Value::Array(now), Value::Array(items)) if now.len() == items.len() => {
            now.iter().zip(items).for_each(|(now, item)| assert_keeps(now, item, place));
        }
        _ => assert_eq!(now, stored, "{place}"),
    }
}

#[test]
fn a_killed_suite_resumes_without_writing_twice_and_cleans_up() {
    let server = server();
    let sandbox = project(server.url());
    let shown = run(&sandbox, &["show", KILLED_SUITE]).assert_code(0).json();
    assert_eq!(verdicts(&shown), ["pass", "fail", "pass", "error"], "the order is still to be cleaned up");

    let resumed = run(&sandbox, &["resume", KILLED_SUITE]).assert_code(1).json();
    assert_eq!(verdicts(&resumed), ["pass", "fail", "pass", "pass"]);
    assert_eq!(
        server.lines(),
        ["POST /api/login", "GET /api/orders/SLOW", "GET /api/orders/ORDER500002", "DELETE /api/orders/ORDER500002"]
    );
}

#[test]
fn a_killed_task_resumes() {
    let server = server();
    let resumed = run(&project(server.url()), &["resume", KILLED_TASK]).assert_code(3).json();
    assert_eq!(resumed["cases"][0]["steps"][0]["checks"][0]["check"], "$.data.amount == 199");
    assert_eq!(server.lines(), ["POST /api/login", "GET /api/orders/SLOW"]);
}

#[test]
fn reports_merge_with_each_other_and_with_a_new_shard() {
    let mock = Mock::start();
    let sandbox = project(mock.url());
    run(&sandbox, &["test", "cases", "--shard", "2/2", "--report-json", "new.json"]).assert_code(1);
    for second in ["reports/shard-2.json", "new.json"] {
        let merged = run(&sandbox, &["merge", "reports/shard-1.json", second]).assert_code(1).json();
        assert_eq!((verdicts(&merged), &merged["incomplete"]), (vec!["pass", "fail", "pass"], &json!([])));
    }
    let merged = run(&sandbox, &["merge", "reports/task.json", "reports/scenario.json"]).assert_code(0).json();
    assert_eq!(verdicts(&merged), ["pass", "pass"]);
}
