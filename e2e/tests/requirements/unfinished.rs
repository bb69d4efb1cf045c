//! A case is not lost over a clean-up that nobody asked for, and a suite that lacks one does not pass.

use e2e::{Output, Reply, Sandbox, ScriptedModel, Server, Shown, Value, json, model};

use crate::point;

const PROJECT: &str = "[operation.add_note]\nrequest = 'POST /notes'\njson = { text = 'hi' }\n";
const TASK: &str = "Jot down a note. It must come back as a draft.";

/// An API that cannot delete. The planner gives up on a task that says to clean up or to frame something.
fn generate(sandbox: &Sandbox, state: &'static str, requirements: &str, points: Vec<Value>) -> (Server, Output) {
    let server = Server::start(move |_| Reply::json(201, json!({"id": 1, "state": state})));
    sandbox.write("test-agent.toml", format!("{PROJECT}[env.test]\nbase_url = '{}'\nwrites = true\n", server.url()));
    sandbox.write("r.md", requirements);
    let llm = ScriptedModel::qualified(move |request| {
        let asked = request["messages"][1]["content"].as_str().unwrap_or_default();
        let add = ("add_note", json!({"json": {"text": "hi"}, "quote": "Jot down a note"}));
        let check = ("check", json!({"check": "$.state == \"draft\"", "quote": "must come back as a draft"}));
        let decline = ("decline", json!({"reason": "no operation does that"}));
        match Shown::of(request) {
            Some(shown) => model::text(shown.approval().to_string()),
            None if !asked.contains("<task>") => model::text(json!({"points": points, "notes": []}).to_string()),
            None if asked.contains("Frame") => model::tool_calls([decline]),
            None if asked.contains("Clean up") => model::tool_calls([add, check, decline]),
            None => model::tool_calls([add, check, ("finish", json!({}))]),
        }
    });
    let run = sandbox.command(["generate", "--requirements", "r.md", "--out", "out", "--run"]).envs(llm.env()).run();
    (server, run)
}

#[test]
fn a_clean_up_that_the_document_never_asked_for_costs_no_case() {
    for (state, code) in [("draft", 0), ("published", 1)] {
        let points = vec![point("1", "Draft", "is a draft", &format!("{TASK} Clean up."))];
        let (server, run) = generate(&Sandbox::new(), state, "1. A new note is a draft.\n", points);
        run.assert_code(code).assert_stdout_has("1 tested").assert_lacks("unfinished");
        assert_eq!(server.lines(), ["POST /notes"]);
    }
}

#[test]
fn a_suite_with_unfinished_cases_says_so_and_does_not_pass_until_they_are_dealt_with() {
    let sandbox = Sandbox::new();
    let requirements =
        "1. A new note is a draft.\n2. Clean up old drafts.\n3. Notes can be framed.\n4. Notes are short.\n";
    let points = vec![
        point("1", "Draft", "is a draft", TASK),
        point("2", "Swept", "Clean up", &format!("{TASK} Clean up.")),
        point("3", "Framed", "framed", "Frame a note. It must look nice."),
    ];
    let (_server, run) = generate(&sandbox, "draft", requirements, points);
    run.assert_code(4).assert_stdout_has("Unfinished cases: 3");
    sandbox.run(["test", "out"]).assert_code(4).assert_stdout_has("4 cases: 1 passed, 3 unfinished");

    for file in sandbox.files("out").iter().filter(|file| sandbox.read(file).contains("uncovered:")) {
        sandbox.write(file, "covers: ['1']\nskip: tested by hand\n");
    }
    sandbox.run(["test", "out"]).assert_code(0).assert_stdout_has("1 passed, 3 skipped");
}
