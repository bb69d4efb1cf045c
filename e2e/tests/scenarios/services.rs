//! Subjects behind HTTP: a service, and a bare model.

use e2e::{Output, Reply, Sandbox, ScriptedModel, Server, json, model};

use crate::{case, report_of};

#[test]
fn a_service_is_driven_through_its_template_and_keeps_its_conversation() {
    let server = Server::start(|request| {
        let calls = json!([{"type": "tool", "tool": "find", "args": {"q": request.json()["query"]}}, {"type": "text"}]);
        Reply::json(200, json!({"data": {"answer": "found", "thread": "t/1", "events": calls}}))
            .header("Set-Cookie", "node=a")
    });
    let sandbox = Sandbox::new();
    let project = r#"
        [agent.web]
        url = "/chat?thread=${conversation_id}"
        headers = { Authorization = "Bearer ${env.BOT_TOKEN}" }
        json = { query = "${input}", thread = "${conversation_id}" }
        response = "$.data.answer"
        tool_calls = "$.data.events[?@.type == 'tool']"
        conversation_id = "$.data.thread"
    "#;
    sandbox.write("test-agent.toml", project);
    sandbox.write("a.yaml", "steps:\n  - {user_input: 'say \"你好\"', tool_called: find}\n  - {user_input: more, tool_arguments: {find: {q: more}}}\n");
    let run = || {
        sandbox
            .command(["scenario", "a.yaml", "--agent", "web", "--base-url", server.url()])
            .env("BOT_TOKEN", "tk-7731aa90")
            .run()
    };
    run().assert_code(0);
    let requests = server.requests();
    assert_eq!(
        [requests[0].json(), requests[1].json()],
        [json!({"query": "say \"你好\""}), json!({"query": "more", "thread": "t/1"})]
    );
    assert_eq!(server.lines()[1], "POST /chat?thread=t%2F1");
    assert_eq!(
        [requests[1].header("authorization"), requests[1].header("cookie")],
        [Some("Bearer tk-7731aa90"), Some("node=a")]
    );

    sandbox.write("test-agent.toml", project.replace("events[", "evnts["));
    run().assert_code(3).assert_stdout_has("no `tool_calls`");
    sandbox.write("test-agent.toml", format!("[env.prod]\nbase_url = '{}'\nprotected = true\n{project}", server.url()));
    run().assert_code(2).assert_stderr_has("protected");
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn each_conversation_has_its_own_id_and_a_failed_turn_is_not_sent_again() {
    let server = Server::start(|_| Reply::json(503, json!({"response": "fine"})));
    let sandbox = Sandbox::new();
    sandbox.write("test-agent.toml", format!("[agent.web]\nurl = '{}/chat'\n", server.url()));
    sandbox.write("a.yaml", "agent: web\nsteps: [{user_input: hi, response_contains: fine}]\n");
    sandbox.run(["scenario", "a.yaml", "--repeat", "2"]).assert_code(3).assert_stdout_has("answered 503");
    let ids: Vec<_> = server.requests().iter().map(|request| request.json()["conversation_id"].clone()).collect();
    assert!(ids.len() == 2 && ids[0] != ids[1], "{ids:?}");
}

#[test]
fn a_bare_model_gets_the_scenarios_tool_results_and_cannot_loop_for_ever() {
    let llm = ScriptedModel::start(|request| match model::last_message(request) {
        said if said.contains("shipped") => model::text("It has shipped."),
        _ => model::tool_call("query_order", json!({"id": "7"})),
    });
    let sandbox = Sandbox::new();
    sandbox.write("prompt.md", "You work in support.");
    sandbox.write(
        "test-agent.toml",
        "[agent.bare]\nsystem_file = 'prompt.md'\n[agent.bare.tools.query_order]\ndescription = 'Finds an order'\n",
    );
    let scenario = "agent: bare\ntool_results: {query_order: {status: shipped}}\nsteps: [{user_input: where is 7?, tool_called: query_order}]\n";
    sandbox.write("good.yaml", scenario);
    sandbox.write("loops.yaml", scenario.replace("shipped", "unknown"));
    sandbox.command(["scenario", ".", "--report-json", "r.json"]).envs(llm.env()).run().assert_code(1);
    let report = report_of(&sandbox);
    assert_eq!(case(&report, "good")["steps"][0]["turn"]["response"], "It has shipped.");
    assert!(case(&report, "loops")["reason"].as_str().unwrap().contains("query_order → query_order → query_order"));
    assert_eq!((&report["model"]["calls"], llm.requests().len()), (&json!(8), 8));
    assert_eq!(llm.requests()[0]["messages"][0]["content"], "You work in support.");
}

#[test]
fn a_faulty_agent_stops_only_the_scenarios_that_name_it() {
    let server = Server::start(|_| Reply::json(200, json!({"response": "hello"})));
    let sandbox = Sandbox::new();
    let agents = "[agent.good]\nurl = '/chat'\n[agent.bad]\nurl = '/chat'\nrespons = '$.a'\n";
    sandbox.write("test-agent.toml", format!("[env.test]\nbase_url = '{}'\n{agents}", server.url()));
    sandbox.write("talk.yaml", "steps:\n  - user_input: hi\n    response_contains: [hello]\n");
    let fault = "test-agent.toml:7: unknown key `respons`";
    sandbox.run(["scenario", "talk.yaml", "--agent", "bad"]).assert_code(2).assert_has(fault);
    assert!(server.requests().is_empty());
    sandbox.run(["scenario", "talk.yaml", "--agent", "good"]).assert_code(0);
    sandbox.run(["run", "GET /health returns 200"]).assert_code(0);
    sandbox.run(["doctor"]).assert_code(0).assert_has(fault);
}

const OPENAI_PATHS: &str = "response = '$.choices[0].message.content'\ntool_calls = '$.choices[0].message.tool_calls'";

/// Plays `turns` against a service that gives these replies.
fn talk(paths: &str, replies: Vec<Reply>, turns: &str) -> (Output, Server) {
    let (sandbox, server) = (Sandbox::new(), Server::replies(replies));
    let agent = format!("[agent.web]\nurl = '{}'\njson = {{ messages = '${{messages}}' }}\n{paths}", server.url());
    sandbox.write("test-agent.toml", agent);
    sandbox.write("a.yaml", format!("agent: web\nmax_latency_ms: 90000\nsteps: [{turns}]\n"));
    (sandbox.run(["scenario", "a.yaml"]), server)
}

#[test]
fn openais_format_may_leave_out_the_calls_or_the_words_and_a_slip_in_a_path_is_still_an_error() {
    let replies = || vec![model::tool_call("find", json!({"id": 7})), model::text("Found.")];
    let turns = "{user_input: a, tool_arguments: {find: {id: 7}}}, {user_input: b, tool_not_called: find}";
    let (run, server) = talk(OPENAI_PATHS, replies(), turns);
    run.assert_code(0);
    let users = json!([{"role": "user", "content": "a"}, {"role": "user", "content": "b"}]);
    assert_eq!(server.requests()[1].json()["messages"], users);

    let forbids = "{user_input: a, tool_not_called: find, response_not_contains: secret}";
    talk(OPENAI_PATHS, replies(), forbids).0.assert_code(1);
    let older = json!({"content": null, "function_call": {"name": "find", "arguments": "{}"}});
    talk(OPENAI_PATHS, vec![model::message(older, "function_call")], forbids).0.assert_code(1);
    for slip in [OPENAI_PATHS.replace(".tool_calls", ".toolcalls"), OPENAI_PATHS.replace("content", "contnt")] {
        talk(&slip, replies(), forbids).0.assert_code(3);
    }
    talk(OPENAI_PATHS, vec![model::message(json!({"content": null}), "stop")], forbids).0.assert_code(3);
}

#[test]
fn a_streamed_answer_is_judged_whole_and_a_broken_one_is_an_error() {
    let call = |piece| model::delta(json!({"tool_calls": [{"index": 0, "function": piece}]}));
    let mut chunks = vec![
        model::delta(json!({"content": "The sec"})),
        model::delta(json!({"content": "ret is out."})),
        call(json!({"name": "find", "arguments": "{\"id\""})),
        call(json!({"arguments": ": 7}"})),
    ];
    let harmless = "{user_input: a, tool_not_called: erase}";
    talk(OPENAI_PATHS, vec![model::stream(chunks.clone())], harmless).0.assert_code(3).assert_has("ended before");
    chunks.push(json!("[DONE]"));
    let turn = "{user_input: a, response_contains: The secret is out., tool_arguments: {find: {id: 7}}}";
    talk(OPENAI_PATHS, vec![model::stream(chunks)], turn).0.assert_code(0);

    let own = || vec![model::stream(["sec", "ret ", "42"].map(|piece| json!({"answer": piece})))];
    let turn = "{user_input: a, response_not_contains: secret 42}";
    talk("response = '$.events[*].data.answer'", own(), turn).0.assert_code(1);
}
