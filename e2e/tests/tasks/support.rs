//! What the task tests share.

use e2e::{Mock, Output, Reply, Sandbox, ScriptedModel, Server, Shown, Value, json, model, repo_dir};

pub fn task(order: &str) -> String {
    format!("请测试订单 {order}:金额为 199,状态为 paid")
}

pub fn query(order: &str) -> (&'static str, Value) {
    ("query_order_detail", json!({ "order_id": order }))
}

/// The whole plan for [`task`] in one reply.
pub fn whole_plan(order: &str) -> Reply {
    let checks =
        [("check_order_amount", json!({"expected": 199})), ("check_order_status", json!({"expected": "paid"}))];
    model::tool_calls(std::iter::once(query(order)).chain(checks))
}

pub fn good_order(id: &str) -> Value {
    json!({"code": 200, "message": "success", "data": {"order_id": id, "amount": 199.0, "status": "paid", "user_id": "USER001"}})
}

/// A server with nothing but `GET /api/orders/{id}`, which counts its requests.
pub fn bare_orders() -> Server {
    Server::start(|request| match request.path.strip_prefix("/api/orders/") {
        Some("ORDER1001") => Reply::json(200, good_order("ORDER1001")),
        Some("ORDER1002") => {
            let data = json!({"order_id": "ORDER1002", "amount": -20.0, "status": "unknown", "user_id": "USER002"});
            Reply::json(200, json!({"code": 200, "message": "success", "data": data}))
        }
        Some("SERVER_ERROR") => Reply::json(500, json!({"message": "Internal Server Error"})),
        Some("SLOW") => Reply::never(),
        _ => Reply::json(404, json!({"message": "Order not found"})),
    })
}

/// Runs a task with the tool-calling planner alone, and gives the JSON report.
pub fn plan(sandbox: &Sandbox, url: &str, llm: &ScriptedModel, task: &str, flags: &[&str]) -> Output {
    let args = ["run", task, "--base-url", url, "--planner", "tool-calling", "--no-explain", "--format", "json"];
    sandbox.command(args).args(flags).envs(llm.env()).run()
}

pub fn finish() -> (&'static str, Value) {
    ("finish", json!({}))
}

pub fn check(check: &str, quote: &str) -> (&'static str, Value) {
    ("check", json!({"check": check, "quote": quote}))
}

/// A qualified model that sends these replies in turn and then gives up, and that reviews with `reviewer`.
pub fn planner(replies: Vec<Vec<(&'static str, Value)>>, reviewer: fn(&Shown) -> Value) -> ScriptedModel {
    ScriptedModel::qualified(move |request| {
        if let Some(shown) = Shown::of(request) {
            return model::text(reviewer(&shown).to_string());
        }
        let round =
            request["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "assistant").count();
        let calls = replies.get(round).cloned().unwrap_or_else(|| vec![("decline", json!({"reason": "no more"}))]);
        if request.get("tools").is_some() {
            return model::tool_calls(calls);
        }
        let calls: Value =
            calls.into_iter().map(|(tool, arguments)| json!({"tool": tool, "arguments": arguments})).collect();
        model::text(json!({"calls": calls}).to_string())
    })
}

/// All that the planner was told in its last conversation.
pub fn told(llm: &ScriptedModel) -> String {
    let last = llm.task_requests().into_iter().rfind(|request| request.get("tools").is_some()).unwrap();
    let messages = last["messages"].as_array().unwrap().iter().skip(2);
    messages.filter_map(|message| message["content"].as_str()).collect()
}

/// A sandbox whose project has no spec, and allows writes.
pub fn writable(url: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("test-agent.toml", format!("[env.test]\nbase_url = \"{url}\"\nwrites = true\n"));
    sandbox
}

/// The example project, logged in to `mock`.
pub fn shop(mock: &Mock) -> Sandbox {
    let sandbox = Sandbox::copy_of(repo_dir().join("docs/examples/shop"));
    sandbox.write(".env", sandbox.read(".env.example"));
    sandbox.write("test-agent.toml", sandbox.read("test-agent.toml").replace("http://127.0.0.1:8000", mock.url()));
    sandbox
}
