//! What each tool gives.

use e2e::{ScriptedModel, Value, json, model};

use crate::support::{Client, Notes, OLD};

const READ: &str = "name: read\nsteps:\n  - request: GET /notes/7\n    expect:\n      - $.title == \"milk\"\n";

#[test]
fn the_instructions_tell_what_this_project_has_and_no_secret() {
    let notes = Notes::new();
    for (client, policy) in [(notes.reading(), "Writes are not allowed"), (notes.writing(), "Writes are allowed")] {
        let told = client.greeting["instructions"].as_str().unwrap().to_owned();
        for part in [policy, "Notes of a team", "alice (the default); bob", "new_note()", "${team} = blue", "logs: app"]
        {
            assert!(told.contains(part), "{part}\n{told}");
        }
        assert!(!told.contains("api_key") && !told.contains("setting"), "{told}");
        client.close();
    }
}

#[test]
fn operations_are_found_and_described_with_what_the_policy_says_of_them() {
    let notes = Notes::new();
    let client = notes.reading();
    let found = client.call("search_operations", json!({"query": "create note"}));
    assert_eq!(found["operations"][0], "[not permitted here] POST /notes - Create a note");
    let described = client.call("describe_operations", json!({"operations": ["POST /notes", "GET /a/b/note"]}));
    assert!(described["operations"][0].as_str().unwrap().contains("title* string"), "{described}");
    assert!(described["operations"][1].as_str().unwrap().contains("no operation"), "{described}");
}

