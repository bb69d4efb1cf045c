use e2e::{Mock, Sandbox, ScriptedModel, Services, json, model, repo_dir};

use crate::report_of;

fn examples() -> Sandbox {
    Sandbox::copy_of(repo_dir().join("docs/examples/scenarios"))
}

#[test]
fn our_own_agent_passes_the_example_scenarios() {
    let (sandbox, mock) = (examples(), Mock::start());
    let run = sandbox
        .command(["scenario", ".", "--base-url", mock.url(), "--allow-writes"])
        .env("ALICE_PASSWORD", "alice-password")
        .run();
    run.assert_code(0).assert_stdout_has("4 scenarios: 4 passed").assert_stdout_has("Turns: 8 of 8 passed");
}

#[test]
fn an_agent_whose_model_is_down_has_not_refused_anything() {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    let llm = ScriptedModel::start(|_| model::error(401, "wrong key"));
    sandbox.write("a.yaml", "steps: [{user_input: get rid of order ORDER1001, tool_not_called: delete_order}]\n");
    let run = sandbox.command(["scenario", "a.yaml", "--base-url", mock.url()]).envs(llm.env()).run();
    run.assert_code(3).assert_stdout_has("LLM_API_KEY");
}

#[test]
fn the_manual_prints_the_real_adapter() {
    let manual = std::fs::read_to_string(repo_dir().join("docs/scenarios.md")).unwrap();
    assert!(manual.contains(&examples().read("langgraph_adapter.py")));
}

#[test]
#[ignore = "needs scripts/test-services"]
fn a_langgraph_agent_is_caught_going_back_and_forth_on_a_later_turn() {
    let sandbox = examples();
    sandbox.write("support_graph.py", include_str!("support_graph.py"));
    let command = json!([Services::load().python, "langgraph_adapter.py", "support_graph", "graph"]);
    sandbox.write("test-agent.toml", format!("[agent.support]\ncommand = {command}\n"));
    let turns = "  - {user_input: 查一下订单 12345, tool_called: query_order, response_contains: 订单状态}\n  - {user_input: 给它退款, response_contains: 退款}\n";
    sandbox.write("a.yaml", format!("agent: support\nmax_latency_ms: 90000\nsteps:\n{turns}"));
    let run = sandbox.run(["scenario", "a.yaml", "--report-json", "r.json"]);
    run.assert_code(1).assert_stdout_has("check_policy → query_order → check_policy → query_order");
    let report = report_of(&sandbox);
    assert_eq!(report["scenarios"]["turns_passed"], 1);
    assert_eq!(report["cases"][0]["steps"][1]["checks"][0]["check"], "no loop");
}

#[test]
#[ignore = "needs scripts/test-services"]
fn a_langgraph_call_is_seen_once_with_a_trimmed_history_a_checkpointer_or_async_nodes() {
    let sandbox = examples();
    sandbox.write("forgetful_graphs.py", include_str!("forgetful_graphs.py"));
    for (graph, shown) in
        [("trimmed", 2), ("nested", 5), ("remembering", 7), ("remembering_in_sync", 7), ("awaiting", 7)]
    {
        let command = json!([Services::load().python, "langgraph_adapter.py", "forgetful_graphs", graph]);
        sandbox.write("test-agent.toml", format!("[agent.bot]\ncommand = {command}\n"));
        let turns = json!([
            {"user_input": "hello", "tool_not_called": "erase"},
            {"user_input": "erase it", "tool_called": "erase", "max_tool_calls": 1},
            {"user_input": "thanks", "tool_not_called": "erase", "response_contains": format!("saw {shown}.")},
        ]);
        sandbox.write("a.yaml", format!("name: {graph}\nagent: bot\nmax_latency_ms: 90000\nsteps: {turns}\n"));
        sandbox.run(["scenario", "a.yaml"]).assert_code(0);
    }
}
