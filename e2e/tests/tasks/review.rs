//! The second reading: what the reviewer is shown, and what code makes of its answer.

use e2e::{Reply, Sandbox, Server, Shown, Value, json};

use crate::support::{bare_orders, check, finish, plan, planner, query, told, writable};

const CAPPED: &str = "The amount of ORDER1001 maxes around 200.";

fn capped(proposed: &str) -> Vec<(&'static str, Value)> {
    vec![query("ORDER1001"), check(proposed, "maxes around 200"), finish()]
}

fn knows_the_cap(shown: &Shown) -> Value {
    if shown.checks[0].check == "$.data.amount <= 200" { shown.approval() } else { shown.objection("c1") }
}

#[test]
fn a_reviewed_check_passes_marked_as_the_models_with_its_quote_and_its_reviewer_but_not_under_strict() {
    let (server, llm) = (bare_orders(), planner(vec![capped("$.data.amount <= 200")], knows_the_cap));
    let report = plan(&Sandbox::new(), server.url(), &llm, CAPPED, &[]).assert_code(0).json();
    assert_eq!((&report["summary"]["unverified"], &report["model"]["calls"]), (&json!(1), &json!(2)));
    let case = &report["cases"][0];
    assert_eq!(case["read_by"], json!({"kind": "review", "model": "scripted", "right": 21, "asked": 21}));
    assert!(case["steps"][0]["checks"].as_array().unwrap().iter().any(|one| one["clause"] == "maxes around 200"));
    plan(&Sandbox::new(), server.url(), &llm, CAPPED, &["--strict"]).assert_code(4);
}

#[test]
fn the_reviewer_sees_descriptions_and_shapes_but_no_value_and_none_of_the_planners_words() {
    let server = Server::start(|_| Reply::json(200, json!({"state": 1, "owner": "Ms Tan"})));
    let state = json!({"type": "integer", "description": "0-待支付,1-已支付"});
    let answer =
        json!({"description": "", "content": {"application/json": {"schema": {"properties": {"state": state}}}}});
    let spec = json!({"openapi": "3.0.0", "paths": {"/bill": {"get": {"responses": {"200": answer}}}}});
    let sandbox = Sandbox::new();
    sandbox.write("spec.json", spec.to_string());
    let call = ("call", json!({"step": "trust-me", "request": "GET /bill"}));
    let llm = planner(vec![vec![call, check("$.state == 1", "结清"), finish()]], Shown::approval);
    plan(&sandbox, server.url(), &llm, "账单八成是结清了", &["--spec", "spec.json"]).assert_code(0);
    let [planning, review] = llm.task_requests().iter().map(Value::to_string).collect::<Vec<_>>().try_into().unwrap();
    assert!(
        planning.contains("0-待支付,1-已支付")
            && review.contains("0-待支付,1-已支付")
            && review.contains("owner: string")
    );
    assert!(!review.contains("Ms Tan") && !review.contains("trust-me"));
}

