//! Both lifecycles, progress, and the ways in which a call is cut short.

use e2e::{Value, json, wait_until};

use crate::support::{Client, ENDLESS, NEW, Notes, OLD, messages};

const CLEAN_UP: &str = "DELETE /notes/7";

fn start_endless(notes: &Notes, client: &Client) -> u64 {
    let call = json!({"name": "run_case", "arguments": {"case": ENDLESS}, "_meta": {"progressToken": "mine"}});
    let id = client.send("tools/call", call);
    notes.wait_for("GET /job");
    id
}

#[test]
fn old_and_new_clients_list_the_tools_and_get_results_that_fit_their_schemas() {
    for version in [OLD, NEW] {
        let notes = Notes::new();
        let client = Client::start(notes.sandbox.command(["mcp", "-vv"]), version);
        assert!(client.greeting["capabilities"]["tools"].is_object(), "{}", client.greeting);
        assert!(client.greeting.to_string().contains(version));
        let listed = client.ask("tools/list", json!({}))["result"].clone();
        assert_eq!(listed["resultType"] == "complete", version == NEW);

        let case = "steps:\n  - request: GET /notes/7\n    http_status: 200\n";
        let calls = [
            ("search_operations", json!({"query": "note"})),
            ("describe_operations", json!({"operations": ["createNote"]})),
            ("run_case", json!({"case": case})),
            ("run_task", json!({"task": "GET /notes/7 should answer 200"})),
            ("save_case", json!({"path": "a", "case": case})),
            ("run_suite", json!({})),
            ("show_run", json!({})),
        ];
        assert_eq!(listed["tools"].as_array().unwrap().len(), calls.len());
        for (name, arguments) in calls {
            let tool = listed["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap();
            assert!(tool["description"].as_str().unwrap().chars().count() < 2048, "{name}");
            assert!(jsonschema::is_valid(&tool["inputSchema"], &arguments), "{name}");
            let result = client.call(name, arguments);
            assert!(
                result.get("refused").is_none() && jsonschema::is_valid(&tool["outputSchema"], &result),
                "{result}"
            );
            assert!(result.get("verdict").is_none_or(|verdict| verdict == "pass"), "{result}");
        }
        client.close().assert_code(0);
    }
}

#[test]
fn bad_messages_and_arguments_are_answered_and_the_server_goes_on() {
    let notes = Notes::new();
    let client = notes.reading();
    client.server.send("not json\n");
    assert_eq!(client.ask("tools/call", json!({"name": "rm", "arguments": {}}))["error"]["code"], -32602);
    client.assert_refused("run_case", json!({}), "`case`");
    client.assert_refused("run_case", json!({"case": {"steps": [0.5]}}), "must be a string");
    client.assert_refused("run_case", json!({"case": ENDLESS, "allow_writes": true}), "no argument `allow_writes`");
    client.assert_refused("run_case", json!({"case": "steps:\n  - reqest: GET /a\n"}), "line 2");
    client.assert_refused("run_case", json!({"case": "#".repeat(300_000)}), "256 KiB");
    client.assert_refused("search_operations", json!({"limit": 1.5}), "whole number");
    assert_eq!(client.call("search_operations", json!({"limit": 1.0}))["operations"].as_array().unwrap().len(), 1);
    assert_eq!(client.call("search_operations", json!({"query": "note", "limit": 1e30}))["in_spec"], 2);
    client.notify("notifications/progress", json!({"progressToken": 1, "progress": 0.25, "total": 1.5}));
    assert_eq!(client.ask("ping", json!({}))["result"], json!({}));
    client.close().assert_code(0);
    assert!(notes.service.lines().is_empty());
}

#[test]
fn progress_rises_other_calls_go_on_and_a_cancelled_call_cleans_up_and_says_no_more() {
    for version in [OLD, NEW] {
        let notes = Notes::new();
        let client = Client::start(notes.sandbox.command(["mcp", "--allow-writes"]), version);
        let id = start_endless(&notes, &client);
        let progress = || -> Vec<Value> {
            let all = client.messages().into_iter().filter(|message| message["method"] == "notifications/progress");
            all.map(|message| message["params"].clone()).collect()
        };
        wait_until("progress is reported twice", || progress().len() >= 2);
        assert_eq!(client.run("steps:\n  - request: GET /notes/7\n    http_status: 200\n")["verdict"], "pass");
        assert!(progress().iter().all(|one| one["progressToken"] == "mine" && one["message"].is_string()));
        assert!(progress().is_sorted_by(|a, b| a["progress"].as_f64().unwrap() < b["progress"].as_f64().unwrap()));

        client.notify("notifications/cancelled", json!({"requestId": id}));
        notes.wait_for(CLEAN_UP);
        let output = client.close();
        assert!(messages(&output.assert_code(0).stdout).iter().all(|message| message["id"] != id));
    }
}

#[test]
fn a_closed_input_ends_the_server_after_the_clean_up() {
    let notes = Notes::new();
    let client = notes.writing();
    start_endless(&notes, &client);
    client.close().assert_code(0).assert_stdout_has("\"interrupted\":true");
    assert_eq!(notes.service.lines().last().unwrap(), CLEAN_UP);
    notes.sandbox.run(["mcp"]).assert_code(0);
}

#[cfg(unix)]
#[test]
fn sigterm_ends_the_server_after_the_clean_up_though_its_input_is_open() {
    use rustix::process::{Pid, Signal, kill_process};
    let notes = Notes::new();
    let mut client = notes.writing();
    start_endless(&notes, &client);
    kill_process(Pid::from_raw(client.server.id().try_into().unwrap()).unwrap(), Signal::TERM).unwrap();
    wait_until("the server has ended", || client.server.has_ended());
    assert_eq!(notes.service.lines().last().unwrap(), CLEAN_UP);
    client.close().assert_code(130);
}

#[test]
fn resume_cleans_up_after_a_server_that_was_killed() {
    let notes = Notes::new();
    let client = notes.writing();
    start_endless(&notes, &client);
    client.server.kill();
    let sent = notes.sandbox.files(".test-agent/mcp");
    notes.sandbox.write(&sent[0], ENDLESS.replace("10m", "50ms"));
    notes.sandbox.run(["resume"]).assert_code(1);
    let writes: Vec<_> = notes.service.lines().into_iter().filter(|line| !line.starts_with("GET")).collect();
    assert_eq!(writes, ["POST /notes", CLEAN_UP]);
}
