//! Recordings of SmolLM2-1.7B-Instruct, replayed against the mock.

use e2e::{Mock, Recording, Sandbox, Value, repo_dir};

/// The evaluation's report, once each case that it saved has replayed, with no model, to the same verdict.
fn replay(recording: &str, tasks: &str, flags: &[&str]) -> Value {
    let (sandbox, mock, llm) = (Sandbox::new(), Mock::start(), Recording::serve(recording));
    let args = ["eval", "--base-url", mock.url(), "--save", "saved", "--format", "json"];
    let run = sandbox.command(args).args([repo_dir().join(tasks)]).args(flags).envs(llm.env()).run();
    llm.assert_all_matched();
    let report = run.assert_code(0).json();
    let live: Vec<&Value> = report["trials"].as_array().unwrap().iter().map(|trial| &trial["verdict"]).collect();
    let replayed = sandbox.run(["test", "saved", "--base-url", mock.url(), "--format", "json"]).json();
    let saved: Vec<&Value> = replayed["cases"].as_array().unwrap().iter().map(|case| &case["verdict"]).collect();
    assert_eq!(saved, live);
    report
}

#[test]
fn guided_gets_a_quarter_of_the_hard_tasks_right_and_no_verdict_wrong() {
    let flags = ["--planner", "guided", "--min-right", "25"];
    let report = replay("e2e/recordings/smollm2-guided.jsonl", "e2e/tasks/hard.jsonl", &flags);
    assert_eq!([&report["summary"]["false_pass"], &report["summary"]["false_fail"]], [0, 0]);
}

#[test]
fn its_bad_tool_calls_are_refused_and_end_in_no_false_verdict() {
    let flags = ["--planner", "tool-calling", "--max-rounds", "4"];
    let report = replay("e2e/recordings/smollm2-tool-calling.jsonl", "e2e/recordings/smollm2-tasks.jsonl", &flags);
    assert_eq!([&report["summary"]["false_pass"], &report["summary"]["false_fail"]], [0, 0]);
    assert!(report["summary"]["refused_tool_calls"].as_u64().unwrap() > 0);
}
