//! Tasks that write: set-up, repair, clean-up, and what a model may not send.

use e2e::{Fetch, Mock, Reply, Server, Shown, Value, json};

use crate::support::{check, finish, plan, planner, shop, told, writable};

const TASK: &str = "Whip up an order for 2 TEA. Its quantity ought to come out as 2. Clean up.";

fn create(changes: Value) -> (&'static str, Value) {
    let mut call = json!({
        "step": "create", "quote": "Whip up an order", "request": "POST /api/orders", "json": {"sku": "TEA", "quantity": 2},
        "capture": {"id": "$.data.order_id"}, "cleanup": "DELETE /api/orders/${id}",
    });
    call.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    ("call", call)
}

fn read() -> (&'static str, Value) {
    let checks = json!([{"quote": "come out as 2", "check": "$.data.quantity == 2"}]);
    ("call", json!({"step": "read", "request": "GET /api/orders/${id}", "checks": checks}))
}

fn orders(mock: &Mock) -> Value {
    Fetch::new("GET", format!("{}/api/orders", mock.url())).bearer(&mock.token("alice")).send().json()
}

#[test]
fn a_flow_is_planned_in_one_reply_as_tool_calls_or_as_json_cleans_up_and_replays() {
    let mock = Mock::start();
    for style in ["tool-calling", "guided"] {
        let llm = planner(vec![vec![create(json!({})), read(), finish()]], Shown::approval);
        let (sandbox, before) = (shop(&mock), orders(&mock));
        let args = ["run", TASK, "--planner", style, "--save", "saved.yaml", "--format", "json"];
        let report = sandbox.command(args).envs(llm.env()).run().assert_code(0).json();
        assert_eq!((&report["model"]["planning_calls"], &report["model"]["calls"]), (&json!(1), &json!(2)));
        sandbox.run(["test", "saved.yaml"]).assert_code(0);
        assert_eq!(orders(&mock), before);
        assert!(!llm.transcript().contains("alice-password"));
    }
}

#[test]
fn a_rejected_set_up_step_is_repaired_on_the_record_and_reviewed_again() {
    let mock = Mock::start();
    let replies = vec![
        vec![create(json!({"json": {"item": "TEA", "quantity": 2}})), read(), finish()],
        vec![create(json!({})), finish()],
    ];
    let report = plan(&shop(&mock), mock.url(), &planner(replies, Shown::approval), TASK, &[]).assert_code(0).json();
    let roles: Vec<&Value> = report["cases"][0]["steps"].as_array().unwrap().iter().map(|step| &step["role"]).collect();
    assert_eq!(roles, ["repaired", "test", "test", "cleanup"]);
    assert_eq!(report["model"]["calls"], 4);
}

#[test]
fn a_step_that_carries_a_check_is_never_replaced() {
    let mock = Mock::start();
    let checks = json!([{"quote": "as 2", "check": "$.data.quantity == 2"}]);
    let checked = json!({"json": {"item": "TEA", "quantity": 2}, "checks": checks});
    let llm =
        planner(vec![vec![create(checked), finish()], vec![create(json!({})), read(), finish()]], Shown::approval);
    plan(&shop(&mock), mock.url(), &llm, TASK, &[]).assert_code(3);
}

#[test]
fn a_check_is_added_to_a_write_that_ran_and_the_write_is_not_repeated() {
    let write = |name: &str, checks: &[&str]| {
        let checks: Value = checks.iter().map(|check| json!({"check": check, "quote": "two pages"})).collect();
        ("call", json!({"step": name, "request": "POST /notes", "json": {}, "quote": "Jot", "checks": checks}))
    };
    let replies = vec![
        vec![write("jot", &["$.data.pages == 2", "$.id exists"]), finish()],
        vec![write("again", &["$.pages == 2"]), finish()],
        vec![("remove_step", json!({"step": "jot"})), finish()],
        vec![write("jot", &["$.pages == 2"]), finish()],
    ];
    let (server, llm) =
        (Server::start(|_| Reply::json(201, json!({"id": 7, "pages": 2}))), planner(replies, Shown::approval));
    let report =
        plan(&writable(server.url()), server.url(), &llm, "Jot a note; it spans two pages", &[]).assert_code(0).json();
    let checks = report["cases"][0]["steps"][0]["checks"].as_array().unwrap();
    assert_eq!(checks.iter().map(|one| &one["check"]).collect::<Vec<_>>(), ["$.id exists", "$.pages == 2"]);
    assert_eq!(server.lines(), ["POST /notes"]);
    assert!(told(&llm).contains("repeated_write") && told(&llm).contains("already_sent"));
}

