//! `generate` from a spec, through the real binary and against real servers.

use e2e::{Mock, Output, Reply, Sandbox, Server, Services, Value, json, repo_dir, shared_dir};

fn shop() -> Sandbox {
    let (sandbox, example) = (Sandbox::new(), repo_dir().join("docs/examples/shop"));
    sandbox.write("test-agent.toml", std::fs::read(example.join("test-agent.toml")).unwrap());
    sandbox.write(".env", std::fs::read(example.join(".env.example")).unwrap());
    sandbox
}

fn generate(sandbox: &Sandbox, url: &str, more: &[&str]) -> Output {
    sandbox.command(["generate", "--out", "gen", "--format", "json", "--base-url", url]).args(more).run()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn notes() -> Sandbox {
    let note = json!({"type": "object", "required": ["text"], "properties": {"id": {"type": "integer", "readOnly": true}, "text": {"type": "string"}}});
    let content = json!({"content": {"application/json": {"schema": note}}});
    let paths = json!({
        "/notes": {"get": {}, "post": {"requestBody": content, "responses": {"201": content, "400": {}}}},
        "/notes/{id}": {"delete": {"responses": {"204": {}}}},
        "/users/{id}": {"get": {"responses": {"200": {}, "404": {}}}},
    });
    let sandbox = Sandbox::new();
    sandbox.write("test-agent.toml", "spec = 'api.json'");
    sandbox.write("api.json", json!({"openapi": "3.0.0", "paths": paths}).to_string());
    sandbox
}

/// Takes whatever it is sent.
fn lenient_server() -> Server {
    Server::start(|request| match request.method.as_str() {
        "POST" => Reply::json(201, json!({"id": 41, "text": request.json()["text"]})),
        "DELETE" => Reply::status(204),
        _ => Reply::json(200, json!([])),
    })
}

#[test]
fn the_suite_passes_on_the_healthy_mock_and_leaves_no_order_behind() {
    let (sandbox, mock) = (shop(), Mock::start());
    sandbox.write("list.yaml", "steps:\n  - request: GET /api/orders\n    expect: ['$.data.total >= 0']\n");
    let total = || {
        let report = sandbox.run(["test", "list.yaml", "-v", "--format", "json", "--base-url", mock.url()]).json();
        report["cases"][0]["steps"][0]["checks"][0]["actual"].as_u64().unwrap()
    };
    let before = total();
    let report = generate(&sandbox, mock.url(), &["--run", "--allow-writes"]).assert_code(0).json();
    assert_eq!(report["summary"]["pass"], report["summary"]["cases"]);
    assert_eq!(total(), before);
    assert!(sandbox.read("gen/spec-coverage.md").contains("PASS"));
    assert!(sandbox.files("gen").iter().all(|file| !sandbox.read(file).contains("-password")));
}

#[test]
#[ignore = "slow: runs the suite once for each bug"]
fn every_bug_that_the_spec_reveals_is_caught() {
    let sandbox = shop();
    generate(&sandbox, Mock::start().url(), &[]).assert_code(0);
    let bugs: Vec<&str> = mock_server::seeded_bugs().filter(|bug| bug.in_spec).map(|bug| bug.name).collect();
    assert!(bugs.len() >= 10, "{bugs:?}");
    for bug in bugs {
        let mock = Mock::builder().bug(bug).start();
        let run = sandbox.run(["test", "gen", "--fail-fast", "--allow-writes", "--base-url", mock.url()]);
        assert_eq!(run.code, 1, "{bug}\n{run}");
    }
}

#[test]
fn a_request_that_is_wrongly_accepted_fails_and_is_still_cleaned_up() {
    let (sandbox, server) = (notes(), lenient_server());
    let report = generate(&sandbox, server.url(), &["--run", "--allow-writes"]).assert_code(1).json();
    let missing = items(&report["cases"]).find(|case| case["name"] == "POST /notes rejects a request without text");
    assert_eq!(missing.unwrap()["steps"][1]["request"]["method"], "DELETE");
    let deleted: Vec<String> = server.lines().into_iter().filter(|line| line.starts_with("DELETE")).collect();
    assert!(deleted.iter().all(|line| line == "DELETE /notes/41" || line.ends_with("404")), "{deleted:?}");
}

#[test]
fn without_permission_only_the_reads_run() {
    let (sandbox, server) = (notes(), lenient_server());
    let run = generate(&sandbox, server.url(), &["--run"]);
    assert_eq!(run.assert_code(0).assert_stdout_has("--allow-writes").json()["summary"]["pass"], 1);
    assert_eq!(server.lines(), ["GET /notes"]);
}

#[test]
fn what_cannot_be_tested_is_listed_with_what_to_add() {
    let (sandbox, server) = (notes(), lenient_server());
    let user = |more: &[&str]| generate(&sandbox, server.url(), more).assert_code(0).json()["operations"][3].clone();
    let untested = user(&[]);
    assert_eq!((&untested["cases"], &untested["unreached_statuses"]), (&json!([]), &json!(["200", "404"])));
    assert!(untested["untestable"]["fix"].as_str().unwrap().contains("--var user_id="), "{untested}");
    let tested = user(&["--var", "user_id=7"]);
    assert_eq!((&tested["untestable"], &tested["unreached_statuses"]), (&Value::Null, &json!([])));
    assert_eq!(server.connections(), 0);
    sandbox.run(["test", "gen/get-users-id.yaml", "--tag", "happy", "--base-url", server.url()]).assert_code(0);
    assert_eq!(server.lines(), ["GET /users/7"]);
}

#[test]
fn a_second_run_changes_nothing_and_keeps_an_edit() {
    let (sandbox, server) = (notes(), lenient_server());
    generate(&sandbox, server.url(), &[]).assert_code(0);
    let edited = sandbox.read("gen/get-notes.yaml").replace("\"ok\"", "\"rejected\"");
    sandbox.write("gen/get-notes.yaml", &edited);
    let expected = json!({
        "created": [], "updated": [], "unchanged": ["post-notes.yaml", "delete-notes-id.yaml"],
        "kept": ["get-notes.yaml"], "removed": [],
    });
    assert_eq!(generate(&sandbox, server.url(), &[]).json()["files"], expected);
    generate(&sandbox, server.url(), &["--run"]).assert_code(1);
    assert_eq!(sandbox.read("gen/get-notes.yaml"), edited);
}

#[test]
fn recorded_conversations_become_scenario_files() {
    let sandbox = Sandbox::new();
    let messages =
        json!([{"role": "user", "content": "Where is my parcel?"}, {"role": "assistant", "content": "On its way."}]);
    sandbox.write("chats.jsonl", json!({"messages": messages}).to_string());
    sandbox
        .run(["generate", "--conversations", "chats.jsonl", "--out", "gen"])
        .assert_code(0)
        .assert_stdout_has("1 new");
    assert!(sandbox.read("gen/chats-conversation-001.yaml").contains("Where is my parcel?"));
}

#[test]
#[ignore = "needs ../shared"]
fn every_public_spec_gives_files_that_are_read_and_run() {
    let folder = shared_dir().join("data/openapi");
    let expected = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let server = Server::start(|_| Reply::status(418));
    let mut cases = 0;
    for name in expected.lines().skip(1).filter_map(|line| line.split('\t').next()) {
        let (sandbox, spec) = (Sandbox::new(), folder.join(name));
        sandbox.write("test-agent.toml", "identity.tester.bearer = 'not-a-secret'");
        let flags = ["--spec", spec.to_str().unwrap(), "--leave-data", "--run", "--allow-writes"];
        let run = generate(&sandbox, server.url(), &flags);
        assert!([1, 3, 4].contains(&run.code), "{name}\n{run}");
        let report = run.json();
        // A server that answers nothing properly passes no case, and each case gets as far as sending.
        for case in items(&report["cases"]).filter(|case| case["verdict"] != "skipped") {
            assert!(case["verdict"] != "pass" && case["steps"][0]["http_status"] == 418, "{name}: {case}");
            cases += 1;
        }
    }
    assert!(cases > 500, "{cases}");
}

#[test]
#[ignore = "needs scripts/test-services"]
fn most_of_giteas_issue_and_label_operations_get_a_happy_path_that_passes() {
    let (sandbox, services) = (Sandbox::new(), Services::load());
    let repo = format!("generated-{}", fastrand::u32(..));
    let project = format!(
        "spec = '${{base_url}}/swagger.v1.json'\nvars = {{ owner = '{}', repo = '{repo}' }}\n\
         env.test = {{ base_url = '{}', writes = true, identity = 'admin' }}\n\
         identity.admin.headers.Authorization = 'token {}'",
        services.gitea_admin, services.gitea_url, services.gitea_token
    );
    sandbox.write("test-agent.toml", project);
    let send = |step: &str| {
        sandbox.write("step.yaml", format!("steps:\n  - {step}\n    expect: [http_status == 2xx]\n"));
        sandbox.run(["test", "step.yaml"]).assert_code(0);
    };
    let operations = sandbox.run(["operations", "--format", "json"]).json();
    let suite = generate(&sandbox, &services.gitea_url, &[]).assert_code(0).json();
    let is_wanted =
        |op: &Value| items(&op["tags"]).any(|tag| tag == "issue") || op["path"].as_str().unwrap().contains("label");
    let wanted: Vec<&Value> = items(&operations)
        .zip(items(&suite["operations"]))
        .filter(|(op, _)| is_wanted(op))
        .map(|(_, own)| own)
        .collect();
    let files = wanted.iter().filter_map(|own| own["file"].as_str()).map(|file| format!("gen/{file}"));

    send("request: POST /api/v1/user/repos\n    json: { name: '${repo}', private: true }");
    let run = sandbox.command(["test", "--tag", "happy", "--jobs", "2", "--format", "json"]).args(files).run();
    send("request: DELETE /api/v1/repos/${owner}/${repo}");
    let summary = &run.json()["summary"];
    assert!(summary["pass"].as_u64().unwrap() * 10 >= wanted.len() as u64 * 7, "{summary} of {}", wanted.len());
    assert_eq!(summary["error"], 0, "{run}");
    // The spec does not list the reactions, so a made-up one cannot be set up. Every other set-up works.
    let report = run.json();
    for case in items(&report["cases"]).filter(|case| case["verdict"] == "inconclusive") {
        assert!(case["reason"].as_str().unwrap().contains("/reactions must be accepted"), "{case}");
    }
}
