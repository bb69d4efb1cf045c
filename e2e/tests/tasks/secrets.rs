//! A secret that is typed in a task reaches the target, and no stream, file or model.

use e2e::{Output, Reply, Request, Sandbox, Server, Shown, json, model};

use crate::support::{finish, plan, planner, writable};

pub const SECRET: &str = "PLANTED-7x9q";
const LOG_IN: &str = r#"POST /login {"user": "al", "password": "PLANTED-7x9q"} returns 200"#;

/// Answers 200 to a request that holds the secret, and repeats all that it heard.
fn echo(request: &Request) -> Reply {
    let heard = format!("{} {:?} {}", request.target, request.headers, request.text());
    Reply::json(if heard.contains(SECRET) { 200 } else { 401 }, json!({"message": heard, "code": SECRET}))
}

/// Looks at both streams of each run, and at every file that the test did not write itself.
pub fn assert_nowhere(sandbox: &Sandbox, runs: &[&Output]) {
    let files = sandbox.files("").into_iter().filter(|name| !name.iter().any(|part| part == "input"));
    let files = files.map(|name| format!("{}\n{}", name.display(), sandbox.read(&name)));
    for text in runs.iter().map(|run| format!("{}{}", run.stdout, run.stderr)).chain(files) {
        assert!(!text.contains("PLANTED"), "{text}");
    }
}