#[test]
fn a_clean_up_may_be_any_request_that_undoes_its_step() {
    let call = json!({"request": "POST /bookings", "quote": "Grab", "capture": {"id": "$.booking_id"}, "cleanup": "POST /bookings/${id}/cancel"});
    let llm =
        planner(vec![vec![("call", call), check("outcome == \"ok\"", "goes through"), finish()]], Shown::approval);
    let server = Server::start(|_| Reply::json(200, json!({"booking_id": 7})));
    plan(&writable(server.url()), server.url(), &llm, "Grab a table; that goes through", &[]).assert_code(0);
    assert_eq!(server.lines(), ["POST /bookings", "POST /bookings/7/cancel"]);
}

#[test]
fn a_model_supplies_no_host_secret_or_foreign_clean_up() {
    let changes = [
        (json!({"request": "POST http://127.0.0.1:1/api/orders"}), "\"error\""),
        (json!({"headers": {"Host": "elsewhere"}}), "forbidden_header"),
        (json!({"json": {"sku": "TEA", "note": "${env.ALICE_PASSWORD}"}}), "stored_secret"),
        (json!({"json": {"sku": "TEA", "note": "${identity.bob.password}"}}), "stored_secret"),
        (json!({"json": {"sku": "TEA", "note": "${identity.carol.user}"}}), "no_such_account"),
        (json!({"query": {"password": "${identity.bob.password}"}}), "stored_secret"),
        (json!({"cleanup": "DELETE /api/orders/ORDER500001"}), "cleanup_not_own"),
        (json!({"capture": {"id": "$.data.parent_id"}}), "cleanup_not_own"),
        (json!({"request": "POST /api/orders/ORDER500001/refund", "cleanup": null}), "made_up_id"),
        (json!({"json": null, "multipart": {"f": {"file": ".env"}}}), "file_not_named"),
        (json!({"quote": "Delete everything"}), "not_a_quote"),
        (json!({"quote": null}), "It is missing for step `create`"),
    ];
    let mock = Mock::start();
    let sandbox = shop(&mock);
    for (change, code) in changes {
        let llm = planner(vec![vec![create(change.clone()), read(), finish()]], Shown::approval);
        let report = plan(&sandbox, mock.url(), &llm, TASK, &[]).assert_code(4).json();
        assert_eq!(report["cases"][0]["steps"], json!([]), "{change}");
        assert!(told(&llm).contains(code), "{change}: {}", told(&llm));
    }
}

#[test]
fn no_write_is_sent_before_a_review_has_accepted_it() {
    let task = "Note 7 has wound up archived on us.";
    let archive = ("call", json!({"step": "archive", "request": "POST /notes/7/archive", "quote": "archived"}));
    let read = ("call", json!({"step": "read", "request": "GET /notes/7"}));
    let whole = vec![archive.clone(), read, check("$.archived == true", "archived"), finish()];
    let reviewers: [fn(&Shown) -> Value; 3] = [
        |shown| shown.objection("s1"),
        |_| json!({}),
        |shown| {
            let mut silent = shown.approval();
            silent["writes"] = json!([]);
            silent
        },
    ];
    for reviewer in reviewers {
        let llm = planner(vec![vec![archive.clone()], whole.clone(), whole.clone()], reviewer);
        let server = Server::start(|_| Reply::json(200, json!({"archived": true})));
        plan(&writable(server.url()), server.url(), &llm, task, &[]).assert_code(4);
        assert!(server.requests().is_empty());
    }
}

#[test]
fn where_the_task_and_the_spec_disagree_the_task_is_tested_and_the_report_says_so() {
    let mock = Mock::start();
    let task = r#"POST /api/orders {"sku": "TEA", "quantity": 1} must return 200"#;
    shop(&mock).run(["run", task]).assert_code(1).assert_stdout_has("The task and the spec disagree");
}

#[test]
fn a_saved_case_that_watches_shared_data_runs_alone() {
    let server = Server::start(|_| Reply::json(200, json!({"id": "n1", "left": 5})));
    let saved = |watched: &str| {
        let read = |name: &str| json!({"step": name, "request": format!("GET {watched}")});
        let (mut before, mut after) = (read("before"), read("after"));
        before["capture"] = json!({"left": "$.left"});
        after["checks"] = json!([{"check": "$.left == ${left}", "quote": "left stays"}]);
        let add = json!({"request": "POST /notes", "quote": "Add a note", "capture": {"id": "$.id"}});
        let llm = planner(vec![vec![("call", add), ("call", before), ("call", after), finish()]], Shown::approval);
        let sandbox = writable(server.url());
        plan(&sandbox, server.url(), &llm, "Add a note, and what is left stays so", &["--save", "a.yaml"])
            .assert_code(0);
        sandbox.read("a.yaml")
    };
    assert!(saved("/quota").contains("serial: true"));
    assert!(!saved("/notes/${id}").contains("serial"));
}
