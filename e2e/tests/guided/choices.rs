//! What a capable model that lacks tool calling can get done.

use e2e::{Mock, Reply, Sandbox, ScriptedModel, Server, Value, json, model};

use crate::support::{Truth, answer, asked, capable, checks, guided, number, text};

const CEILING: &str = "ORDER1001's amount keeps its head beneath a roof of 300.";
const AT_MOST_300: Truth = |facts| number(facts, "amount") <= 300.0;

#[track_caller]
fn assert_plan(task: &str, choices: &'static [&'static str], truth: Truth, code: i32, expected: &[&str]) {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    let report = guided(&sandbox, mock.url(), &capable(choices, truth), task, &[]).assert_code(code).json();
    let expected: Vec<(&str, &str)> = expected.iter().map(|check| (*check, "model")).collect();
    assert_eq!(checks(&report), expected, "{task}");
}

#[test]
fn what_the_reader_understands_costs_no_model_call() {
    let (sandbox, mock, llm) = (Sandbox::new(), Mock::start(), ScriptedModel::replies([]));
    guided(&sandbox, mock.url(), &llm, "ORDER1001 has amount 199 and is paid.", &[]).assert_code(0);
    guided(&sandbox, mock.url(), &llm, "ORDER1002 has amount 199 and is paid.", &[]).assert_code(1);
    assert_eq!(llm.requests(), Vec::<Value>::new());
}

#[test]
fn a_comparison_is_chosen_with_the_clauses_own_value() {
    assert_plan(CEILING, &["amount <= 300"], AT_MOST_300, 0, &["$.data.amount <= 300"]);
    let task = "ORDER1001's amount dwarfs 300.";
    assert_plan(task, &["amount > 300"], |facts| number(facts, "amount") > 300.0, 1, &["$.data.amount > 300"]);
}

#[test]
fn sign_presence_and_the_specs_own_values_need_no_value_in_the_clause() {
    let in_the_red: Truth = |facts| number(facts, "amount") < 0.0;
    assert_plan("ORDER1002's amount is deep in the red.", &["amount < 0"], in_the_red, 0, &["$.data.amount < 0"]);
    let paid: Truth = |facts| text(facts, "status") == "paid";
    assert_plan("ORDER1001 has been squared away.", &["status == 'paid'"], paid, 0, &["$.data.status == \"paid\""]);
    let hidden: Truth = |facts| !facts.contains_key("user_id");
    assert_plan(
        "ORDER1001 keeps the user_id under wraps.",
        &["user_id missing"],
        hidden,
        1,
        &["$.data.user_id missing"],
    );
}

#[test]
fn a_state_that_the_spec_lacks_is_spelt_by_the_clause() {
    let (task, unknown): (_, Truth) = ("ORDER1002 languishes in limbo.", |facts| text(facts, "status") == "limbo");
    assert_plan(task, &["status == 'limbo'"], unknown, 1, &["$.data.status == \"limbo\""]);
}

#[test]
fn a_lead_in_may_repeat_the_check_of_the_clause_that_it_leads_to() {
    let task = "Whoever is footing the bill for ORDER1001, it should be none other than USER001.";
    let choices = &["user_id == 'USER001'", "$.data.user_id == 'USER001'"];
    let llm = capable(choices, |facts| text(facts, "user_id") == "USER001");
    guided(&Sandbox::new(), Mock::start().url(), &llm, task, &[]).assert_code(0);
}

#[test]
fn a_project_rule_is_on_offer() {
    let positive: Truth = |facts| number(facts, "amount") > 0.0;
    assert_plan("ORDER1002's amount passes muster.", &["amount is valid"], positive, 1, &["$.data.amount > 0"]);
}

