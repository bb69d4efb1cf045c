//! Tasks that write: set-up, repair, clean-up, and what a model may not send.

use e2e::{Fetch, Mock, Value, json};

use crate::support::{plan, planner, shop};

const TASK: &str = "Create an order for 2 TEA. Its quantity ought to come out as 2. Clean up.";

fn create(changes: Value) -> (&'static str, Value) {
    let mut call = json!({
        "step": "create", "clauses": [1, 3], "request": "POST /api/orders", "json": {"sku": "TEA", "quantity": 2},
        "capture": {"id": "$.data.order_id"}, "cleanup": "DELETE /api/orders/${id}",
    });
    call.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    ("call", call)
}

fn read() -> (&'static str, Value) {
    (
        "call",
        json!({"step": "read", "request": "GET /api/orders/${id}", "checks": [{"clause": 2, "check": "$.data.quantity == 2"}]}),
    )
}

fn has_two(_: &str, responses: &Value) -> bool {
    responses["read"]["body"]["data"]["quantity"] == 2
}

fn orders(mock: &Mock) -> Value {
    Fetch::new("GET", format!("{}/api/orders", mock.url())).bearer(&mock.token("alice")).send().json()
}

#[test]
fn a_flow_is_planned_in_one_reply_cleans_up_and_replays() {
    let mock = Mock::start();
    let (sandbox, before, llm) = (shop(&mock), orders(&mock), planner(vec![vec![create(json!({})), read()]], has_two));
    let report = plan(&sandbox, mock.url(), &llm, TASK, &["--save", "saved.yaml"]).assert_code(0).json();
    assert_eq!((&report["model"]["planning_calls"], &report["model"]["calls"]), (&json!(1), &json!(2)));
    sandbox.run(["test", "saved.yaml"]).assert_code(0);
    assert_eq!(orders(&mock), before);
    assert!(!llm.transcript().contains("alice-password"));
}

#[test]
fn a_rejected_set_up_step_is_repaired_on_the_record_and_the_plan_goes_on() {
    let mock = Mock::start();
    let replies = vec![
        vec![create(json!({"json": {"item": "TEA", "quantity": 2}})), read()],
        vec![create(json!({"replaces": "create"}))],
    ];
    let report = plan(&shop(&mock), mock.url(), &planner(replies, has_two), TASK, &[]).assert_code(0).json();
    let roles: Vec<&Value> = report["cases"][0]["steps"].as_array().unwrap().iter().map(|step| &step["role"]).collect();
    assert_eq!(roles, ["repaired", "test", "test", "cleanup"]);
}

#[test]
fn a_step_that_carries_a_check_is_never_replaced() {
    let mock = Mock::start();
    let checked =
        json!({"json": {"item": "TEA", "quantity": 2}, "checks": [{"clause": 2, "check": "$.data.quantity == 2"}]});
    let replies = vec![vec![create(checked)], vec![create(json!({"replaces": "create"})), read()]];
    let llm = planner(replies, |_, responses| responses["create"]["body"]["data"]["quantity"] == 2);
    plan(&shop(&mock), mock.url(), &llm, TASK, &[]).assert_code(3);
}

#[test]
fn a_model_supplies_no_host_secret_or_foreign_clean_up() {
    let changes = [
        (json!({"request": "POST http://127.0.0.1:1/api/orders"}), "\"ok\":false"),
        (json!({"headers": {"Host": "elsewhere"}}), "forbidden_header"),
        (json!({"json": {"sku": "TEA", "note": "${env.ALICE_PASSWORD}"}}), "stored_secret"),
        (json!({"json": {"sku": "TEA", "note": "${identity.bob.password}"}}), "stored_secret"),
        (json!({"json": {"sku": "TEA", "note": "${identity.carol.user}"}}), "no_such_account"),
        (json!({"query": {"password": "${identity.bob.password}"}}), "stored_secret"),
        (json!({"cleanup": "DELETE /api/orders/ORDER500001"}), "cleanup_not_own"),
        (json!({"capture": {"id": "$.data.parent.order_id"}}), "cleanup_not_own"),
        (json!({"request": "POST /api/orders/ORDER500001/refund", "cleanup": null}), "made_up_id"),
        (json!({"json": null, "multipart": {"f": {"file": ".env"}}}), "file_not_named"),
    ];
    let mock = Mock::start();
    let sandbox = shop(&mock);
    for (change, code) in changes {
        let llm = planner(vec![vec![create(change.clone()), read()]], has_two);
        let report = plan(&sandbox, mock.url(), &llm, TASK, &[]).assert_code(4).json();
        assert_eq!(report["cases"][0]["steps"], json!([]), "{change}");
        assert!(e2e::model::last_message(&llm.requests()[1]).contains("after_refused_step"));
        assert!(
            llm.requests()[1]["messages"][3]["content"].as_str().unwrap().contains(code),
            "{change}: {}",
            llm.transcript()
        );
    }
}

#[test]
fn a_model_cannot_write_to_make_a_check_true() {
    let mock = Mock::start();
    let tasks = [
        ("ORDER500001 is refunded.", "step_not_asked"),
        ("ORDER500001 has wound up refunded on us.", "write_not_asked"),
        ("ORDER500001 has gone refunded on us.", "write_not_asked"),
    ];
    for (task, code) in tasks {
        let refund = json!({"request": "POST /api/orders/ORDER500001/refund", "clauses": [1]});
        let checks = json!([{"clause": 1, "check": "$.data.status == \"refunded\""}]);
        let read = json!({"step": "read", "request": "GET /api/orders/ORDER500001", "checks": checks});
        let is_refunded = |_: &str, responses: &Value| responses["read"]["body"]["data"]["status"] == "refunded";
        let llm = planner(vec![vec![("call", refund), ("call", read)]], is_refunded);
        let sandbox = shop(&mock);
        assert_ne!(plan(&sandbox, mock.url(), &llm, task, &[]).json()["verdict"], "pass", "{task}");
        assert!(llm.transcript().contains(code) || sandbox.run(["show"]).stdout.contains(code), "{task}");
    }
}

#[test]
fn where_the_task_and_the_spec_disagree_the_task_is_tested_and_the_report_says_so() {
    let mock = Mock::start();
    let task = r#"POST /api/orders {"sku": "TEA", "quantity": 1} must return 200"#;
    shop(&mock).run(["run", task]).assert_code(1).assert_stdout_has("The task and the spec disagree");
}
