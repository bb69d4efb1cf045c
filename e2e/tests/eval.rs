//! `eval`, and the figures of the offline planner on the labelled tasks.

use std::path::Path;

use e2e::{ClosedPort, Mock, Output, Sandbox, ScriptedModel, Value, json, model, repo_dir, shared_dir};

const RIGHT: &str = r#"{"pair": 1, "verdict": "pass", "task": "ORDER1001 costs 199", "service": "shop"}
{"pair": 1, "verdict": "fail", "task": "ORDER1001 costs 5", "service": "shop"}
{"verdict": "not_pass", "task": "ORDER1001 sparkles", "service": "other"}
"#;

fn eval(sandbox: &Sandbox, mock: &Mock, flags: &[&str]) -> Output {
    sandbox.command(["eval", "tasks.jsonl", "--base-url", mock.url()]).args(flags).run()
}

fn with_tasks(tasks: &str) -> (Sandbox, Mock) {
    let sandbox = Sandbox::new();
    sandbox.write("tasks.jsonl", tasks);
    (sandbox, Mock::start())
}

fn offline_figures(file: &Path) -> Value {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    let run = sandbox.command(["eval", "--base-url", mock.url(), "--format", "json"]).args([file]).run();
    let summary = run.assert_code(0).json()["summary"].clone();
    assert_eq!(summary["false_fail"], 0, "{}", run.json());
    summary
}

#[test]
fn each_kind_of_mistake_is_counted_and_a_false_pass_fails_the_evaluation() {
    let wrong = r#"{"pair": "b", "verdict": "fail", "task": "ORDER1001 is paid"}
{"pair": "b", "verdict": "pass", "task": "ORDER1002 is paid"}
{"verdict": "pass", "task": "ORDER1001 glitters"}
{"verdict": "fail", "task": "NOT_FOUND is paid"}"#;
    let (sandbox, mock) = with_tasks(&format!("{RIGHT}\n{wrong}"));
    let run = eval(&sandbox, &mock, &["--report-json", "out/eval.json"]);
    run.assert_code(1).assert_stdout_has("FALSE PASS  tasks.jsonl:5  should be FAIL, was PASS");
    run.assert_stdout_has("3/7 (42.9%)").assert_stderr_has("[7/7] wrong (ERROR): NOT_FOUND is paid");
    let summary = &sandbox.read_json("out/eval.json")["summary"];
    let figures = ["right", "pairs", "pairs_right", "false_pass", "false_fail", "inconclusive", "other_wrong"];
    assert_eq!(json!(figures.map(|name| &summary[name])), json!([3, 2, 1, 1, 1, 1, 1]));
}

#[test]
fn tasks_are_picked_by_service_and_limit_and_repeated() {
    let (sandbox, mock) = with_tasks(RIGHT);
    let report =
        eval(&sandbox, &mock, &["--service", "shop", "--repeat", "2", "--format", "json"]).assert_code(0).json();
    let figures = ["trials", "tasks", "always_right", "pairs_right"].map(|name| &report["summary"][name]);
    assert_eq!(json!(figures), json!([4, 2, 2, 2]));
    let half = eval(&sandbox, &mock, &["--limit", "1", "--format", "json"]).json();
    assert_eq!((&half["summary"]["trials"], &half["summary"]["pairs"]), (&json!(1), &json!(0)));
    eval(&sandbox, &mock, &["--service", "shoop"]).assert_code(2).assert_stderr_has("choose among: other, shop");
}

#[test]
fn tasks_may_run_at_once_and_their_saved_cases_replay() {
    let (sandbox, mock) = with_tasks(RIGHT);
    eval(&sandbox, &mock, &["--jobs", "3", "--save", "cases"]).assert_code(0).assert_stdout_has("3/3");
    for (case, code) in [("cases/01.yaml", 0), ("cases/02.yaml", 1)] {
        sandbox.run(["test", case, "--base-url", mock.url()]).assert_code(code);
    }
}

