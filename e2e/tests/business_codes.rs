//! A library whose every answer is a 200 with `{code, msg, data}`: setting up for it, tasks on it, and their causes.

use e2e::{Mock, Output, Reply, Sandbox, ScriptedModel, Server, Value, json, model};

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
            ("/book/detail", Some("11")) => (2003, "参数错误", Value::Null),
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
        ("/book/detail?bookId=9", "$.code == ${success}", "data", "conflicts"),
        ("/book/detail?bookId=11", "$.code == ${success}", "test", "refused a request that was expected to succeed"),
        ("/book/detail?bookId=11", "$.code in [1, 2]", "test", "expected to succeed: 2003 参数错误"),
        ("/book/detail?bookId=11", "outcome == \"ok\"", "test", "expected to succeed"),
        ("/book/detail?bookId=11", "$.code == ${absent}", "unknown", "another code"),
        ("/book/detail?bookId=10", "outcome == \"rejected\"", "unknown", "fault of its own"),
        ("/reader/me", "$.data.price == 1", "test", "identity"),
        ("/book/detail?bookId=7", "$.code == 4030", "code", "expected to refuse"),
        ("/book/detail?bookId=7", "outcome != \"ok\"", "code", "expected to refuse"),
        ("/book/detail?bookId=7", "$.data.price == 1", "data", "stored data"),
    ] {
        let steps = json!([{"request": format!("GET {request}"), "expect": [check]}]);
        sandbox.write("a.yaml", json!({"vars": {"success": 1, "absent": 2001}, "steps": steps}).to_string());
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
fn a_check_that_forgets_the_pages_is_not_blamed_on_the_service() {
    let server = library();
    let sandbox = project(&server, ENVELOPE);
    let step = "{request: GET /book/detail?bookId=7, paginate: {items: '$.data.*'}, expect: $.data.price == 12.5}";
    sandbox.write("a.yaml", format!("steps: [{step}]"));
    let diagnosis = &sandbox.run(["test", "a.yaml", "--format", "json"]).json()["cases"][0]["diagnosis"];
    assert_eq!(diagnosis["category"], "test", "{diagnosis}");
    assert!(diagnosis["summary"].as_str().unwrap().contains("$.pages[0].data.price"), "{diagnosis}");
}

#[test]
fn the_planner_is_told_of_the_envelope() {
    let server = library();
    let llm = ScriptedModel::replies([model::tool_call("decline", json!({"reason": "no"}))]);
    project(&server, ENVELOPE).command(["run", "The price of book 7 is 12.5"]).envs(llm.env()).run();
    assert!(llm.requests()[0].to_string().contains("a call succeeded if $.code == 1; the message is $.msg"));
}

/// The shop of the guide, in which ORDER500001 is paid and so cannot be cancelled.
fn shop(mock: &Mock, token: &str) -> Sandbox {
    let (sandbox, url) = (Sandbox::new(), mock.url());
    let envelope = "[envelope]\nok = '$.code == 0'\nmessage = '$.msg'\nexpired = '$.code == 40100'\n";
    let target = format!("[env.test]\nbase_url = '{url}'\nidentity = 'a'\n[identity.a]\nbearer = '{token}'\n");
    sandbox.write("test-agent.toml", format!("spec = '{url}/openapi.json'\n{envelope}{target}"));
    sandbox
}

#[test]
fn what_is_expected_of_an_answer_is_checked_on_the_action() {
    for task in [
        "Cancel order ORDER500001, expect code 40900",
        "Cancel order ORDER500001, expect $.code == 40900",
        "Cancel order ORDER500001, the code should be 40900 and its status is paid",
        "Cancel order ORDER500001, its status should be paid and the code is 40900",
        "Cancel order ORDER500001, it should be refused",
        "Cancel order ORDER500001, it should be refused and the message contains \"created order\"",
        "取消订单 ORDER500001，应该失败",
        "取消订单 ORDER500001，业务码应为 40900",
    ] {
        for (mock, code) in [(Mock::builder(), 0), (Mock::builder().bug("cancel-paid"), 1)] {
            let mock = mock.envelope().start();
            shop(&mock, &mock.token("alice")).run(["run", task, "--allow-writes"]).assert_code(code);
        }
    }
}

#[test]
fn a_read_never_answers_for_a_refused_action() {
    let server = Server::start(|request| match request.path.as_str() {
        "/api/schema/" => Reply::json(200, spec()),
        "/book/cancel" => Reply::json(200, json!({"code": 2002, "msg": "no", "data": null})),
        _ => Reply::json(200, json!({"code": 1, "msg": "success", "data": {"bookId": 7, "price": 12.5}})),
    });
    for envelope in [ENVELOPE, ""] {
        let run = |task: &str| project(&server, envelope).run(["run", task, "--allow-writes"]);
        run("Cancel book 7, expect code 1").assert_code(1);
        run("Cancel book 7, the msg should be \"success\" and the code is 1").assert_code(1);
        let sent = server.requests().len();
        for task in ["Cancel book 7, then the code should be 1", "Cancel book 7, its code should be 1"] {
            run(task).assert_code(4);
        }
        assert!(server.requests()[sent..].iter().all(|request| request.method == "GET"));
    }
}

#[test]
fn absence_needs_the_services_code() {
    let mock = Mock::builder().envelope().start();
    let sandbox = shop(&mock, &mock.token("alice"));
    for task in ["Order ORDER9 does not exist", "Looking up order ORDER9 returns not found"] {
        sandbox.run(["run", task]).assert_code(4).assert_has("expect code N");
    }
    sandbox.run(["run", "订单 ORDER9 不存在"]).assert_code(4).assert_has("业务码应为 N");
    for task in ["Order ORDER9 does not exist, expect code 40400", "订单 ORDER9 不存在，业务码应为 40400"] {
        sandbox.run(["run", task]).assert_code(0);
        let existing = task.replace("ORDER9", "ORDER500001");
        sandbox.run(["run", &existing]).assert_code(1);
        assert_ne!(shop(&mock, "dead-token").run(["run", &existing]).code, 0);
    }
}

#[test]
fn doctor_sees_an_envelope_that_reads_the_wrong_field() {
    let run = project(&library(), "[envelope]\nok = '$.cod == 1'").run(["doctor", "--format", "json"]);
    assert!(finding(&run, "envelope")["message"].as_str().unwrap().contains("ok = \"$.code == 1\""), "{run}");
}

#[test]
fn a_code_for_no_such_route_is_no_refusal() {
    for (message, task, code) in [
        ("接口不存在", "GET /book/detial should be refused", 4),
        ("接口不存在", "GET /book/detial should be refused, $.code == 2001", 0),
        ("图书不存在", "GET /book/detial should be refused", 0),
    ] {
        let escaped: String = message.chars().map(|c| format!("\\u{:04x}", u32::from(c))).collect();
        let server = Server::start(move |_| Reply::json_text(200, format!(r#"{{"code": 2001, "msg": "{escaped}"}}"#)));
        let sandbox = Sandbox::new();
        sandbox.write("test-agent.toml", ENVELOPE);
        sandbox.run(["run", task, "--base-url", server.url()]).assert_code(code);
    }
}
