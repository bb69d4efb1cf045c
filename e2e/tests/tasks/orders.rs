//! The order tasks: the five cases, the demo, saving and showing.

use e2e::{ClosedPort, Mock, Reply, Sandbox, ScriptedModel, Server, json, model};

use crate::support::{bare_orders, good_order, plan, task, whole_plan};

/// Order, exit code, requests, kind of error.
const CASES: [(&str, i32, usize, Option<&str>); 5] = [
    ("ORDER1001", 0, 1, None),
    ("ORDER1002", 1, 1, None),
    ("NOT_FOUND", 3, 1, Some("http_status")),
    ("SERVER_ERROR", 3, 3, Some("http_status")),
    ("SLOW", 3, 3, Some("timeout")),
];

#[test]
fn the_five_cases_end_as_they_should_offline_and_with_a_model_on_the_mock_and_on_a_bare_server() {
    let mock = Mock::start();
    std::thread::scope(|scope| {
        for (order, code, requests, kind) in CASES {
            for (with_model, on_mock) in [(false, false), (false, true), (true, false), (true, true)] {
                let mock_url = mock.url();
                let run = scope.spawn(move || {
                    let (sandbox, server, llm) =
                        (Sandbox::new(), bare_orders(), ScriptedModel::replies([whole_plan(order)]));
                    let url = if on_mock { mock_url } else { server.url() };
                    let run = match with_model {
                        true => plan(&sandbox, url, &llm, &task(order), &[]),
                        false => sandbox.run(["run", &task(order), "--base-url", url, "--format", "json"]),
                    };
                    let report = run.assert_code(code).json();
                    let step = &report["cases"][0]["steps"][0];
                    assert_eq!(step["tool"], "query_order_detail");
                    assert_eq!((step["success"] == true, step["error"]["kind"].as_str()), (kind.is_none(), kind));
                    assert_eq!(step["attempts"].as_array().unwrap().len(), requests);
                    let received = if on_mock { 0 } else { requests };
                    server.wait_for_requests(received);
                    assert_eq!(server.requests().len(), received);
                    assert_eq!(report["model"]["calls"], u8::from(with_model));
                    let own = step["checks"].as_array().unwrap().iter().filter(|check| check["basis"] == "verified");
                    let passed = if kind.is_some() { json!(null) } else { json!(code == 0) };
                    assert_eq!(own.map(|check| &check["passed"]).collect::<Vec<_>>(), [&passed, &passed]);
                });
                // Only those that wait out timeouts run side by side, so that no other is kept waiting for the CPU.
                if kind != Some("timeout") {
                    run.join().unwrap();
                }
            }
        }
    });
}

#[test]
fn the_demo_needs_no_key_and_no_server() {
    let run = Sandbox::new().run([] as [&str; 0]);
    run.assert_code(0).assert_stdout_has("5 of 5 tasks ended as they should. Planner: offline");
}

#[test]
fn with_a_base_url_and_no_task_the_first_order_is_tested_there_and_never_on_the_mock() {
    let (sandbox, server, closed) = (Sandbox::new(), bare_orders(), ClosedPort::reserve());
    sandbox.command([] as [&str; 0]).env("TEST_API_BASE_URL", server.url()).run().assert_code(0);
    assert_eq!(server.lines(), ["GET /api/orders/ORDER1001"]);
    sandbox.run(["--base-url", closed.url()]).assert_code(3);
    sandbox.write("test-agent.toml", "");
    sandbox.run([] as [&str; 0]).assert_code(2).assert_stderr_has("no task");
}

#[test]
fn a_task_comes_from_an_argument_a_flag_a_file_or_standard_input() {
    let (sandbox, server, task) = (Sandbox::new(), bare_orders(), task("ORDER1002"));
    sandbox.write("任务 1.txt", encoding_rs::GBK.encode(&task).0);
    for args in
        [&["--task", &task][..], &["run", "--task", &task], &["run", "--task-file", "任务 1.txt"], &["run", "-"]]
    {
        sandbox
            .command(args)
            .args(["--base-url", server.url()])
            .stdin(&task)
            .run()
            .assert_code(1)
            .assert_stdout_has("-20.0");
    }
}

#[test]
fn a_task_over_64_kib_is_refused_and_nothing_is_sent() {
    let (sandbox, server) = (Sandbox::new(), bare_orders());
    sandbox.write("long.txt", "ORDER1001 is paid. ".repeat(4000));
    sandbox
        .run(["run", "--task-file", "long.txt", "--base-url", server.url()])
        .assert_code(2)
        .assert_stderr_has("64 KiB");
    assert!(server.requests().is_empty());
}