#[test]
fn the_reader_sends_a_typed_secret_and_the_saved_case_replays_from_the_environment() {
    let server = Server::start(echo);
    for (task, name) in [
        (LOG_IN, "TYPED_PASSWORD"),
        ("GET /keys?api_key=PLANTED-7x9q&page=1 returns 200", "TYPED_API_KEY"),
        (r#"GET /keys?token=PLANTED-7x9q returns 200 and code is "PLANTED-7x9q""#, "TYPED_TOKEN"),
    ] {
        let sandbox = writable(server.url());
        let reports = ["json", "junit", "html", "md"].map(|kind| format!("--report-{kind}=out/report.{kind}"));
        let run = sandbox.command(["run", task, "-vv", "--save", "cases/a.yaml"]).args(reports).run();
        run.assert_code(0).assert_has(&format!("set {name}"));
        assert!(sandbox.read("cases/a.yaml").contains(&format!("${{env.{name}}}")));
        let (dry, shown) = (sandbox.run(["run", task, "--dry-run"]), sandbox.run(["show"]));
        sandbox.run(["test", "cases"]).assert_code(2).assert_has(&format!("{name} is not set"));
        let replay = sandbox.command(["test", "cases", "-vv"]).env(name, SECRET).run();
        assert_nowhere(&sandbox, &[&run, &dry, &shown, replay.assert_code(0)]);
    }
}

#[test]
fn a_secret_that_curl_would_encode_is_sent_encoded_and_kept_nowhere() {
    let (sandbox, server) = (Sandbox::new(), Server::start(|_| Reply::status(200)));
    let task = format!("curl -u al:PLANTED-1 --data-urlencode 'token=PLANTED/2' {}/a\nExpect 200", server.url());
    let flags = ["--base-url", server.url(), "--allow-writes"];
    let run = sandbox.command(["run", &task, "--save", "a.yaml", "-v"]).args(flags).run();
    let secrets = [("TYPED_PASSWORD", "PLANTED-1"), ("TYPED_TOKEN", "PLANTED/2")];
    let replay = sandbox.command(["test", "a.yaml", "-v"]).args(flags).envs(secrets).run();
    assert_nowhere(&sandbox, &[run.assert_code(0), replay.assert_code(0)]);
    run.assert_has("TYPED_PASSWORD").assert_lacks("YWw6UExBTlRFRC0x");
    assert_eq!(server.requests().len(), 2);
    for request in server.requests() {
        assert_eq!(request.header("authorization"), Some("Basic YWw6UExBTlRFRC0x"));
        assert_eq!(request.text(), "token=PLANTED%2F2");
    }
}

#[test]
fn a_secret_that_was_typed_as_a_number_is_sent_as_one() {
    let server = Server::start(|request| Reply::json(200, request.json()));
    let sandbox = writable(server.url());
    let run = sandbox.run(["run", r#"POST /login {"password": 90817263} returns 200"#, "--save", "a.yaml"]);
    assert!(!run.assert_code(0).stdout.contains("90817263") && !sandbox.read("a.yaml").contains("90817263"));
    sandbox.command(["test", "a.yaml"]).env("TYPED_PASSWORD", "90817263").run().assert_code(0);
    assert!(server.requests().iter().all(|request| request.json() == json!({"password": 90817263})));
}

#[test]
fn a_model_plans_with_the_variable_and_never_sees_its_value() {
    let server = Server::start(echo);
    for (task, header) in [
        ("Fetch my profile with Authorization: Bearer PLANTED-7x9q, which works", "Bearer ${typed_token}"),
        ("用 密码:PLANTED-7x9q 查看资料, which works", "${typed_password}"),
    ] {
        let checks = json!([{"check": "http_status == 200", "quote": "which works"}]);
        let call = json!({"step": "me", "request": "GET /me", "headers": {"X-Auth": header}, "checks": checks});
        let llm = planner(vec![vec![("call", call), finish()]], Shown::approval);
        let sandbox = writable(server.url());
        let first = plan(&sandbox, server.url(), &llm, task, &["--save", "cases/a.yaml"]);
        let second = plan(&sandbox, server.url(), &llm, task, &[]);
        assert_nowhere(&sandbox, &[first.assert_code(0), second.assert_code(0).assert_has("memory")]);
        assert!(!llm.transcript().contains("PLANTED"));
    }
}

#[test]
fn a_password_that_the_planner_made_up_replays() {
    let server = Server::start(|request| Reply::json(201, request.json()));
    let checks = json!([{"check": "http_status == 201", "quote": "which works"}]);
    let body = json!({"name": "${unique}", "password": "Made-up-2024"});
    let call = json!({"step": "new", "request": "POST /users", "json": body, "quote": "Sign up", "checks": checks});
    let llm = planner(vec![vec![("call", call), finish()]], Shown::approval);
    let sandbox = writable(server.url());
    plan(&sandbox, server.url(), &llm, "Sign up somebody new, which works", &["--save", "a.yaml"]).assert_code(0);
    sandbox.run(["test", "a.yaml"]).assert_code(0);
    assert_eq!(server.requests().last().unwrap().json()["password"], "Made-up-2024");
}

#[test]
fn a_conversation_and_an_evaluation_keep_no_typed_secret() {
    let server = Server::start(echo);
    let sandbox = writable(server.url());
    let chat = sandbox.command(["chat", "--save", "cases/chat.yaml"]).stdin(format!("{LOG_IN}\n")).run();
    chat.assert_code(0).assert_has("PASS").assert_has("set TYPED_PASSWORD");
    sandbox.command(["test", "cases"]).env("TYPED_PASSWORD", SECRET).run().assert_code(0);

    sandbox.write("input/tasks.jsonl", json!({"task": LOG_IN, "verdict": "error"}).to_string());
    let eval = || sandbox.run(["eval", "input/tasks.jsonl", "--regressions", "kept", "--save", "saved"]);
    let (first, second) = (eval(), eval());
    assert_eq!(sandbox.read("kept/tasks.jsonl").matches("${typed_password}").count(), 1);
    assert_nowhere(&sandbox, &[&chat, first.assert_has("[1/1]"), second.assert_has("[1/1]")]);
}

#[test]
fn a_resumed_task_takes_its_secret_from_the_environment() {
    let server = Server::replies([Reply::never(), Reply::json(200, json!({}))]);
    let sandbox = writable(server.url());
    let running = sandbox.command(["run", "GET /keys?api_key=PLANTED-7x9q returns 200"]).spawn();
    server.wait_for_requests(1);
    let killed = running.kill();
    sandbox.run(["resume"]).assert_code(2).assert_has("set TYPED_API_KEY");
    let resumed = sandbox.command(["resume"]).env("TYPED_API_KEY", SECRET).run();
    assert_nowhere(&sandbox, &[&killed, resumed.assert_code(0)]);
    assert_eq!(server.requests()[1].param("api_key"), Some(SECRET));
}

#[test]
fn the_designer_of_cases_sees_no_secret_of_the_requirements() {
    let llm = e2e::ScriptedModel::qualified(|_| model::text("{}"));
    let sandbox = writable("http://127.0.0.1:9");
    sandbox.write("input/rules.md", "1. A user logs in with the password PLANTED-7x9q.\n");
    let run = sandbox.command(["generate", "--requirements", "input/rules.md", "--out", "made"]).envs(llm.env()).run();
    assert!(llm.transcript().contains("${typed_password}") && !llm.transcript().contains("PLANTED"), "{run}");
    assert_nowhere(&sandbox, &[&run]);
}

#[test]
fn a_dry_run_of_saved_cases_shows_none_of_their_secrets() {
    let sandbox = writable("http://127.0.0.1:9");
    let case = r#"tags: [smoke]
as: {bearer: PLANTED1}
vars: {api_token: PLANTED2}
steps:
  - request: POST /a?api_key=PLANTED3
    as: {headers: {X-Who: PLANTED4}}
    headers: {Authorization: Bearer PLANTED5}
    json: {password: PLANTED6, again: PLANTED6, token: "${api_token}"}
    expect:
      - $.token == "PLANTED7"
"#;
    sandbox.write("input/a.yaml", case);
    let run = sandbox.run(["run", "run the smoke tests", "--dry-run"]);
    assert_nowhere(&sandbox, &[run.assert_code(0).assert_has("token: ${api_token}")]);
}

#[test]
fn fields_of_a_response_are_hidden_by_their_names() {
    let server = Server::start(|request| match request.path.as_str() {
        "/xml" => Reply::bytes(200, "application/xml", "<user><password>PLANTED1</password></user>"),
        _ => Reply::json(
            200,
            json!({"session_id": "PLANTED2", "tokens": ["PLANTED3"], "api_keys": ["PLANTED4"],
                   "credentials": {"key": "PLANTED5"}, "password_old": "PLANTED6", "echo": "PLANTED3"}),
        ),
    });
    let sandbox = writable(server.url());
    let runs = ["/xml", "/json"].map(|path| sandbox.run(["run", &format!("GET {path} returns 201"), "-vv"]));
    assert_nowhere(&sandbox, &[runs[0].assert_code(1), runs[1].assert_code(1)]);
}

#[test]
fn a_typed_secret_can_be_a_part_of_a_pattern() {
    let server =
        Server::start(|_| Reply::json(200, json!({"link": "PLANTED+7.9q/x/PLANTED+7.9q", "other": "PLANTED7x9q"})));
    let sandbox = writable(server.url());
    let schema = json!({"properties": {"link": {"type": "string"}, "other": {"type": "string"}}});
    let read = json!({"responses": {"200": {"content": {"application/json": {"schema": schema}}}}});
    sandbox.write("spec.json", json!({"openapi": "3.0.0", "paths": {"/a": {"get": read}}}).to_string());
    for test in
        [r#"starts with "PLANTED+7.9q""#, r#"ends with "PLANTED+7.9q""#, r#"matches the regex "^PLANTED+7.9q/.""#]
    {
        for (field, code) in [("link", 0), ("other", 1)] {
            let task = format!("GET /a?token=PLANTED+7.9q returns 200 and {field} {test}");
            let run = sandbox.run(["run", &task, "--spec", "spec.json"]);
            assert!(!run.assert_code(code).stdout.contains("PLANTED+"), "{run}");
        }
    }
}

#[test]
fn what_is_made_from_a_spec_names_a_secret_of_the_environment_and_does_not_hold_it() {
    let parameter =
        json!({"name": "ref", "in": "query", "required": true, "schema": {"type": "string", "example": SECRET}});
    let read = json!({"summary": format!("Try {SECRET}"), "parameters": [parameter], "responses": {"200": {"description": ""}}});
    let spec = json!({"openapi": "3.0.0", "paths": {"/user": {"get": read}}});
    let server = Server::start(echo);
    let sandbox = Sandbox::new();
    sandbox.write("input/spec.json", spec.to_string());
    let identity = "[identity.a]\nbasic = { user = 'a', password = 'user' }";
    sandbox.write(
        "test-agent.toml",
        format!("spec = 'input/spec.json'\n[env.test]\nbase_url = '{}'\n{identity}", server.url()),
    );
    let run = |words: &str| sandbox.command(words.split(' ')).env("SHOP_KEY", SECRET).run();
    let runs =
        ["generate --out made --run", "generate --out made --format json", "operations", "operations --format json"]
            .map(run);
    assert_nowhere(&sandbox, &runs.each_ref());
    runs[2].assert_has("/user");
    assert!(server.requests().iter().any(|request| request.path == "/user" && request.param("ref") == Some(SECRET)));
}

#[test]
fn doctor_shows_no_credential_that_a_service_repeats() {
    let server = Server::start(|request| Reply::json(401, json!({"message": format!("{} {SECRET}", request.text())})));
    let sandbox = Sandbox::new();
    let project = format!(
        "[env.test]\nbase_url = '{}'\n[identity.a]\n\
         login = {{ request = 'POST /login', json = {{ password = 'PLANTED-pass' }} }}\n[identity.b]\n\
         oauth2 = {{ token_url = '/token', client_id = 'b', client_secret = 'PLANTED-client' }}\n\
         [database.main]\nurl = 'postgres://app:{SECRET}@127.0.0.1/shop'",
        server.url()
    );
    sandbox.write("input/test-agent.toml", project);
    let [text, json] = ["text", "json"].map(|format| sandbox.run(["doctor", "--config", "input", "--format", format]));
    assert_nowhere(&sandbox, &[text.assert_code(3).assert_has("***"), json.assert_code(3)]);
}

#[test]
fn a_key_in_the_address_of_a_spec_is_in_no_summary_and_no_error() {
    let server = Server::start(|request| match request.path.as_str() {
        "/spec" => Reply::json(200, json!({"openapi": "3.0.0", "paths": {"/a": {"get": {"responses": {}}}}})),
        _ => Reply::json(404, json!({})),
    });
    let sandbox = Sandbox::new();
    let with_spec = |command: &str, path: &str| {
        let spec = format!("{}{path}?api_key={SECRET}", server.url());
        sandbox.command(command.split(' ')).args(["--base-url", server.url(), "--spec", &spec]).run()
    };
    let missing = ["operations", "doctor", "init"].map(|command| with_spec(command, "/gone"));
    assert_nowhere(&sandbox, &missing.each_ref().map(|run| run.assert_code(3)));
    let found = ["doctor", "generate --out made", "init"].map(|command| with_spec(command, "/spec"));
    assert_nowhere(&sandbox, &found.each_ref());
    found[2].assert_code(0);
}

#[test]
fn an_error_that_quotes_a_file_hides_the_secret_and_keeps_the_place() {
    let sandbox = writable("http://127.0.0.1:9");
    let case =
        format!("steps:\n  - request: FETCH /a?token={SECRET}\n    expect:\n      - $.token == \"{SECRET}\" please\n");
    sandbox.write("input/reset_password.yaml", case);
    let run = sandbox.run(["test", "input"]);
    assert_nowhere(&sandbox, &[run.assert_code(2).assert_has("reset_password.yaml:4")]);
}

#[test]
fn what_an_identity_sends_or_captures_is_a_secret_under_any_name() {
    let server = Server::start(|request| Reply::json(200, json!({"pass": (request.path == "/in").then_some(SECRET)})));
    let sandbox = writable(server.url());
    let identity =
        "\n[identity.a]\nlogin = { request = 'POST /in', capture = { t = '$.pass' } }\nheaders.X-Pass = '${t}'";
    sandbox.write("test-agent.toml", sandbox.read("test-agent.toml") + identity);
    let typed = sandbox.run(["run", &format!("curl {}/a -H 'X-Pass: PLANTED-1a2b' returns 201", server.url())]);
    assert_eq!(server.requests()[0].header("x-pass"), Some("PLANTED-1a2b"));
    let returned = sandbox.run(["run", "POST /in returns 201"]);
    assert_nowhere(&sandbox, &[typed.assert_code(1), returned.assert_code(1)]);
}
