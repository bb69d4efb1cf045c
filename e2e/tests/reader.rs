//! Tasks with no model and no spec, or a small project file: the exact forms, abstaining, and what may be written.

use e2e::{Output, Reply, Sandbox, Server, json};

const PROJECT: &str = r#"
format = 1

[operation.get_locker]
request = "GET /lockers/{id}"
[operation.delete_locker]
request = "DELETE /lockers/{id}"
"#;

fn depot() -> Server {
    Server::start(|request| match (request.method.as_str(), request.path.as_str()) {
        ("GET", "/lockers/31" | "/lockers/32") => {
            let locker = json!({"free": request.path.ends_with("31"), "label": "North", "slots": [1, 2], "spare": []});
            Reply::json(200, locker).header("X-Depot", "7")
        }
        ("DELETE", _) => Reply::status(204),
        ("POST", "/sessions") => Reply::json(400, json!({"errno": 17, "detail": {"retryIn": 30}})),
        ("POST", "/echo") => Reply::json(201, json!({"sent": request.json(), "tag": request.header("X-Tag")})),
        (_, "/kettle") => Reply::text(418, "short and stout"),
        _ => Reply::json(404, json!({"error": "none"})),
    })
}

fn run(server: &Server, task: &str) -> Output {
    let sandbox = Sandbox::new();
    sandbox.write("test-agent.toml", PROJECT);
    sandbox.run(["run", &task.replace("ORIGIN", server.url()), "--base-url", server.url(), "--allow-writes"])
}

fn writes(server: &Server) -> Vec<String> {
    server.lines().into_iter().filter(|line| !line.starts_with("GET")).collect()
}

/// Each task is given with what makes it true and what makes it false in place of `…`.
fn assert_decided(tasks: &[(&str, &str, &str)]) {
    let server = depot();
    for (task, right, wrong) in tasks {
        run(&server, &task.replace('…', right)).assert_code(0);
        run(&server, &task.replace('…', wrong)).assert_code(1);
    }
}

#[test]
fn exact_forms_need_no_spec() {
    assert_decided(&[
        ("GET /kettle -> …", "418", "200"),
        ("GET ORIGIN/kettle returns 418, body contains \"…\"", "stout", "tall"),
        ("POST /sessions {\"user\": \"x\"} 返回 400，errno=…", "17", "18"),
        ("POST /sessions {} returns 400 with retryIn = …", "30", "31"),
        ("GET /lockers/31: label = …", "North", "South"),
        ("GET /lockers/31 -> 200, X-Depot: …", "7", "8"),
        ("GET /lockers/31: count($.slots) == …", "2", "3"),
        ("POST /echo {} with header X-Tag: t-1 returns 201, tag = \"…\"", "t-1", "t-2"),
    ]);
}

#[test]
fn what_empty_means_follows_from_the_type_in_the_response() {
    assert_decided(&[
        ("GET /lockers/31: … is not empty", "$.slots", "$.spare"),
        ("GET /lockers/31: … is empty", "$.spare", "$.label"),
    ]);
}

#[test]
fn success_and_refusal_are_checks_on_the_outcome() {
    assert_decided(&[("GET /lockers/… succeeds", "31", "99"), ("GET /lockers/… 应该失败", "99", "31")]);
    run(&depot(), "GET /lockers/99 is refused").assert_code(0).assert_stdout_has("outcome == \"rejected\"");
}

#[test]
fn a_pasted_curl_command_is_sent_as_bash_or_the_windows_prompt_would_send_it() {
    let bash = "curl 'ORIGIN/echo' \\\n  -H 'Content-Type: application/json' \\\n  -H 'X-Tag: a b' \\\n  --data-raw '{\"n\":5}'";
    let cmd = "curl ^\"ORIGIN/echo^\" ^\n  -H ^\"Content-Type: application/json^\" ^\n  -H ^\"X-Tag: a b^\" ^\n  --data-raw ^\"^{^\\^\"n^\\^\":5^}^\"";
    for command in [bash, cmd] {
        assert_decided(&[(&format!("{command}\n\nExpect 201, tag = \"a b\" and sent.n = …"), "5", "6")]);
    }
}

#[test]
fn a_url_on_another_origin_is_never_called() {
    let (server, other) = (depot(), depot());
    for task in ["curl -X DELETE OTHER/lockers/31 -> 204", "GET OTHER/lockers/31 -> 200"] {
        run(&server, &task.replace("OTHER", other.url())).assert_code(4);
    }
    assert_eq!((server.lines(), other.lines()), (vec![], vec![]));
}

