//! A library whose every answer is a 200 with `{code, msg, data}`: setting up for it, tasks on it, and their causes.

use e2e::{Output, Reply, Sandbox, ScriptedModel, Server, Value, json, model};

const ENVELOPE: &str =
    "[envelope]\nok = '$.code == 1'\nmessage = '$.msg'\nexpired = '$.code == 4010'\nbroken = '$.code == 5000'\n";

fn spec() -> Value {
    let answers = |data: Value| {
        let wrapped = json!({"code": {"type": "integer"}, "msg": {"type": "string"}, "data": data});
        json!({"200": {"description": "", "content": {"application/json": {"schema": {"properties": wrapped}}}}})
    };
    let book = json!({"properties": {"bookId": {"type": "integer"}, "price": {"type": "number"}}});
    let id =
        |name| json!([{"name": name, "in": "query", "required": true, "schema": {"type": "integer"}, "example": 7}]);
    let body = |name: &str| {
        let schema = json!({"required": [name], "properties": {name: {"type": "integer"}}});
        json!({"required": true, "content": {"application/json": {"schema": schema}}})
    };
    json!({
        "openapi": "3.0.0",
        "info": {"title": "Library"},
        "components": {"securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "token"}}},
        "paths": {
            "/book/detail": {"get": {"parameters": id("bookId"), "responses": answers(book.clone())}},
            "/review": {"get": {"parameters": id("authorId"), "responses": answers(json!({}))}},
            "/reader/me": {"get": {"security": [{"key": []}], "responses": answers(json!({}))}},
            "/book/search": {"post": {"responses": answers(json!({}))}},
            "/book/list": {"post": {"summary": "Create a reading list", "responses": answers(json!({}))}},
            "/book/cancel": {"post": {"requestBody": body("bookId"), "responses": answers(book)}},
        },
    })
}

fn library() -> Server {
    Server::start(|request| {
        let (code, msg, data) = match (request.path.as_str(), request.param("bookId")) {
            ("/api/schema/", _) => return Reply::json(200, spec()),
            ("/reader/me", _) if request.header("token") != Some("good-token") => (4010, "请先登录", Value::Null),
            ("/book/detail", Some("8")) => (2001, "图书不存在", Value::Null),
            ("/book/detail", Some("9")) => (2002, "库存不足", Value::Null),
            ("/book/detail", Some("10")) => (5000, "系统繁忙", Value::Null),
            ("/book/detail" | "/book/cancel" | "/reader/me" | "/review", _) => {
                (1, "success", json!({"bookId": 7, "price": 12.5}))
            }
            _ => return Reply::status(404),
        };
        Reply::json(200, json!({"code": code, "msg": msg, "data": data}))
    })
}

fn project(server: &Server, more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let url = server.url();
    sandbox.write("test-agent.toml", format!("spec = '{url}/api/schema/'\n[env.test]\nbase_url = '{url}'\n{more}"));
    sandbox
}

fn finding(run: &Output, subject: &str) -> Value {
    run.json()["findings"].as_array().unwrap().iter().find(|one| one["subject"] == subject).cloned().unwrap_or_default()
}

#[test]
fn init_writes_the_envelope_that_the_answers_show_and_only_proposes_safe() {
    let (sandbox, server) = (Sandbox::new(), library());
    sandbox.run(["init", "--base-url", server.url()]).assert_code(0).assert_stdout_has("[envelope]");
    let written = sandbox.read("test-agent.toml");
    for line in ["\nok = \"$.code == 1\"\n", "\nexpired = \"$.code == 4010\"", "\n# safe = [\"POST /book/search\"]\n"] {
        assert!(written.contains(line), "{line} in {written}");
    }
    assert!(server.requests().iter().all(|request| request.method == "GET"));
    sandbox.run(["test", "cases"]).assert_code(0);
    assert_eq!(server.lines().last().unwrap(), "GET /book/detail?bookId=7");
}

#[test]
fn doctor_proposes_the_envelope_and_with_one_sees_a_token_refused_inside_a_200() {
    let server = library();
    let identities = "[identity.good]\nheaders.token = 'good-token'\n[identity.stale]\nheaders.token = 'stale-token'\n";
    let run = project(&server, identities).run(["doctor", "--format", "json"]);
    assert!(finding(&run, "envelope")["message"].as_str().unwrap().contains("ok = \"$.code == 1\""), "{run}");

    let run = project(&server, &format!("{identities}{ENVELOPE}")).run(["doctor", "--format", "json"]);
    assert_eq!(finding(run.assert_code(3), "envelope"), Value::Null);
    assert_eq!(finding(&run, "identity.good")["message"], "accepted by GET /reader/me");
    assert!(finding(&run, "identity.stale")["message"].as_str().unwrap().contains("请先登录"), "{run}");
}

#[test]
fn a_service_that_uses_http_statuses_gets_no_envelope() {
    let (sandbox, mock) = (Sandbox::new(), e2e::Mock::start());
    let run = sandbox.run(["init", "--base-url", mock.url(), "--format", "json"]);
    assert_eq!(run.assert_code(0).json()["envelope"], Value::Null);
}

#[test]
fn diagnosis_reads_the_business_code() {
    let server = library();
    let sandbox = project(&server, ENVELOPE);
    for (request, check, category, words) in [
        ("/book/detail?bookId=8", "$.data.price == 1", "data", "does not exist: 2001 图书不存在"),
        ("/book/detail?bookId=9", "outcome == \"ok\"", "data", "conflicts"),
        ("/book/detail?bookId=9", "$.code == 1", "data", "conflicts"),
        ("/book/detail?bookId=9", "$.code == 2001", "unknown", "another code"),
        ("/book/detail?bookId=10", "outcome == \"rejected\"", "unknown", "fault of its own"),
        ("/reader/me", "$.data.price == 1", "test", "identity"),
        ("/book/detail?bookId=7", "$.code == 4030", "code", "expected to refuse"),
        ("/book/detail?bookId=7", "outcome != \"ok\"", "code", "expected to refuse"),
        ("/book/detail?bookId=7", "$.data.price == 1", "data", "stored data"),
    ] {
        sandbox
            .write("a.yaml", json!({"steps": [{"request": format!("GET {request}"), "expect": [check]}]}).to_string());
        let diagnosis = &sandbox.run(["test", "a.yaml", "--format", "json"]).json()["cases"][0]["diagnosis"];
        assert_eq!(diagnosis["category"], category, "{request} {check}: {diagnosis}");
        assert!(diagnosis["summary"].as_str().unwrap().contains(words), "{request} {check}: {diagnosis}");
    }
}

#[test]
fn an_id_in_the_query_or_the_body_names_a_thing_as_one_in_the_path_does() {
    let server = library();
    let sandbox = project(&server, ENVELOPE);
    let last = || server.requests().pop().unwrap();
    sandbox.run(["run", "The price of book 7 is 12.5"]).assert_code(0);
    assert_eq!(last().line(), "GET /book/detail?bookId=7");
    sandbox.run(["run", "The price of book 7 is 13"]).assert_code(1);
    sandbox.run(["run", "Cancel book 7", "--allow-writes"]);
    assert_eq!((last().line().as_str(), last().json()), ("POST /book/cancel", json!({"bookId": 7})));
    // The id of `/review?authorId=` is not a review's.
    sandbox.run(["run", "The price of review 7 is 12.5"]).assert_code(4);
}

#[test]
fn the_planner_is_told_of_the_envelope() {
    let server = library();
    let llm = ScriptedModel::replies([model::tool_call("decline", json!({"reason": "no"}))]);
    project(&server, ENVELOPE).command(["run", "The price of book 7 is 12.5"]).envs(llm.env()).run();
    assert!(llm.requests()[0].to_string().contains("a call succeeded if $.code == 1; the message is $.msg"));
}
