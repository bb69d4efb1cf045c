//! The model client over real HTTP. How it reads each provider's replies is tested beside it, in `agent-core`.

mod protocols;
mod tools;

use std::time::Duration;

use e2e::{ClosedPort, Invocation, Reply, Sandbox, ScriptedModel, Server, json, model};

/// One question to the model, by way of a scenario whose subject it is.
fn ask(sandbox: &Sandbox) -> Invocation {
    sandbox.write("test-agent.toml", "[agent.bare]\nsystem = 'Be brief.'\n");
    sandbox
        .write("a.yaml", "agent: bare\nmax_latency_ms: 90000\nsteps: [{user_input: hi, response_contains: hello}]\n");
    sandbox.command(["scenario", "a.yaml"])
}

#[test]
fn a_dropped_connection_and_a_cut_body_are_retried_with_the_key() {
    let llm = ScriptedModel::replies([Reply::hang_up(), model::text("hello").cut_after(9), model::text("hello")]);
    ask(&Sandbox::new()).envs(llm.env()).run().assert_code(0);
    let requests = llm.server().requests();
    assert_eq!(requests.len(), 3);
    assert_eq!(requests[2].header("authorization").unwrap(), format!("Bearer {}", ScriptedModel::API_KEY));
}

#[test]
fn a_reply_that_drips_for_ever_ends_at_the_timeout() {
    let llm = ScriptedModel::start(|_| Reply::json_text(200, "\n".repeat(5000)).drip(Duration::from_millis(50)));
    let run = ask(&Sandbox::new()).envs(llm.env()).env("LLM_TIMEOUT", "500ms").run();
    run.assert_code(3).assert_stdout_has("Raise LLM_TIMEOUT");
}

#[test]
fn a_server_that_is_not_running_names_the_variable_in_use() {
    let port = ClosedPort::reserve();
    let run = ask(&Sandbox::new()).env("AI_API_URL", format!("{}/chat", port.url())).env("AI_MODEL", "m").run();
    run.assert_code(3).assert_stdout_has("Check AI_API_URL and that the server is running");
}

#[test]
fn a_redirect_is_not_followed_so_the_key_goes_nowhere_else() {
    let elsewhere = Server::start(|_| model::text("hello"));
    let location = format!("{}/v1/chat/completions", elsewhere.url());
    let llm = ScriptedModel::start(move |_| Reply::status(307).header("Location", &location));
    ask(&Sandbox::new()).envs(llm.env()).run().assert_code(3).assert_stdout_has("Check LLM_BASE_URL");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_key_that_the_provider_echoes_is_hidden() {
    let llm = ScriptedModel::start(|_| model::error(401, &format!("{} is not known", ScriptedModel::API_KEY)));
    let sandbox = Sandbox::new();
    ask(&sandbox).envs(llm.env()).run().assert_code(3).assert_lacks(ScriptedModel::API_KEY);
    assert!(sandbox.files("").iter().all(|file| !sandbox.read(file).contains(ScriptedModel::API_KEY)));
}

#[cfg(unix)]
#[test]
fn a_resumed_task_does_not_pay_for_its_plan_twice() {
    let order = Reply::json(200, json!({"code": 200, "data": {"order_id": "ORDER7", "amount": 5}}));
    let target = Server::replies([Reply::never(), order]);
    let arguments = || json!({"order_id": "ORDER7"});
    let llm = ScriptedModel::start(move |request| match request["messages"].as_array().unwrap().len() {
        2 => model::tool_call("query_order_detail", arguments()),
        _ => model::text("Done."),
    });
    let sandbox = Sandbox::patient_orders();
    let flags = ["--base-url", target.url(), "--planner", "tool-calling"];
    let running = sandbox.command(["run", "Look up order ORDER7"]).args(flags).envs(llm.env()).spawn();
    target.wait_for_requests(1);
    running.interrupt();
    running.wait().assert_code(130);
    sandbox.command(["resume"]).envs(llm.env()).run().assert_code(4).assert_stdout_has("amount");
    let requests = llm.requests();
    assert_eq!(requests.iter().filter(|request| **request == requests[0]).count(), 1);
}

#[cfg(unix)]
#[test]
fn a_limit_that_names_no_wait_outlasts_the_usual_tries_and_can_be_interrupted() {
    let (sandbox, llm) = (Sandbox::new(), ScriptedModel::start(|_| model::error(429, "Too many requests")));
    let running = ask(&sandbox).envs(llm.env()).spawn();
    llm.server().wait_for_requests(5);
    running.interrupt();
    running.wait().assert_code(130);
}

#[test]
fn waiting_out_a_limit_ends_at_the_tasks_deadline() {
    let (target, llm) = (ClosedPort::reserve(), ScriptedModel::start(|_| model::error(429, "Too many requests")));
    let flags =
        ["run", "Look at ORDER7 somehow", "--planner", "tool-calling", "--deadline", "6s", "--base-url", target.url()];
    Sandbox::new().command(flags).envs(llm.env()).run().assert_code(4).assert_has("--deadline");
}