#[test]
fn a_range_and_a_list_take_several_values() {
    let inside: Truth = |facts| (100.0..=300.0).contains(&number(facts, "amount"));
    let both_ends = ["$.data.amount >= 100", "$.data.amount <= 300"];
    assert_plan(
        "ORDER1001's amount hovers betwixt 100 and 300.",
        &["amount between 100 and 300"],
        inside,
        0,
        &both_ends,
    );
    let either: Truth = |facts| ["created", "cancelled"].contains(&text(facts, "status"));
    let (task, list) =
        ("ORDER1001's status wavers betwixt created and cancelled.", r#"$.data.status in ["created", "cancelled"]"#);
    assert_plan(task, &["status in ['created', 'cancelled']"], either, 1, &[list]);
}

#[test]
fn one_clause_may_hold_several_expectations() {
    let both: Truth = |facts| number(facts, "amount") == 199.0 && text(facts, "user_id") == "USER002";
    let expected = ["$.data.amount == 199", "$.data.user_id == \"USER002\""];
    assert_plan("ORDER1001 set USER002 back 199.", &["amount == 199", "user_id == 'USER002'"], both, 1, &expected);
}

#[test]
fn two_subjects_are_compared() {
    let larger: Truth = |facts| number(facts, "step1.amount") > number(facts, "step2.amount");
    let (task, choice) = ("ORDER1001's amount dwarfs that of ORDER1002.", &["ORDER1001.amount > ORDER1002.amount"]);
    assert_plan(task, choice, larger, 0, &["$.data.amount < ${of_step1_amount}"]);
}

#[test]
fn a_status_is_chosen_for_a_call_that_was_rejected() {
    let absent: Truth = |facts| number(facts, "http_status") == 404.0;
    let task = "Querying NOT_FOUND coughs up HTTP 404.";
    assert_plan(task, &["http_status == 404"], absent, 0, &["http_status == 404"]);
}

/// An API of another domain, with two reads that take the same kind of id and a body of many fields.
fn library() -> (Sandbox, Server) {
    let mut properties = json!({"pages": {"type": "integer"}});
    (1..=30).for_each(|n| properties[format!("rating{n}")] = json!({"type": "number"}));
    let read = |summary: &str| {
        let body = json!({"application/json": {"schema": {"type": "object", "properties": properties}}});
        let id = json!({"name": "id", "in": "path", "required": true, "schema": {"type": "string"}});
        json!({"get": {"summary": summary, "parameters": [id], "responses": {"200": {"description": "", "content": body}}}})
    };
    let paths = json!({"/books/{id}": read("Read a book"), "/journals/{id}": read("Read a journal")});
    let sandbox = Sandbox::new();
    sandbox.write(
        "api.json",
        json!({"openapi": "3.0.3", "info": {"title": "", "version": "1"}, "paths": paths}).to_string(),
    );
    (sandbox, Server::start(|_| Reply::json(200, json!({"pages": 320}))))
}

#[test]
fn the_read_and_the_field_are_chosen_where_the_reader_found_no_call() {
    let (sandbox, server) = library();
    let llm = capable(&["GET /books/X17", "pages", "pages == 320"], |facts| number(facts, "pages") == 320.0);
    let run = guided(&sandbox, server.url(), &llm, "The tome X17 runs to 320 leaves.", &["--spec", "api.json"]);
    assert_eq!(checks(&run.assert_code(0).json()), [("$.pages == 320", "model")]);
    assert_eq!(server.lines(), ["GET /books/X17"]);
    assert_eq!(asked(&llm.requests()[0]).1, ["GET /books/X17", "GET /journals/X17", "none"]);
}

#[test]
fn an_answer_is_dug_out_of_fences_think_tags_and_prose() {
    let wrappers = ["```json\n@\n```", "<think>{\"checks\": [\"none\"]}</think>@", "Certainly! @ I hope that helps."];
    for wrapper in wrappers {
        let llm = ScriptedModel::start(move |request| {
            model::text(wrapper.replace('@', &answer(request, &["amount <= 300"], AT_MOST_300).to_string()))
        });
        guided(&Sandbox::new(), Mock::start().url(), &llm, CEILING, &[]).assert_code(0);
    }
}

#[test]
fn a_dry_run_plans_and_sends_nothing() {
    let (server, llm) = (Server::start(|_| Reply::status(500)), capable(&["amount <= 300"], AT_MOST_300));
    guided(&Sandbox::new(), server.url(), &llm, CEILING, &["--dry-run"])
        .assert_code(0)
        .assert_has("$.data.amount <= 300");
    assert_eq!(server.lines(), Vec::<String>::new());
}

/// Runs [`CEILING`] under `auto`, with a model whose every tool call is `call`.
fn after_tool_calling(call: fn() -> Reply) -> Value {
    let llm = ScriptedModel::start(move |request| match request.get("tools") {
        Some(_) => call(),
        None => model::text(answer(request, &["amount <= 300"], AT_MOST_300).to_string()),
    });
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    let run = sandbox.command(["run", CEILING, "--base-url", mock.url(), "--format", "json"]).envs(llm.env()).run();
    run.assert_code(0).assert_has("Moved to the guided planner").json()
}

#[test]
fn it_takes_over_from_an_endpoint_without_tools() {
    after_tool_calling(|| model::error(400, "this model does not support tools"));
}

#[test]
fn it_carries_on_from_a_half_made_plan_without_sending_a_step_twice() {
    let report = after_tool_calling(|| model::tool_call("query_order_detail", json!({"order_id": "ORDER1001"})));
    assert_eq!(report["cases"][0]["steps"].as_array().unwrap().len(), 1);
}

#[test]
fn it_replaces_a_stray_step_that_the_server_rejected() {
    after_tool_calling(|| model::tool_call("query_order_detail", json!({"order_id": "300"})));
}