#[test]
fn a_task_that_could_be_misread_is_inconclusive_and_names_the_words() {
    let server = depot();
    run(&server, "Locker 31 is free").assert_code(0);
    run(&server, "Locker 31 is seldom free").assert_code(4).assert_has("`seldom`");
    for task in ["Locker 31 is free. Check locker 32.", "Isn't locker 32 free?", "Locker 31's label is North Gate"] {
        run(&server, task).assert_code(4);
    }
}

#[test]
fn only_a_plain_command_writes_and_only_to_the_thing_that_it_names() {
    let server = depot();
    for task in
        ["Remove locker 31 label", "Delete locker 31. Wait, keep it.", "Never delete locker 31", "DELETE /lockers/31?"]
    {
        run(&server, task).assert_code(4);
    }
    assert_eq!(writes(&server), [""; 0]);
    run(&server, "Deleting locker 31 should return 204. Then check that GET /lockers/32 returns 200.").assert_code(0);
    assert_eq!(writes(&server), ["DELETE /lockers/31"]);
}

#[test]
fn the_same_path_on_two_services_is_two_calls() {
    let (healthy, broken) = (Server::replies([Reply::status(200)]), Server::replies([Reply::status(404)]));
    let (first, second) = (healthy.url(), broken.url());
    let sandbox = Sandbox::new();
    sandbox.write("test-agent.toml", format!("[env.test]\nbase_url = '{first}'\nservices.users = '{second}'\n"));
    let task = format!("GET {first}/health returns 200. GET {second}/health returns 200.");
    sandbox.run(["run", &task]).assert_code(1);
    assert_eq!([healthy.lines(), broken.lines()], [["GET /health"]; 2]);
}

#[test]
fn a_read_is_made_again_after_a_get_that_changes_something() {
    let server = Server::replies([200, 200, 401].map(Reply::status));
    run(&server, "GET /me returns 200. GET /logout returns 200. GET /me returns 200.").assert_code(1);
    assert_eq!(server.lines(), ["GET /me", "GET /logout", "GET /me"]);
}

#[test]
fn a_get_that_deletes_is_never_sent_as_a_look_up() {
    let (sandbox, server) = (Sandbox::new(), depot());
    sandbox.write("test-agent.toml", "[operation.drop_locker]\nrequest = 'GET /locker/delete/{lockerId}'\n");
    for task in ["Locker 31 is free", "Look up locker 31", "GET /crate/delete/31 would wipe out our fixtures"] {
        sandbox.run(["run", task, "--base-url", server.url()]).assert_code(4);
    }
    assert_eq!(server.lines(), [""; 0]);
    sandbox.run(["run", "GET /locker/delete/31 returns 404", "--base-url", server.url()]).assert_code(0);
}

#[test]
fn an_outcome_after_a_command_is_the_commands_unless_it_may_be_a_state() {
    let (sandbox, server) = (Sandbox::new(), depot());
    let operations = "[operation.get_job]\nrequest = 'GET /jobs/{id}'\nreturns = { status = 'failed' }\n\
                      [operation.retry_job]\nrequest = 'POST /jobs/{id}/retry'\n\
                      [operation.reject_locker]\nrequest = 'POST /lockers/{id}/reject'\n\
                      [rule.known]\ncheck = '$.status in [\"done\", \"failed\"]'\n";
    sandbox.write("test-agent.toml", format!("{PROJECT}{operations}"));
    let run = |task: &str| sandbox.run(["run", task, "--base-url", server.url(), "--allow-writes"]);
    for task in [
        "Locker 31 is refused",
        "Delete locker 31, it is refused",
        "Delete locker 31, then it should be refused",
        "Delete locker 31, it should be not found",
        "Delete locker 31, expect $.code == 0",
        "Reject locker 31, it should be rejected",
        "Retry job 7, it should succeed",
    ] {
        run(task).assert_code(4);
    }
    assert_eq!(writes(&server), [""; 0]);
    for (task, code) in [
        ("Delete locker 31, it should succeed", 0),
        ("Delete locker 31, it should be refused", 1),
        ("Delete locker 31, expect status 204", 0),
        ("Delete locker 31, expect http_status == 200", 1),
        ("Delete locker 31, expect 2xx", 0),
        ("Delete locker 31, it should not exist", 1),
        ("Delete locker 99, it should not exist", 0),
    ] {
        run(task).assert_code(code);
    }
}

