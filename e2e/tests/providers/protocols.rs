//! Streamed replies, and the Responses API.

use std::sync::Mutex;

use e2e::{Invocation, Reply, Sandbox, ScriptedModel, Server, Value, json, model};

use crate::ask;

/// A turn in which the model must look up book 7, and then say hello.
fn look_up(sandbox: &Sandbox) -> Invocation {
    sandbox.write(
        "test-agent.toml",
        "[agent.bare]\nsystem = 'Be brief.'\n[agent.bare.tools.find]\ndescription = 'Finds'\n",
    );
    let turn = "{user_input: hi, tool_arguments: {find: {id: 7}}, response_contains: hello}";
    sandbox.write(
        "a.yaml",
        format!("agent: bare\nmax_latency_ms: 90000\ntool_results: {{find: Emma}}\nsteps: [{turn}]\n"),
    );
    sandbox.command(["scenario", "a.yaml", "--report-json", "r.json"])
}

fn hello() -> Reply {
    model::stream([model::delta(json!({"content": "hel"})), model::delta(json!({"content": "lo"})), json!("[DONE]")])
}

#[test]
fn a_model_that_only_streams_is_asked_for_streams_and_gets_its_reasoning_back() {
    let call = |piece: Value| model::delta(json!({"tool_calls": [piece]}));
    let calling = model::stream([
        model::delta(json!({"role": "assistant", "reasoning_content": "Look "})),
        model::delta(json!({"role": "assistant", "reasoning_content": "it up.", "content": null})),
        call(json!({"index": 0, "id": "a", "extra_content": {"signature": "c2ln"}, "function": {"name": "find"}})),
        call(json!({"index": 1, "id": "b", "function": {"name": "find", "arguments": "{\"id\":"}})),
        call(json!({"index": 0, "id": "", "function": {"arguments": "{\"id\":7}"}})),
        call(json!({"index": 1, "function": {"arguments": "8}"}})),
        json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}),
        json!({"choices": [], "usage": {"prompt_tokens": 31, "completion_tokens": 4}}),
    ]);
    let refusals =
        ["This model only support stream mode", "Unknown field stream_options"].map(|why| model::error(400, why));
    let (sandbox, llm) = (Sandbox::new(), ScriptedModel::replies(refusals.into_iter().chain([calling, hello()])));
    look_up(&sandbox).envs(llm.env()).run().assert_code(0);
    let last = llm.requests().pop().unwrap();
    assert_eq!((&last["stream"], last.get("stream_options")), (&json!(true), None));
    let function = |id: u8| json!({"name": "find", "arguments": format!("{{\"id\":{id}}}")});
    let calls = json!([
        {"id": "a", "type": "function", "extra_content": {"signature": "c2ln"}, "function": function(7)},
        {"id": "b", "type": "function", "function": function(8)},
    ]);
    assert_eq!(
        last["messages"][2],
        json!({"role": "assistant", "reasoning_content": "Look it up.", "tool_calls": calls})
    );
    assert_eq!(sandbox.read_json("r.json")["model"]["prompt_tokens"], 31);
}

#[test]
fn a_gateway_that_times_out_is_asked_for_a_stream_unless_it_has_none() {
    let late = || Reply::html(504, "<h1>Gateway Time-out</h1>");
    let llm = ScriptedModel::start(move |request| if request["stream"] == true { hello() } else { late() });
    ask(&Sandbox::new()).envs(llm.env()).run().assert_code(0);

    let llm = ScriptedModel::replies([late(), model::error(400, "'stream' is not allowed"), model::text("hello")]);
    ask(&Sandbox::new()).envs(llm.env()).run().assert_code(0);
    assert_eq!(llm.requests()[2].get("stream"), None);
}

#[test]
fn a_stream_that_stops_or_fails_midway_is_asked_for_again_and_never_used() {
    let half = || model::delta(json!({"content": "good"}));
    let failing = model::stream([half(), json!({"error": {"message": "Lost the worker"}}), json!("[DONE]")]);
    let llm = ScriptedModel::replies([model::stream([half()]), failing, hello()]);
    ask(&Sandbox::new()).envs(llm.env()).env("LLM_STREAM", "true").run().assert_code(0);
    assert!(llm.requests().iter().all(|request| request["stream"] == true));
    ask(&Sandbox::new()).envs(llm.env()).env("LLM_STREAM", "maybe").run().assert_code(2).assert_has("LLM_STREAM");
}

fn response(output: Value) -> Value {
    json!({"status": "completed", "error": null, "output": output, "usage": {"input_tokens": 40, "output_tokens": 2}})
}

