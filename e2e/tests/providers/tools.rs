//! What providers demand of tools and of the history, and what `doctor` finds out about it.

use e2e::{Output, Reply, Sandbox, ScriptedModel, Server, Shown, Value, json, model};

/// The first thing in a schema that some provider refuses.
fn flaw(schema: &Value) -> Option<String> {
    if !schema["type"].is_string() || (schema["type"] == "array" && schema["items"].is_null()) {
        return Some(format!("{schema} has no type"));
    }
    let is_safe = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let mut properties = schema["properties"].as_object().into_iter().flatten();
    let inner =
        properties.find_map(|(name, inner)| if is_safe(name) { flaw(inner) } else { Some(format!("bad key {name}")) });
    inner.or_else(|| schema.get("items").and_then(flaw))
}

/// Refuses such tools, and otherwise makes these calls.
fn strict(calls: Vec<(&'static str, Value)>) -> ScriptedModel {
    ScriptedModel::qualified(move |request| {
        if let Some(shown) = Shown::of(request) {
            return model::text(shown.approval().to_string());
        }
        match request["tools"].as_array().into_iter().flatten().find_map(|tool| flaw(&tool["function"]["parameters"])) {
            Some(flaw) => model::error(400, &flaw),
            None => model::tool_calls(calls.clone()),
        }
    })
}

fn library() -> (Sandbox, Server) {
    let (sandbox, server) = (Sandbox::new(), Server::start(|_| Reply::json(200, json!({"total": 2}))));
    let parameters = ["page[size]", "page_size", "$top", "书名"]
        .map(|name| json!({"name": name, "in": "query", "required": true, "schema": {"type": "integer"}}));
    let responses = json!({"200": {"description": "ok"}});
    let body = json!({"content": {"application/json": {"schema": {"type": "array"}}}});
    let paths = json!({"/books": {
        "get": {"operationId": "listBooks", "parameters": parameters, "responses": responses},
        "post": {"operationId": "addBooks", "requestBody": body, "responses": responses},
    }});
    sandbox.write("api.json", json!({"openapi": "3.0.0", "info": {"title": "Books"}, "paths": paths}).to_string());
    sandbox.write("test-agent.toml", format!("spec = 'api.json'\n[env.test]\nbase_url = '{}'\n", server.url()));
    (sandbox, server)
}

fn plan(task: &str, tool: &'static str, arguments: Value) -> e2e::Request {
    let (sandbox, server) = library();
    let check = json!({"check": "$.total == 2", "quote": task});
    let llm = strict(vec![(tool, arguments), ("check", check), ("finish", json!({}))]);
    let run = sandbox.command(["run", task, "--planner", "tool-calling", "--allow-writes"]).envs(llm.env()).run();
    run.assert_code(0);
    server.requests().pop().unwrap()
}

#[test]
fn names_that_providers_refuse_are_offered_safely_and_reach_the_service_as_they_are() {
    let arguments = json!({"page_size_2": 5, "page_size": 6, "top": 7, "field": 8});
    let sent = plan("Browsing the shelf with 5, 6, 7 and 8 ought to yield a total of 2", "listBooks", arguments);
    let query = sent.query.replace("%5B", "[").replace("%5D", "]").replace("%24", "$");
    assert_eq!(query, "page[size]=5&page_size=6&$top=7&%E4%B9%A6%E5%90%8D=8");
}

#[test]
fn a_body_of_any_type_gets_through_properties_that_have_one_type_each() {
    let task = "Add Emma to the shelf, which ought to yield a total of 2";
    for (name, given, sent) in [
        ("json", json!({"title": "Emma"}), r#"{"title":"Emma"}"#),
        ("json_as_text", json!(r#"["Emma"]"#), r#"["Emma"]"#),
        ("body", json!(r#"{"title":  "Emma"}"#), r#"{"title":  "Emma"}"#),
    ] {
        assert_eq!(plan(task, "call", json!({"request": "POST /books", "quote": task, name: given})).text(), sent);
    }
}

#[test]
fn a_bare_models_loose_schema_is_given_types_and_its_call_is_read_back() {
    let sandbox = Sandbox::new();
    let tool = "properties = { 'x.any' = {}, tags = { type = 'array' }, size = { enum = [1, 2] } }";
    sandbox.write(
        "test-agent.toml",
        format!("[agent.bare]\nsystem = 'Hi'\n[agent.bare.tools.find]\nparameters = {{ {tool} }}"),
    );
    let turn = "{user_input: hi, tool_arguments: {find: {x.any: {a: 1}, tags: [1, b]}}}";
    sandbox.write("a.yaml", format!("agent: bare\nmax_latency_ms: 90000\nsteps: [{turn}]\n"));
    let call = model::tool_call("find", json!({"x_any": "{\"a\": 1}", "tags": ["1", "b"]}));
    let llm = ScriptedModel::replies([call, model::text("Done.")]);
    sandbox.command(["scenario", "a.yaml"]).envs(llm.env()).run().assert_code(0);
    assert_eq!(flaw(&llm.requests()[0]["tools"][0]["function"]["parameters"]), None);
}

#[test]
fn an_empty_reply_does_not_go_back_empty() {
    let (sandbox, _server) = library();
    let llm = ScriptedModel::qualified(|_| model::text("<think>Hm.</think> "));
    sandbox.command(["run", "Browse the shelf somehow", "--planner", "tool-calling"]).envs(llm.env()).run();
    let messages = llm.task_requests().into_iter().flat_map(|request| request["messages"].as_array().unwrap().clone());
    let own: Vec<_> = messages.filter(|message| message["role"] == "assistant").collect();
    assert!(!own.is_empty() && own.iter().all(|message| message["content"] == "(no reply)"), "{own:?}");
}

fn doctor(llm: &ScriptedModel, name: &str) -> Output {
    let (sandbox, _server) = library();
    sandbox.command(["doctor"]).envs(llm.env()).env("LLM_MODEL", name).run()
}

#[test]
fn doctor_offers_the_projects_own_tools_and_says_when_they_are_what_is_refused() {
    let llm = strict(vec![("echo", json!({"word": "ready"}))]);
    doctor(&llm, "scripted").assert_code(0).assert_has("answers and calls tools");
    assert!(["listBooks", "call", "check"].iter().all(|name| model::tool_names(&llm.requests()[0]).contains(name)));

    let llm = ScriptedModel::qualified(|request| match model::tool_names(request).len() {
        1 => model::tool_call("echo", json!({"word": "ready"})),
        _ => model::error(400, "tools.0.input_schema is invalid"),
    });
    doctor(&llm, "scripted").assert_code(3).assert_has("this project's tools").assert_has("tools.0.input_schema");
}

#[test]
fn doctor_lists_the_endpoints_models_when_the_name_is_not_among_them() {
    let llm = ScriptedModel::start(|_| model::error(400, "That will not do"));
    doctor(&llm, "retired-chat")
        .assert_code(3)
        .assert_has("models (1): scripted")
        .assert_has("in place of retired-chat");
    let listing = llm.server().requests().pop().unwrap();
    assert_eq!(listing.header("authorization").unwrap(), format!("Bearer {}", ScriptedModel::API_KEY));
    doctor(&llm, "scripted").assert_code(3).assert_lacks("models (1)");
}