#[test]
fn too_few_right_verdicts_fail_only_when_a_threshold_is_set() {
    let (sandbox, mock) = with_tasks(&format!(r#"{RIGHT}{{"verdict": "pass", "task": "ORDER1001 glitters"}}"#));
    eval(&sandbox, &mock, &[]).assert_code(0);
    eval(&sandbox, &mock, &["--min-right", "75"]).assert_code(0);
    eval(&sandbox, &mock, &["--min-right", "76%", "--lang", "zh"]).assert_code(1).assert_stdout_has("判定正确");
}

#[test]
fn tasks_that_went_wrong_are_kept_once_and_replayed() {
    let (sandbox, mock) = with_tasks(r#"{"verdict": "fail", "task": "ORDER1001 is paid"}"#);
    for _ in 0..2 {
        eval(&sandbox, &mock, &["--regressions"]).assert_code(1);
        assert_eq!(sandbox.read("regression_cases/tasks.jsonl").lines().count(), 1);
    }
    sandbox.write("tasks.jsonl", RIGHT);
    eval(&sandbox, &mock, &[]).assert_code(0);
    eval(&sandbox, &mock, &["--regressions"]).assert_code(1).assert_stdout_has("regression_cases/tasks.jsonl:1");
    sandbox.run(["eval", "regression_cases", "--base-url", mock.url()]).assert_code(1).assert_stdout_has("0/1");
}

#[test]
fn a_target_that_is_down_is_no_measurement() {
    let (sandbox, port) = (Sandbox::new(), ClosedPort::reserve());
    sandbox.write("tasks.jsonl", r#"{"verdict": "not_pass", "task": "ORDER1001 costs 5"}"#);
    let run = sandbox.run(["eval", "tasks.jsonl", "--base-url", port.url(), "--regressions"]);
    run.assert_code(3).assert_stdout_has("Not measured").assert_stdout_has("0/1");
    assert!(!sandbox.exists("regression_cases"));
}

#[test]
fn bad_lines_are_all_named_before_anything_runs() {
    let (sandbox, mock) =
        with_tasks("{\"tasks\": \"a\", \"verdict\": \"pass\"}\n\n{\"task\": \"a\", \"verdict\": \"ok\"}\nplain\n");
    let run = eval(&sandbox, &mock, &[]);
    run.assert_code(2).assert_stderr_has("tasks.jsonl:1: `task` is missing; is `tasks` meant");
    run.assert_stderr_has("tasks.jsonl:3: `ok` is not a verdict").assert_stderr_has("tasks.jsonl:4:");
    sandbox.write("tasks.jsonl", "\n");
    eval(&sandbox, &mock, &[]).assert_code(2).assert_stderr_has("has no labelled task");
}

#[test]
fn the_model_plans_every_round_afresh_and_explains_nothing() {
    let (sandbox, mock) = with_tasks(r#"{"verdict": "fail", "task": "ORDER1002's amount is valid"}"#);
    let calls = [("query_order_detail", json!({"order_id": "ORDER1002"})), ("check_order_amount", json!({}))];
    let llm = ScriptedModel::start(move |_| model::tool_calls(calls.clone()));
    let flags = ["--base-url", mock.url(), "--planner", "tool-calling", "--repeat", "2", "--format", "json"];
    let run = sandbox.command(["eval", "tasks.jsonl"]).args(flags).envs(llm.env()).run();
    let summary = &run.assert_code(0).json()["summary"];
    assert_eq!(json!(["right", "model_calls", "planning_calls"].map(|name| &summary[name])), json!([2, 2, 2]));
    assert_eq!(llm.requests().len(), 2);
}

#[test]
fn offline_gets_the_fresh_tasks_right_or_abstains() {
    let counts = |file: &str| {
        let summary = offline_figures(&repo_dir().join("e2e/tasks").join(file));
        (summary["right"].clone(), summary["inconclusive"].clone())
    };
    assert_eq!(counts("fresh.jsonl"), (json!(39), json!(1)));
    // One more expects a 404 in words that the reader leaves alone, so its call is an ERROR.
    assert_eq!(counts("fresh-2.jsonl"), (json!(28), json!(11)));
}

/// These tasks measure what a model adds, which they do only while the reader cannot read them.
#[test]
fn offline_settles_none_of_the_hard_tasks() {
    assert_eq!(offline_figures(&repo_dir().join("e2e/tasks/hard.jsonl"))["inconclusive"], 40);
}

#[test]
#[ignore = "needs ../shared"]
fn offline_gets_the_public_order_tasks_right() {
    let summary = offline_figures(&shared_dir().join("eval/orders.jsonl"));
    assert_eq!(summary["right"], summary["trials"]);
}