#[test]
fn findings_go_back_to_the_planner_and_a_check_that_was_not_accepted_never_runs() {
    let replies = vec![capped("$.data.amount < 100"), capped("$.data.amount <= 200")];
    let (server, llm) = (bare_orders(), planner(replies, knows_the_cap));
    plan(&Sandbox::new(), server.url(), &llm, CAPPED, &[]).assert_code(0).assert_lacks("< 100");
    assert!(told(&llm).contains("`$.data.amount < 100`: it is wrong"));
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_plan_is_reviewed_three_times_at_most_and_the_same_plan_only_once() {
    let wrong = |limit: usize| capped(&format!("$.data.amount < {limit}"));
    for (replies, reviews) in [((1..9).map(wrong).collect(), 3), (vec![wrong(1); 8], 1)] {
        let (server, llm) = (bare_orders(), planner(replies, knows_the_cap));
        plan(&Sandbox::new(), server.url(), &llm, CAPPED, &[]).assert_code(4).assert_stdout_has("did not accept");
        assert_eq!(llm.task_requests().iter().filter_map(Shown::of).count(), reviews);
    }
}

#[test]
fn not_tested_lists_only_what_was_not_and_background_is_shown_as_such_on_a_replay_too() {
    let task = "Ticket 9 was a mess. The amount of ORDER1001 maxes around 200. A pigeon tells the customer.";
    let reviewer = |shown: &Shown| {
        let mut answer = shown.approval_of("The amount of ORDER1001 maxes around 200");
        answer["expectations"]
            .as_array_mut()
            .unwrap()
            .push(json!({"quote": "a pigeon tells", "checks": [], "problem": ""}));
        answer
    };
    let (sandbox, server, llm) =
        (Sandbox::new(), bare_orders(), planner(vec![capped("$.data.amount <= 200")], reviewer));
    let live = plan(&sandbox, server.url(), &llm, task, &["--save", "saved.yaml"]);
    for run in [live, sandbox.run(["test", "saved.yaml", "--base-url", server.url(), "--format", "json"])] {
        let case = &run.assert_code(4).json()["cases"][0];
        assert_eq!(
            (&case["uncovered"], &case["background"]),
            (&json!(["A pigeon tells"]), &json!(["Ticket 9 was a mess."]))
        );
        assert!(
            case["steps"][0]["checks"]
                .as_array()
                .unwrap()
                .iter()
                .any(|one| one["basis"] == "model" && one["passed"] == true)
        );
    }
}

#[test]
fn an_answer_that_is_missing_or_does_not_add_up_confirms_nothing() {
    let reviewers: [fn(&Shown) -> Value; 5] = [
        |_| json!("looks fine"),
        |_| json!({"actions": [], "expectations": [], "wrong_checks": [], "writes": []}),
        |shown| shown.approval_of("words that nobody wrote"),
        |shown| serde_json::from_str(&shown.approval().to_string().replace("c1", "c7")).unwrap(),
        |shown| json!({"actions": shown.approval()["actions"], "expectations": [], "wrong_checks": [], "writes": []}),
    ];
    for reviewer in reviewers {
        let (server, llm) = (bare_orders(), planner(vec![capped("$.data.amount <= 200")], reviewer));
        plan(&Sandbox::new(), server.url(), &llm, CAPPED, &[]).assert_code(4);
    }
}

#[test]
fn what_is_wrong_in_any_language_is_refused_before_a_reviewer_is_asked() {
    let proposals = [
        ("$.data.amount <= ${env.HOME}", "undefined_variable"),
        ("body != file(\"secrets.txt\")", "file_not_named"),
        ("$.data.status == $.data.status", "cannot_fail"),
    ];
    for (proposed, code) in proposals {
        let (server, llm) = (bare_orders(), planner(vec![capped(proposed)], Shown::approval));
        plan(&Sandbox::new(), server.url(), &llm, CAPPED, &[]).assert_code(4);
        assert!(told(&llm).contains(code), "{proposed}: {}", told(&llm));
        assert_eq!(llm.task_requests().iter().filter_map(Shown::of).count(), 0, "{proposed}");
    }
}

#[test]
fn where_planner_and_reader_differ_the_reviewer_decides() {
    let task = "The amount of ORDER1001 is 200.";
    let reply = vec![query("ORDER1001"), check("$.data.amount <= 200", "is 200"), finish()];
    let prefers_equality =
        |shown: &Shown| if shown.checks[0].check.contains("==") { shown.approval() } else { shown.objection("c1") };
    type Reviewer = fn(&Shown) -> Value;
    let reviewers: [(Reviewer, i32); 3] =
        [(knows_the_cap, 0), (prefers_equality, 1), (|shown| shown.objection("c1"), 4)];
    for (reviewer, code) in reviewers {
        let (server, llm) = (bare_orders(), planner(vec![reply.clone(); 2], reviewer));
        plan(&Sandbox::new(), server.url(), &llm, task, &[]).assert_code(code);
    }
}

#[test]
fn a_read_that_went_ahead_of_a_plan_that_was_never_accepted_is_no_error() {
    let reply = vec![query("NOT_FOUND"), check("$.data.amount <= 200", "is 200"), finish()];
    let (server, llm) = (bare_orders(), planner(vec![reply; 3], |shown| shown.objection("c1")));
    let report =
        plan(&Sandbox::new(), server.url(), &llm, "The amount of NOT_FOUND is 200.", &[]).assert_code(4).json();
    assert_eq!(report["cases"][0]["steps"][0]["role"], "repaired");
}

#[test]
fn agreeing_with_the_reader_does_not_undo_what_a_reviewer_found_untested() {
    let reply = |proposed: &str| vec![query("ORDER1001"), check(proposed, "is 199"), finish()];
    let replies = vec![reply("$.data.amount <= 199"), reply("$.data.amount == 199")];
    let (server, llm) = (bare_orders(), planner(replies, |shown| shown.objection("is 199")));
    let report =
        plan(&Sandbox::new(), server.url(), &llm, "The amount of ORDER1001 is 199.", &[]).assert_code(4).json();
    assert_eq!(report["cases"][0]["uncovered"], json!(["is 199"]));
}

#[test]
fn a_status_can_be_expected_after_the_call_and_is_never_shown() {
    let replies = vec![vec![query("NOT_FOUND")], vec![check("http_status == 404", "404"), finish()]];
    let (server, llm) = (bare_orders(), planner(replies, Shown::approval));
    plan(&Sandbox::new(), server.url(), &llm, "NOT_FOUND should blow up with a 404.", &[]).assert_code(0);
    assert!(told(&llm).contains("not 2xx") && !told(&llm).contains("404"));
}

#[test]
fn a_wrong_guess_at_the_layout_is_no_failure_unless_the_planner_stands_by_it() {
    let guess = vec![("call", json!({"request": "GET /health"})), check("$.seconds > 5", "north of 5"), finish()];
    let next = |proposed: &str| vec![check(proposed, "north of 5"), finish()];
    for (second, code) in [(Some(next("$.result.uptime > 5")), 0), (Some(next("$.seconds > 5")), 1), (None, 4)] {
        let server = Server::start(|_| Reply::json(200, json!({"result": {"uptime": 7}})));
        let llm = planner([guess.clone()].into_iter().chain(second).collect(), Shown::approval);
        plan(&writable(server.url()), server.url(), &llm, "Health has been alive north of 5", &[]).assert_code(code);
        assert!(told(&llm).contains("uptime: number"));
    }
}

#[test]
fn a_failed_check_ends_the_planning_so_nothing_can_withdraw_it() {
    let first = vec![query("ORDER1002"), check("$.data.amount == 199", "199"), finish()];
    let second = vec![query("ORDER1002"), check("$.data.amount == -20", "199"), finish()];
    let (server, llm) = (bare_orders(), planner(vec![first, second], Shown::approval));
    let report = plan(&Sandbox::new(), server.url(), &llm, "ORDER1002 lands smack on 199.", &[]).assert_code(1).json();
    assert_eq!(report["model"]["planning_calls"], 1);
}

#[test]
fn with_no_spec_the_reader_can_agree_once_it_has_seen_the_shape() {
    let server = Server::start(|_| Reply::json(200, json!({"result": {"uptime": 7}})));
    let call = json!({"request": "GET /health", "checks": [{"check": "$.result.uptime > 5"}]});
    let llm = planner(vec![vec![("call", call), finish()]], |shown| shown.objection("c1"));
    let task = "GET /health. The uptime is greater than 5.";
    let report = plan(&Sandbox::new(), server.url(), &llm, task, &["--strict"]).assert_code(0).json();
    assert_eq!((&report["cases"][0]["read_by"]["kind"], llm.requests().len()), (&json!("agreement"), 1));
    Sandbox::new().run(["run", task, "--base-url", server.url()]).assert_code(0).assert_stdout_has("reader alone");
}

#[test]
fn a_read_that_expects_a_status_and_gets_another_costs_no_repair() {
    let server =
        Server::start(|request| Reply::json(if request.path.starts_with("/yes") { 200 } else { 404 }, json!({})));
    let checks = json!([{"check": "http_status == 200", "quote": "all is well"}]);
    let last = |path: &str| ("call", json!({"step": "last", "request": format!("GET {path}"), "checks": checks}));
    let first = |path: &str| ("call", json!({"step": "first", "request": format!("GET {path}")}));
    let mut replies = vec![vec![last("/wrong"), finish()]];
    replies.extend(["/no", "/none", "/never", "/yes"].map(|path| vec![first(path), last("/yes-too"), finish()]));
    let reviewer = |shown: &Shown| match shown.checks[0].request.contains("/wrong") {
        true => shown.objection("c1"),
        false => shown.approval(),
    };
    let llm = planner(replies, reviewer);
    plan(&writable(server.url()), server.url(), &llm, "Look around, and all is well", &[]).assert_code(0);
    assert_eq!(server.requests().len(), 6);
}
