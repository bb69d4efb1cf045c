//! Saved cases, asked for in plain language.

use e2e::{Sandbox, ScriptedModel, Server, model};

use crate::support::bare_orders;

fn library(server: &Server) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("test-agent.toml", format!("[env.test]\nbase_url = \"{}\"\n", server.url()));
    let cases = [
        ("good", "orders, smoke", "ORDER1001"),
        ("bad", "orders, smoke", "ORDER1002"),
        ("slow", "orders", "SLOW"),
        ("other", "users, smoke", "ORDER1001"),
    ];
    for (name, tags, order) in cases {
        let steps =
            format!("steps:\n  - request: GET /api/orders/{order}\n    expect:\n      - $.data.amount == 199\n");
        sandbox.write(format!("cases/{name}.yaml"), format!("name: {name}\ntags: [{tags}]\n{steps}"));
    }
    sandbox
}

#[test]
fn code_resolves_the_selection_shows_it_runs_it_and_diagnoses_the_failures() {
    let server = bare_orders();
    for task in [
        "把订单模块的冒烟用例跑一遍,失败的定位原因",
        "Run the smoke cases of the orders module and find out why any fail.",
    ] {
        let run = library(&server).run(["run", task, "--format", "json"]);
        let report = run.assert_code(1).assert_stdout_has("bad; good").json();
        assert_eq!(
            (report["summary"]["cases"].as_u64(), report["cases"][0]["diagnosis"]["category"].as_str()),
            (Some(2), Some("data"))
        );
    }
}

#[test]
fn words_joined_by_and_widen_the_selection() {
    let server = bare_orders();
    let report = library(&server).run(["run", "把订单和用户模块的冒烟用例跑一遍", "--format", "json"]).json();
    assert_eq!(report["summary"]["cases"], 3);
}

#[test]
fn an_unknown_word_runs_nothing_unless_the_model_maps_it_to_a_tag() {
    let (server, task) = (bare_orders(), "Run the members cases");
    let sandbox = library(&server);
    sandbox.run(["run", task]).assert_code(2).assert_stderr_has("orders, smoke, users");
    assert!(server.requests().is_empty());
    let llm = ScriptedModel::replies([model::text(r#"{"tag": "users"}"#)]);
    sandbox.command(["run", task]).envs(llm.env()).run().assert_code(0).assert_stdout_has("the tag `users`");
}

#[test]
fn whatever_else_the_task_asks_keeps_it_from_passing() {
    let server = bare_orders();
    library(&server).run(["run", "Run the users cases. ORDER1002 must be paid."]).assert_code(4);
}
