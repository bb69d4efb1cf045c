//! `scripts/record-model` and the harness agree on what a recording is.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Child, Command, Stdio};

use e2e::{Fetch, Fetched, Recording, Sandbox, ScriptedModel, Services, json, model, repo_dir};
use rustix::process::{Pid, Signal, kill_process};

struct Recorder {
    child: Child,
    base_url: String,
}

impl Recorder {
    fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut command = Command::new(Services::load().python);
        command.arg(repo_dir().join("scripts/record-model")).arg(sandbox.path("talk.jsonl")).args(args);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        Self { child, base_url: line.trim_end().trim_start_matches("export LLM_BASE_URL=").to_owned() }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
        self.child.wait().unwrap();
    }
}

fn ask(base_url: &str, system: &str, user: &str) -> Fetched {
    let request = json!({
        "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
        "tools": [{"type": "function", "function": {"name": "look_up"}}],
    });
    Fetch::new("POST", format!("{base_url}/chat/completions")).bearer("sk-planted").json(&request).send()
}

#[test]
#[ignore = "needs scripts/test-services"]
fn a_conversation_is_recorded_once_pruned_and_replayed() {
    let sandbox = Sandbox::new();
    let upstream = ScriptedModel::replies([model::error(429, "busy"), model::text("一"), model::text("two")]);
    let recorder = Recorder::start(&sandbox, &[upstream.base_url(), "--label", "scripted"]);
    assert_eq!(ask(&recorder.base_url, "", "第一").status, 429);
    let first = ask(&recorder.base_url, "", "第一").json();
    assert_eq!(first["choices"][0]["message"]["content"], "一");
    assert_eq!(ask(&recorder.base_url, "", "second").status, 200);
    assert_eq!(ask(&recorder.base_url, "reworded", "第一").json(), first);
    drop(recorder);
    assert_eq!(upstream.requests().len(), 3);
    assert_eq!(upstream.server().requests()[0].header("authorization"), Some("Bearer sk-planted"));
    assert!(!sandbox.read("talk.jsonl").contains("sk-planted"));

    let pruner = Recorder::start(&sandbox, &["-", "--prune"]);
    assert_eq!(ask(&pruner.base_url, "", "第一").json(), first);
    assert_eq!(ask(&pruner.base_url, "", "third").status, 400);
    drop(pruner);

    let recording = Recording::serve(sandbox.path("talk.jsonl"));
    assert_eq!(ask(recording.base_url(), "reworded again", "第一").json(), first);
    recording.assert_all_matched();
    assert_eq!(ask(recording.base_url(), "", "second").status, 400);
}

#[test]
fn a_request_that_was_not_recorded_is_shown_beside_the_nearest() {
    let sandbox = Sandbox::new();
    let line = |text| json!({"tools": ["look_up"], "messages": [{"role": "user", "content": text}], "reply": {}});
    let file = format!("{}\n{}\n{}\n", json!({"format": 1}), line("the amount is 199"), line("something else"));
    let recording = Recording::serve(sandbox.write("talk.jsonl", file));
    assert_eq!(ask(recording.base_url(), "", "the amount is 200").status, 400);
    let panic = catch_unwind(AssertUnwindSafe(|| recording.assert_all_matched())).unwrap_err();
    let message = panic.downcast_ref::<String>().unwrap();
    for part in ["message 1", "the amount is 200", "the amount is 199", "scripts/record-model"] {
        assert!(message.contains(part), "{message}");
    }
}
