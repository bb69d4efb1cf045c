//! A planner that uses the project's flows.

use e2e::{Reply, Sandbox, Server, Shown, Value, json};

use crate::support::{finish, plan, planner, told, writable};

const TASK: &str = "Rustle up a thing, and see it off. It ought to come out as gone.";
const FLOWS: &str = r#"flow: new_thing
description: A thing of our own
vars: {colour: red}
steps:
  - request: POST /things
    json: {colour: "${colour}", password: letmein}
    http_status: 200
    capture: {id: $.id, owner: $.owner.id}
    cleanup: DELETE /things/${id}
---
flow: any_thing
steps:
  - {request: GET /things, capture: {id: $.id}}
---
flow: maybe_new
steps:
  - use: any_thing
  - {use: new_thing, when: id == 0}
---
flow: scrap
steps:
  - request: DELETE /shelves/123/things/${which}
"#;

fn things() -> (Server, Sandbox) {
    let server = Server::start(|_| Reply::json(200, json!({"id": 7, "owner": {"id": 8}, "state": "gone"})));
    let sandbox = writable(server.url());
    sandbox.write("flows/things.yaml", FLOWS);
    (server, sandbox)
}

fn using(flow: &str, with: Value) -> (&'static str, Value) {
    ("call", json!({"step": flow, "use": flow, "with": with, "quote": "Rustle up a thing"}))
}

fn checked(request: &str) -> (&'static str, Value) {
    let checks = json!([{"quote": "come out as gone", "check": "$.state == \"gone\""}]);
    ("call", json!({"step": "end", "request": request, "quote": "see it off", "checks": checks}))
}

#[test]
fn a_flow_is_offered_reviewed_run_and_saved_as_use() {
    let (server, sandbox) = things();
    let mut first = using("new_thing", json!({"colour": "blue"}));
    first.1["capture"] = json!({"mine": "$.id"});
    let llm = planner(vec![vec![first, checked("POST /things/${mine}/cancel"), finish()]], |shown| {
        assert_eq!(shown.writes, ["s1", "s2"]);
        shown.approval()
    });
    plan(&sandbox, server.url(), &llm, TASK, &["--dry-run"]).assert_stdout_has("new_thing");
    assert!(server.requests().is_empty());
    plan(&sandbox, server.url(), &llm, TASK, &["--save", "cases/saved.yaml"]).assert_code(0);
    let sent = ["POST /things", "POST /things/7/cancel", "DELETE /things/7"];
    assert_eq!(server.lines(), sent);

    let texts = |at: usize| -> String {
        llm.task_requests().iter().filter_map(|request| request["messages"][at]["content"].as_str()).collect()
    };
    assert!(texts(0).contains(r#"- new_thing(colour="red") WRITE: A thing of our own Captures: [id, owner]"#));
    assert!(texts(1).contains(r#"(writes) {"request":"POST /things","json":{"colour":"blue""#), "{}", texts(1));
    assert!(!llm.transcript().contains("letmein"));

    assert!(sandbox.read("cases/saved.yaml").contains("use: new_thing"));
    sandbox.run(["test"]).assert_code(0);
    assert_eq!(server.lines()[3..], sent);
}

#[test]
fn nothing_of_a_flow_is_sent_unless_the_reviewer_accepts_it() {
    let (server, sandbox) = things();
    let replies = vec![vec![using("new_thing", json!({})), checked("GET /things/${id}"), finish()]];
    sandbox.write("flows/loop.yaml", "flow: again\nsteps: [use: again]");
    let run = plan(&sandbox, server.url(), &planner(replies, |shown| shown.objection("s1")), TASK, &[]);
    run.assert_code(4).assert_stdout_has("not offered to the planner: the flow `again` uses itself");
    assert!(server.requests().is_empty());
}

#[test]
fn only_what_a_flow_created_counts_as_the_runs_own() {
    let (foreign, none) = ("this run did not create", || json!({}));
    for (calls, reason) in [
        (vec![using("any_thing", none()), checked("DELETE /things/${id}")], foreign),
        (vec![using("new_thing", none()), checked("DELETE /owners/${owner}")], foreign),
        (vec![using("new_thing", none()), using("any_thing", none()), checked("DELETE /things/${id}")], foreign),
        (vec![using("maybe_new", none()), checked("DELETE /things/${id}")], foreign),
        (vec![using("any_thing", none()), using("scrap", json!({"which": "${id}"}))], foreign),
        (vec![using("scrap", json!({"which": 4567}))], "`4567` comes from nowhere"),
        (vec![using("scrap", none())], "needs the input `which`"),
        (vec![using("new_thing", json!({"colour": "${env.HOME}"}))], "environment is never available"),
        (vec![using("new_thin", none())], "did you mean `new_thing`"),
    ] {
        let (server, sandbox) = things();
        let llm = planner(vec![[calls, vec![finish()]].concat()], Shown::approval);
        plan(&sandbox, server.url(), &llm, TASK, &[]).assert_code(4);
        assert!(told(&llm).contains(reason), "{reason}: {}", told(&llm));
        assert!(server.requests().is_empty());
    }

    let (server, sandbox) = things();
    let calls = vec![
        using("new_thing", none()),
        using("scrap", json!({"which": "${id}"})),
        checked("GET /things/${id}"),
        finish(),
    ];
    plan(&sandbox, server.url(), &planner(vec![calls], Shown::approval), TASK, &[]).assert_code(0);
    assert_eq!(server.lines()[1], "DELETE /shelves/123/things/7");
}
