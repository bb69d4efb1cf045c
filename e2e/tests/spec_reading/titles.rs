//! Titles that a framework writes by itself.

use e2e::{Reply, Sandbox, ScriptedModel, Server, json, model};

use crate::{project, returning, spec};

fn invoices() -> (Server, Sandbox) {
    let server = Server::start(|_| Reply::json(200, json!({"payAmount": 80, "lateFee": 5, "memo": "x"})));
    let properties = json!({
        "payAmount": {"type": "number", "title": "Payamount", "description": "实付金额"},
        "lateFee": {"type": "number", "title": "滞纳金", "description": "逾期后按日收取，不含税"},
        "memo": {"type": "string", "title": "Memo"},
    });
    let paths = json!({"/invoice": {"get": returning(&json!({"type": "object", "properties": properties}))}});
    let sandbox = project(&server, &spec(&paths, &json!({})));
    (server, sandbox)
}

#[test]
fn a_description_names_its_field_whatever_the_title_and_so_does_a_real_title() {
    let (_server, sandbox) = invoices();
    sandbox.run(["run", "GET /invoice，实付金额应为 80"]).assert_code(0).assert_stdout_has("$.payAmount == 80");
    sandbox.run(["run", "GET /invoice，实付金额应为 81"]).assert_code(1);
    sandbox.run(["run", "GET /invoice，滞纳金应为 5"]).assert_code(0).assert_stdout_has("$.lateFee == 5");
}

#[test]
fn a_planner_is_shown_no_title_that_only_spells_the_name() {
    let (_server, sandbox) = invoices();
    let llm = ScriptedModel::qualified(|_| model::tool_call("decline", json!({"reason": "enough"})));
    sandbox.command(["run", "看看账单对不对劲"]).envs(llm.env()).run();
    let shown = json!(llm.task_requests()).to_string();
    assert!(shown.contains("$.payAmount number (实付金额)") && shown.contains("滞纳金"), "{shown}");
    assert!(!shown.contains("Payamount"), "{shown}");
}