fn saying(text: &str) -> Value {
    json!([{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}])
}

/// Refuses chat completions, and gives these replies at `/v1/responses`.
fn responses_only(refusal: &'static str, replies: Vec<Reply>) -> Server {
    let left = Mutex::new(replies.into_iter());
    Server::start(move |request| match request.path.as_str() {
        "/v1/responses" => left.lock().unwrap().next().unwrap_or_else(|| Reply::text(404, "no such page")),
        _ => model::error(400, refusal),
    })
}

#[test]
fn a_model_that_calls_tools_only_on_the_responses_api_is_asked_there_with_the_whole_conversation() {
    let calling = response(json!([
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2VhbGVk"},
        {"type": "reasoning", "id": "rs_2", "summary": []},
        {"type": "function_call", "id": "fc_1", "call_id": "a", "name": "find", "arguments": "{\"id\":7}"},
    ]));
    let replies = vec![Reply::json(200, calling), Reply::json(200, response(saying("hello")))];
    let server = responses_only("Function tools with reasoning_effort are not supported. Use /v1/responses.", replies);
    let sandbox = Sandbox::new();
    look_up(&sandbox).env("LLM_BASE_URL", server.url()).env("LLM_MODEL", "m").run().assert_code(0);
    let parameters = json!({"type": "object", "properties": {}});
    let expected = json!({
        "model": "m", "temperature": 0, "store": false, "include": ["reasoning.encrypted_content"],
        "tools": [{"type": "function", "name": "find", "description": "Finds", "parameters": parameters, "strict": false}],
        "input": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "hi"},
            {"type": "reasoning", "summary": [], "encrypted_content": "c2VhbGVk"},
            {"type": "function_call", "call_id": "a", "name": "find", "arguments": "{\"id\":7}"},
            {"type": "function_call_output", "call_id": "a", "output": "Emma"},
        ],
    });
    assert_eq!(server.requests().pop().unwrap().json(), expected);
    assert_eq!(sandbox.read_json("r.json")["model"]["prompt_tokens"], 80);
}

#[test]
fn the_responses_api_can_be_named_and_streamed_and_its_failures_are_tried_again() {
    let failed = json!({"status": "failed", "output": [], "error": {"code": "server_error", "message": "Oops"}});
    let events = [
        json!({"type": "response.created", "response": {"status": "in_progress", "error": null}}),
        json!({"type": "response.output_item.done", "item": saying("hello")[0]}),
        json!({"type": "response.completed", "response": response(json!([]))}),
    ];
    let refusal = model::error(400, "Encrypted content is not supported with this model.");
    let replies = vec![refusal, Reply::json(200, failed), model::stream(events[..2].to_vec()), model::stream(events)];
    let server = responses_only("Not here", replies);
    let url = format!("{}/v1/responses", server.url());
    ask(&Sandbox::new())
        .envs([("LLM_BASE_URL", &*url), ("LLM_MODEL", "m"), ("LLM_STREAM", "true")])
        .run()
        .assert_code(0);
    assert_eq!(server.lines(), ["POST /v1/responses"; 4]);
    let last = server.requests().pop().unwrap().json();
    assert_eq!((&last["stream"], last.get("include"), last.get("stream_options")), (&json!(true), None, None));
}

#[test]
fn json_is_asked_for_in_the_responses_apis_own_way() {
    let server =
        responses_only("This model is only supported in v1/responses", vec![Reply::json(200, response(saying("{}")))]);
    let flags = ["run", "Look at ORDER7 somehow", "--planner", "guided", "--base-url", server.url()];
    Sandbox::new().command(flags).env("LLM_BASE_URL", server.url()).env("LLM_MODEL", "m").run().assert_code(3);
    let asked = server.requests()[1].json();
    let format = &asked["text"]["format"];
    assert_eq!((&format["type"], &format["schema"]["type"]), (&json!("json_schema"), &json!("object")), "{asked}");
    assert!(asked.get("response_format").is_none() && asked.get("max_tokens").is_none(), "{asked}");
}

#[test]
fn a_gateway_without_the_responses_api_leaves_the_first_refusal_standing() {
    let server =
        responses_only("Function tools with reasoning_effort are not supported. Use /v1/responses.", Vec::new());
    let sandbox = Sandbox::new();
    let run = look_up(&sandbox).env("LLM_BASE_URL", server.url()).env("LLM_MODEL", "m").run();
    run.assert_code(3).assert_has("cannot call tools");
    assert_eq!(server.lines().iter().filter(|line| line.ends_with("/responses")).count(), 1);
}
