//! Clauses that the reader cannot read: what the audit refuses, and what cross-examination decides.

use e2e::{Reply, Sandbox, Server, Value, json};

use crate::support::{bare_orders, plan, planner, query};

const CAPPED: &str = "The amount of ORDER1001 maxes around 200.";

fn check(check: &str) -> Vec<Vec<(&'static str, Value)>> {
    vec![vec![query("ORDER1001"), ("check", json!({"check": check, "clause": 1}))]]
}

fn is_capped(_: &str, responses: &Value) -> bool {
    responses["step1"]["body"]["data"]["amount"].as_f64().is_some_and(|amount| amount <= 200.0)
}

#[test]
fn a_check_that_survives_cross_examination_passes_marked_for_review_but_not_under_strict() {
    let (server, llm) = (bare_orders(), planner(check("$.data.amount <= 200"), is_capped));
    let report = plan(&Sandbox::new(), server.url(), &llm, CAPPED, &[]).assert_code(0).json();
    assert_eq!((&report["summary"]["unverified"], &report["model"]["calls"]), (&json!(1), &json!(2)));
    assert!(!llm.requests()[1].to_string().contains("<= 200"), "the examiner never sees the check");
    plan(&Sandbox::new(), server.url(), &llm, CAPPED, &["--strict"]).assert_code(4);
}

#[test]
fn any_disagreement_of_the_examiner_refuses_the_check() {
    let examiners: [fn(&str, &Value) -> bool; 3] = [is_capped, |_, _| true, |_, _| false];
    for examiner in examiners {
        let (server, llm) = (bare_orders(), planner(check("$.data.amount < 200"), examiner));
        plan(&Sandbox::new(), server.url(), &llm, CAPPED, &[]).assert_code(4);
    }
}

#[test]
fn what_code_can_see_is_wrong_is_refused_before_any_examiner_is_asked() {
    let proposals = [
        (CAPPED, "$.data.amount <= 500", "value_without_source"),
        (CAPPED, "$.data.amount exists", "literal_left_out"),
        (CAPPED, "$.code <= 200", "field_left_out"),
        (CAPPED, "$.amount <= 200", "wrong_nesting"),
        (CAPPED, "$.data.amount <= ${env.HOME}", "undefined_variable"),
        (CAPPED, "body != file(\"secrets.txt\")", "file_not_named"),
        ("The amount of ORDER1001 is under 100, as billed.", "$.data.amount > 100", "comparison_left_out"),
        ("The status of ORDER1001 is frankly not paid.", "$.data.status == \"paid\"", "_left_out"),
        ("ORDER1001 has sailed away.", "http_status == 200", "status_not_asked"),
        ("ORDER1001 has sailed away.", "$.data.status == $.data.status", "cannot_fail"),
        ("ORDER1001 has sailed away.", "$.data.harbour missing", "unknown_field"),
        ("The amount of ORDER1001 is 200.", "$.data.amount <= 200", "misread"),
    ];
    for (task, proposed, code) in proposals {
        let mut replies = vec![vec![query("ORDER1001")]];
        replies.push(check(proposed).remove(0).split_off(1));
        let (server, llm) = (bare_orders(), planner(replies, |_, _| true));
        plan(&Sandbox::new(), server.url(), &llm, task, &[]).assert_code(4);
        assert!(llm.transcript().contains(code), "{proposed}: {}", llm.transcript());
        assert!(llm.requests().iter().all(|request| request.get("tools").is_some()), "{proposed}");
    }
}

#[test]
fn a_check_cannot_hang_on_another_subjects_step() {
    let checks = [
        ("check", json!({"check": "$.data.amount <= 200", "clause": 2, "step": "step1"})),
        ("check_order_status", json!({"expected": "paid", "clause": 1})),
    ];
    let replies = vec![[query("ORDER1001"), query("ORDER1002")].into_iter().chain(checks).collect()];
    let (server, llm) = (bare_orders(), planner(replies, is_capped));
    plan(&Sandbox::new(), server.url(), &llm, "ORDER1001 is paid. The amount of ORDER1002 maxes around 200.", &[])
        .assert_code(4);
    assert!(llm.transcript().contains("other_subject"));
}

#[test]
fn a_clause_with_a_literal_or_an_expectation_cannot_be_dismissed_or_covered_by_a_step() {
    for clause in ["It must have sailed.", "Roughly 500 of them sail."] {
        let query = ("query_order_detail", json!({"order_id": "ORDER1001", "clauses": [2]}));
        let replies =
            vec![vec![query, ("check_order_status", json!({"expected": "paid"})), ("dismiss", json!({"clause": 2}))]];
        let (server, llm) = (bare_orders(), planner(replies, |_, _| true));
        plan(&Sandbox::new(), server.url(), &llm, &format!("ORDER1001 is paid. {clause}"), &[]).assert_code(4);
        assert!(llm.transcript().contains("not_a_remark") && llm.transcript().contains("says what must be true"));
    }
}

#[test]
fn a_status_that_an_unread_clause_names_can_be_expected_after_the_call_and_is_never_shown() {
    let replies = vec![vec![query("NOT_FOUND")], vec![("check", json!({"check": "http_status == 404", "clause": 1}))]];
    let (server, llm) = (bare_orders(), planner(replies, |_, responses| responses["step1"]["http_status"] == 404));
    plan(&Sandbox::new(), server.url(), &llm, "NOT_FOUND should blow up with a 404.", &[]).assert_code(0);
    assert!(llm.transcript().contains("not 2xx"));
}

#[test]
fn a_failed_check_stays_failed_whatever_the_model_sends_next() {
    let replies = vec![
        vec![query("ORDER1002"), ("check_order_amount", json!({"expected": 199}))],
        vec![("check_order_amount", json!({"expected": -20}))],
    ];
    let (server, llm) = (bare_orders(), planner(replies, |_, _| true));
    plan(&Sandbox::new(), server.url(), &llm, "ORDER1002 costs 199. It has sailed away.", &[]).assert_code(1);
}

#[test]
fn with_no_spec_a_field_is_verified_from_the_shape_and_needs_no_examiner() {
    let server = Server::start(|_| Reply::json(200, json!({"result": {"uptime": 7}})));
    let call = json!({"request": "GET /health", "checks": [{"clause": 2, "check": "$.result.uptime > 5"}]});
    let llm = planner(vec![vec![("call", call)]], |_, _| false);
    let task = "GET /health. The uptime is greater than 5.";
    plan(&Sandbox::new(), server.url(), &llm, task, &["--strict"]).assert_code(0);
    Sandbox::new().run(["run", task, "--base-url", server.url()]).assert_code(0);
}