#[test]
fn a_saved_case_replays_to_the_same_verdict_even_when_that_is_inconclusive() {
    let (sandbox, server) = (Sandbox::new(), bare_orders());
    let tasks = [
        (task("ORDER1001"), 0),
        (task("ORDER1002"), 1),
        (task("NOT_FOUND"), 3),
        ("ORDER1001 is paid. A pigeon told the customer.".to_owned(), 4),
        ("What is the weather like today?".to_owned(), 4),
        ("ORDER1001 的金额应该比 ORDER1002 的大。".to_owned(), 0),
    ];
    for (task, code) in tasks {
        sandbox.run(["run", &task, "--base-url", server.url(), "--save", "saved/case.yaml"]).assert_code(code);
        sandbox.run(["test", "saved/case.yaml", "--base-url", server.url()]).assert_code(code);
    }
}

#[test]
fn a_dry_run_prints_the_case_and_sends_nothing() {
    let (sandbox, server) = (Sandbox::new(), bare_orders());
    let run = sandbox.run(["run", &task("ORDER1002"), "--base-url", server.url(), "--dry-run"]);
    run.assert_code(0).assert_stdout_has("$.data.amount == 199");
    sandbox.run(["run", "ORDER1001 is paid. It sings.", "--base-url", server.url(), "--dry-run"]).assert_code(4);
    assert!(server.requests().is_empty());
}

#[test]
fn show_tells_the_task_the_tool_what_was_sent_and_what_went_wrong() {
    let (sandbox, server, llm) = (Sandbox::new(), bare_orders(), ScriptedModel::replies([whole_plan("ORDER1002")]));
    plan(&sandbox, server.url(), &llm, &task("ORDER1002"), &[]).assert_code(1);
    let shown = sandbox.run(["show"]);
    for part in
        [&task("ORDER1002"), "check_order_amount", "/api/orders/ORDER1002", "USER002", "$.data.amount == 199", "-20.0"]
    {
        shown.assert_stdout_has(part);
    }
}

#[test]
fn a_task_never_passes_on_a_response_that_only_looks_right() {
    let body = |from: &str, to: &str| Reply::json_text(200, good_order("ORDER1001").to_string().replace(from, to));
    let replies = [
        (body("\"code\":200", "\"code\":500"), 1),
        (body("ORDER1001", "ORDER1003"), 1),
        (body("199.0", "\"199\""), 1),
        (body("199.0", "199.000000000000001"), 1),
        (body("199.0", "5,\"amount\":199"), 3),
        (body("199.0", "NaN"), 3),
        (Reply::status(302).header("Location", "/api/orders/ORDER1001"), 3),
        (Reply::html(200, "<p>199 paid</p>"), 3),
        (Reply::status(200), 3),
    ];
    for (reply, code) in replies {
        let server = Server::replies([reply]);
        Sandbox::new().run(["run", &task("ORDER1001"), "--base-url", server.url()]).assert_code(code);
    }
}

#[test]
fn an_id_cannot_climb_out_of_its_path_segment() {
    for id in ["..", "../ORDER1001"] {
        let task = format!("Test order \"{id}\": the amount is 199 and the status is paid");
        let (sandbox, server, llm) = (Sandbox::new(), bare_orders(), ScriptedModel::start(move |_| whole_plan(id)));
        for run in
            [sandbox.run(["run", &task, "--base-url", server.url()]), plan(&sandbox, server.url(), &llm, &task, &[])]
        {
            assert!([3, 4].contains(&run.code), "{id}: {}", run.stdout);
        }
        assert!(server.lines().iter().all(|line| line == "GET /api/orders/..%2FORDER1001"), "{:?}", server.lines());
    }
}

#[test]
fn two_server_errors_and_then_a_good_answer_is_a_flaky_pass() {
    let server = Server::replies([Reply::status(500), Reply::status(500), Reply::json(200, good_order("ORDER1001"))]);
    let run = Sandbox::new().run(["run", &task("ORDER1001"), "--base-url", server.url(), "--format", "json"]);
    assert_eq!(run.assert_code(0).json()["cases"][0]["flaky"], true);
}

#[test]
fn the_models_explanation_is_marked_and_its_failure_changes_nothing() {
    let server = bare_orders();
    for (second, shown) in [(model::text("All is well, it passed."), true), (model::error(401, "no"), false)] {
        let llm = ScriptedModel::replies([whole_plan("ORDER1002"), second]);
        let args = ["run", &task("ORDER1002"), "--base-url", server.url(), "--format", "json"];
        let report = Sandbox::new().command(args).envs(llm.env()).run().assert_code(1).json();
        assert_eq!(report["cases"][0]["explanation"].is_string(), shown);
    }
}