#[test]
fn the_example_in_the_description_runs_as_written() {
    let notes = Notes::new();
    let client = notes.writing();
    let tools = client.ask("tools/list", json!({}));
    let tool = tools["result"]["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == "run_case").unwrap();
    let result = client.run(tool["description"].as_str().unwrap().split("\n\n").nth(1).unwrap());
    assert_eq!(result["cases"][0]["cleanups_done"], 1, "{result}");
    let calls: Vec<_> = notes.service.requests().iter().map(|one| format!("{} {}", one.method, one.path)).collect();
    assert_eq!(calls, ["POST /notes", "POST /login", "DELETE /notes/7", "GET /notes", "DELETE /notes/7"]);
    client.close();
}

#[test]
fn a_failure_has_its_check_and_diagnosis_and_show_run_has_the_rest() {
    let notes = Notes::new();
    let client = notes.reading();
    let result = client.run(&READ.replace("$.title == \"milk\"", "$.price == 2.25"));
    let case = &result["cases"][0];
    assert_eq!((&result["verdict"], &case["failures"][0]["line"]), (&json!("fail"), &json!(3)), "{result}");
    let check = &case["failures"][0]["failed_checks"][0];
    assert_eq!(
        (&check["check"], &check["expected"], &check["actual"]),
        (&json!("$.price == 2.25"), &json!(2.25), &json!(1.5))
    );
    assert!(case["diagnosis"]["summary"].is_string() && result.to_string().len() < 1500, "{result}");

    let passed = client.run(READ);
    assert_eq!(client.call("show_run", json!({"run": passed["run"]}))["steps"][0]["response"]["title"], "milk");
    let step = &client.call("show_run", json!({"run": result["run"], "step": 1}))["steps"][0];
    assert_eq!(step["request_headers"]["authorization"], "Bearer ***");
    client.assert_refused("show_run", json!({"step": 2}), "has 1 steps");
    let path = format!(".test-agent/runs/{}", result["run"].as_str().unwrap());
    client.assert_refused("show_run", json!({"run": path}), "no such run");
    client.close();
    assert!(notes.sandbox.files(".test-agent/mcp").is_empty());
}

#[test]
fn a_case_that_checks_nothing_is_inconclusive_and_shows_its_response() {
    let notes = Notes::new();
    let client = notes.writing();
    let result = client.run("steps:\n  - request: GET /notes/7\n");
    assert_eq!((&result["verdict"], &result["cases"][0]["response"]["id"]), (&json!("inconclusive"), &json!(7)));
    assert_eq!(client.run("steps:\n  - use: new_note\n")["verdict"], "inconclusive");
    let always = ["http_status exists", "http_status < 600", "http_status in [2xx, 3xx, 4xx, 5xx]", "duration >= 0ms"];
    for idle in always.into_iter().chain(["$.id == $.id", "${team} == \"blue\"", "$.a exists or $.a missing"]) {
        client.assert_refused("run_case", json!({"case": READ.replace("$.title == \"milk\"", idle)}), "tests nothing");
    }
}

#[test]
fn results_are_bounded_and_a_long_response_comes_in_parts() {
    let notes = Notes::new();
    let client = notes.reading();
    let rows = Value::from_iter((0..60).map(|n| json!({"n": n})));
    let result = client
        .run(&format!("data: {rows}\nsteps:\n  - request: GET /large\n    expect:\n      - $.items == [${{n}}]\n"));
    assert!(result.to_string().len() < 15_000 && result["cases_left_out"].is_number(), "{result}");
    assert_eq!(result["counts"]["fail"], 60);
    let (mut body, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let shown = client.call("show_run", json!({"case": 2, "step": 1, "offset": offset}));
        assert!(shown.to_string().len() < 20_000);
        body.push_str(shown["steps"][0]["response"].as_str().unwrap());
        offset = shown["steps"][0]["next_offset"].clone();
    }
    assert_eq!(serde_json::from_str::<Value>(&body).unwrap()["last"], "the end");
}

#[test]
fn a_saved_case_awaits_review_and_replaces_nothing_unasked() {
    let notes = Notes::new();
    let client = notes.reading();
    assert_eq!(client.call("save_case", json!({"path": "notes/read", "case": READ}))["path"], "cases/notes/read.yaml");
    assert_eq!(notes.sandbox.run(["test", "--format", "json"]).assert_code(0).json()["summary"]["unverified"], 1);

    let (saved, other) = (notes.sandbox.read("cases/notes/read.yaml"), READ.replace("milk", "tea"));
    client.assert_refused("save_case", json!({"path": "cases/notes/read.yaml", "case": other}), "`replace: true`");
    assert_eq!(notes.sandbox.read("cases/notes/read.yaml"), saved);
    assert_eq!(
        client.call("save_case", json!({"path": "notes/read", "case": other, "replace": true}))["replaced"],
        true
    );
    client.call("save_case", json!({"path": "good.yml", "case": READ}));
    let suite = client.call("run_suite", json!({}));
    assert_eq!((&suite["verdict"], &suite["counts"]["pass"]), (&json!("fail"), &json!(1)), "{suite}");
    assert_eq!(suite["cases"].as_array().unwrap().len(), 1);
    assert_eq!(client.call("run_suite", json!({"paths": ["cases/good.yml"]}))["verdict"], "pass");
}

#[test]
fn saving_keeps_the_cases_of_a_project_that_has_no_folder_for_them_in_its_suite() {
    let notes = Notes::new();
    notes.sandbox.write("old.yaml", READ);
    let client = notes.reading();
    client.call("save_case", json!({"path": "new", "case": READ}));
    assert_eq!(notes.sandbox.run(["test", "--format", "json"]).json()["summary"]["cases"], 2);
    client.assert_refused("save_case", json!({"path": "flows/note", "case": READ, "replace": true}), "never replaced");
}

#[test]
fn a_task_says_who_read_it() {
    let notes = Notes::new();
    let task = json!({"task": "GET /notes/7 should answer 404"});
    let result = notes.reading().call("run_task", task.clone());
    assert_eq!((&result["verdict"], &result["planner"]), (&json!("fail"), &json!("offline")), "{result}");
    assert!(result["note"].as_str().unwrap().starts_with("No model is configured"));

    let llm = ScriptedModel::replies([model::error(400, "closed")]);
    let result = Client::start(notes.sandbox.command(["mcp"]).envs(llm.env()), OLD).call("run_task", task);
    assert!(result["note"].as_str().unwrap().contains("own model") && !llm.requests().is_empty(), "{result}");
}