#[test]
fn a_path_is_sent_whole_or_not_at_all() {
    for (path, sent) in [("/rooms/!ab:cd/state", "GET /rooms/!ab:cd/state"), ("/alias/#a:b?by=!c", "GET /alias/%23a:b")]
    {
        let server = depot();
        run(&server, &format!("GET {path} returns 404")).assert_code(0);
        assert!(matches!(server.lines().as_slice(), [line] if line.starts_with(sent)), "{:?}", server.lines());
    }
    let server = depot();
    for path in ["/lockers(31)", "/lockers/<id>", "/lockers;v=1/31", "/lockers/31|32", "ORIGIN/lockers/31#top"] {
        run(&server, &format!("GET {path} returns 404")).assert_code(4);
    }
    assert_eq!(server.lines(), [""; 0]);
    run(&server, "GET /lockers/31 (as anonymous) returns 200! GET /lockers/32;expect 200");
    assert_eq!(server.lines().first().unwrap(), "GET /lockers/31");
}

#[test]
fn a_mistyped_path_is_no_refusal() {
    let server = Server::start(|request| match request.path.as_str() {
        "/page" => Reply::text(404, "<html><h1>No Such Resource</h1></html>"),
        "/route" => Reply::json(404, json!({"error": "Unrecognized request"})),
        "/private/1" => Reply::json(404, json!({"error": "the file does not exist"})),
        _ => Reply::status(404),
    });
    let alone = |task: &str| Sandbox::new().run(["run", task, "--base-url", server.url()]);
    for path in ["/page", "/route"] {
        alone(&format!("GET {path} without a token is refused")).assert_code(4).assert_has("no such route");
        alone(&format!("GET {path} returns 200")).assert_code(1).assert_has("Diagnosis (test)");
        alone(&format!("GET {path} returns 404")).assert_code(0);
    }
    alone("GET /private/1 is refused").assert_code(0);
    run(&server, "GET /lockers/9 is refused").assert_code(0);
    run(&server, "GET /lokers/9 is refused").assert_code(4);
}

#[test]
fn a_name_is_not_looked_up_or_deleted_as_an_id() {
    let (sandbox, server) = (Sandbox::new(), depot());
    let item = |name: &str, schema| {
        let parameters = json!([{"name": name, "in": "path", "required": true, "schema": schema}]);
        json!({"parameters": parameters, "get": {"responses": {}}, "delete": {"responses": {}}})
    };
    let paths = json!({
        "/flows/{id}": item("id", json!({"type": "string", "format": "uuid"})),
        "/tags/{id}": item("id", json!({"type": "string"})),
        "/tags/by-name/{name}": item("name", json!({"type": "string"})),
    });
    sandbox.write("spec.json", json!({"openapi": "3.0.0", "paths": paths}).to_string());
    let run = |task| sandbox.run(["run", task, "--spec", "spec.json", "--base-url", server.url(), "--allow-writes"]);
    for task in ["Flow \"billing\" does not exist", "Tag \"v2\" does not exist", "Delete tag \"old\", expect 204"] {
        run(task).assert_code(4);
    }
    assert_eq!(server.lines(), [""; 0]);
    run("Flow 0b6f7c1e-52d4-4a39-9c1f-7d0e5a2b8c44 does not exist").assert_code(0);
    run("Tag 7 does not exist").assert_code(0);
}

#[test]
fn a_field_that_must_not_be_there_is_looked_for_at_every_depth() {
    let server = Server::start(|request| match request.path.as_str() {
        "/people/page" => Reply::json(200, json!({"records": [{"phone": "1"}]})),
        _ => Reply::json(200, json!({"name": "Al"})),
    });
    let sandbox = Sandbox::new();
    sandbox.write("test-agent.toml", "[operation.person]\nrequest = 'GET /people/{id}'\nreturns = { phone = '1' }");
    for (path, code) in [("page", 1), ("7", 0)] {
        let task = format!("GET /people/{path} has no phone field");
        sandbox.run(["run", &task, "--base-url", server.url()]).assert_code(code);
    }
}

#[test]
fn a_crash_is_not_the_refusal_that_does_not_succeed_is_about() {
    for (status, code) in [(403, 0), (200, 1), (500, 1)] {
        let server = Server::start(move |_| Reply::json(status, json!({})));
        run(&server, "GET /lockers/31 should not succeed").assert_code(code);
    }
}

#[test]
fn a_pasted_command_goes_without_the_projects_credentials_unless_the_task_names_them() {
    let server = Server::start(|request| Reply::status(request.header("authorization").map_or(401, |_| 204)));
    let (sandbox, url) = (Sandbox::new(), server.url());
    let project = format!("[env.test]\nbase_url = '{url}'\nidentity = 'bob'\n[identity.bob]\nbearer = 'b0b-t0ken'\n");
    sandbox.write("test-agent.toml", project);
    for (who, status) in [("", 401), ("As bob, ", 204)] {
        let task = format!("{who}curl -X DELETE {url}/lockers/31\nExpect {status}");
        sandbox.run(["run", &task, "--allow-writes"]).assert_code(0);
    }
}
