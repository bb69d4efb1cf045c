//! A secret in a flag, the environment or the project file reaches the target, and no stream or file.

use e2e::{Reply, Request, Sandbox, ScriptedModel, Server, json};

use crate::secrets::{SECRET, assert_nowhere};

/// Serves its spec to a request that holds the secret, and has one operation.
fn guarded_spec(request: &Request) -> Reply {
    let spec = json!({"openapi": "3.0.0", "paths": {"/a": {"get": {"responses": {"200": {"description": ""}}}}}});
    match (request.path.ends_with("/spec"), request.target.contains(SECRET)) {
        (true, true) => Reply::json(200, spec),
        (true, false) => Reply::status(401),
        _ => Reply::json(200, json!({})),
    }
}

/// The project file is in `input`, where a secret may stand. Runs are kept beside it, and so are looked at apart.
fn project(url: &str, more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("input/test-agent.toml", format!("[env.test]\nbase_url = '{url}'\n{more}"));
    sandbox
}

fn assert_not_in_state(sandbox: &Sandbox) {
    let files = sandbox.files("input/.test-agent");
    assert!(!files.is_empty());
    files.iter().map(|name| sandbox.read(name)).for_each(|text| assert!(!text.contains("PLANTED"), "{text}"));
}

#[test]
fn init_names_a_variable_for_the_key_in_a_specs_url() {
    let server = Server::start(guarded_spec);
    for (parameter, variable) in [("api_key", "SPEC_API_KEY"), ("key", "SPEC_KEY"), ("sig", "SPEC_SIG_SECRET")] {
        let sandbox = Sandbox::new();
        let init = sandbox.run(["init", "--spec", &format!("{}/spec?group=all&{parameter}={SECRET}", server.url())]);
        init.assert_code(0).assert_has(&format!("set {variable}"));
        let line = format!("spec = \"${{base_url}}/spec?group=all&{parameter}=${{env.{variable}}}\"");
        assert!(sandbox.read("test-agent.toml").contains(&line), "{}", sandbox.read("test-agent.toml"));
        sandbox.run(["test", "cases"]).assert_code(3).assert_has(&format!("{variable} is not set"));
        let test = sandbox.command(["test", "cases"]).env(variable, SECRET).run();
        assert_nowhere(&sandbox, &[&init, test.assert_code(0)]);
    }
}

#[test]
fn a_variable_in_a_specs_url_is_sent_as_one_value() {
    let server = Server::start(guarded_spec);
    let (sandbox, key) = (Sandbox::new(), format!("{SECRET}&a=#1 +%41"));
    let flags = ["operations", "--base-url", server.url(), "--spec", "${base_url}/spec?t=${env.K}&v=a%2Bb"];
    sandbox.command(flags).env("K", &key).run().assert_code(0);
    assert_eq!(server.lines(), [format!("GET /spec?t={SECRET}%26a%3D%231+%2B%2541&v=a%2Bb")]);
}

#[test]
fn a_token_in_the_base_url_is_in_nothing_that_init_or_a_run_writes() {
    let server = Server::start(guarded_spec);
    let sandbox = Sandbox::new();
    let run = |words: &str| sandbox.command(words.split(' ')).env("BOT_TOKEN", SECRET).run();
    let init = run(&format!("init --base-url {}/bot{SECRET} --spec ${{base_url}}/spec", server.url()));
    assert!(sandbox.read("test-agent.toml").contains("/bot${env.BOT_TOKEN}\""), "{init}");
    let test = run("test cases -vv --report-json r.json --report-html r.html --report-md r.md --report-allure allure");
    assert_nowhere(&sandbox, &[&init, test.assert_code(0), &run("show"), &run("doctor")]);
    assert_eq!(server.lines().last().unwrap(), &format!("GET /bot{SECRET}/a"));
}

#[test]
fn a_run_with_secrets_in_its_addresses_is_resumed_from_the_environment() {
    let (open, gate) = std::sync::mpsc::channel::<()>();
    let gate = std::sync::Mutex::new(gate);
    let server = Server::start(move |request| {
        if request.path.ends_with("/a") {
            gate.lock().unwrap().recv().ok();
        }
        guarded_spec(request)
    });
    let sandbox = project(&format!("{}/bot${{env.BOT_TOKEN}}", server.url()), "");
    sandbox.write("input/a.yaml", "steps:\n  - request: GET /a\n    http_status: 200\n");
    let command = |words: &str| sandbox.command(words.split(' ')).args(["--config", "input"]).env("BOT_TOKEN", SECRET);
    let running = command("test input/a.yaml --spec ${base_url}/spec?key=PLANTED-other").spawn();
    server.wait_for_requests(2);
    let killed = running.kill();
    drop(open);
    command("resume").run().assert_code(3).assert_has("SPEC_KEY is not set");
    let resumed = command("resume").env("SPEC_KEY", "PLANTED-other").run();
    assert_nowhere(&sandbox, &[&killed, resumed.assert_code(0)]);
    assert_not_in_state(&sandbox);
}

#[test]
fn a_failed_case_with_a_password_in_its_name_is_not_in_the_history_and_is_run_again() {
    let server = Server::start(|_| Reply::json(200, json!({})));
    let identities = format!("[identity.a]\npassword = '{SECRET}'\n[identity.b]\npassword = 'admin'");
    let sandbox = project(server.url(), &identities);
    let case =
        |name: &str, status: u16| format!("name: {name}\nsteps:\n  - request: GET /a\n    http_status: {status}\n");
    let cases = [case(&format!("with {SECRET}"), 201), case("admin lists users", 201), case("bob lists books", 200)];
    sandbox.write("input/a.yaml", cases.join("---\n"));
    let test = |more: &[&str]| sandbox.command(["test", "input/a.yaml", "--config", "input"]).args(more).run();
    let (first, again) = (test(&[]), test(&["--failed", "--format", "json"]));
    let summary = again.assert_code(1).json()["summary"].clone();
    assert_eq!((&summary["cases"], &summary["fail"]), (&json!(2), &json!(2)));
    assert_nowhere(&sandbox, &[&first, &again]);
    assert_not_in_state(&sandbox);
}

#[test]
fn an_evaluation_keeps_a_password_of_the_project_as_a_variable() {
    let server = Server::start(|_| Reply::json(200, json!({})));
    let sandbox =
        project(server.url(), &format!("[identity.a]\npassword = '{SECRET}'\n[identity.b]\npassword = 'admin'"));
    let task = format!("GET /admin/find?q={SECRET} returns 200");
    sandbox.write("input/tasks.jsonl", json!({"task": task, "verdict": "fail"}).to_string());
    let flags = "eval input/tasks.jsonl --config input --regressions kept --report-json figures.json";
    let (first, second) = (sandbox.run(flags.split(' ')), sandbox.run(flags.split(' ')));
    assert_eq!(sandbox.read_json("kept/tasks.jsonl")["task"], "GET /admin/find?q=${typed_credential} returns 200");
    let kept = sandbox.command(["eval", "kept", "--config", "input"]).env("TYPED_CREDENTIAL", SECRET).run();
    assert_eq!(server.requests().last().unwrap().param("q"), Some(SECRET));
    assert_nowhere(&sandbox, &[first.assert_has("[1/1]"), second.assert_has("[1/1]"), kept.assert_has("[1/1]")]);
    assert_not_in_state(&sandbox);
}

#[test]
fn a_dry_run_shows_no_password_of_the_project_in_what_it_leaves_untested() {
    let sandbox = project("http://127.0.0.1:9", &format!("[identity.a]\npassword = '{SECRET}'"));
    let task = format!("GET /a returns 200. The page greets {SECRET} warmly");
    let run = sandbox.run(["run", &task, "--dry-run", "--config", "input", "--format", "json"]);
    assert!(run.assert_code(4).json()["uncovered"].to_string().contains("***"), "{run}");
    assert_nowhere(&sandbox, &[&run]);
}

#[test]
fn an_error_shows_no_secret_of_the_environment_or_a_flag_whatever_its_form() {
    let sandbox = project("http://127.0.0.1:9", "");
    sandbox.write("input/a.yaml", format!("steps:\n  - request: GET /a\n    {SECRET}: 1\n"));
    let test = || sandbox.command(["test", "input/a.yaml", "--config", "input"]);
    test().run().assert_code(2).assert_has(SECRET);
    let by_flag = test().args(["--var", &format!("api_token={SECRET}")]).run();
    sandbox.write("input/.env", format!("SHOP_KEY={SECRET}"));
    assert_nowhere(&sandbox, &[by_flag.assert_has("a.yaml:3"), test().run().assert_has("a.yaml:3")]);
}

#[test]
fn the_password_of_a_proxy_is_hidden_for_the_target_and_for_the_model() {
    // Loopback is never proxied, so the proxy is only named.
    let server = Server::start(|_| Reply::json(200, json!({"seen": "PLANTED-one PLANTED-two"})));
    let llm = ScriptedModel::qualified(|_| Reply::status(400));
    let sandbox = project(server.url(), "proxy = 'al:PLANTED-one@127.0.0.1:9'");
    let command = sandbox.command(["run", "GET /a returns 201", "--config", "input", "-vv"]).envs(llm.env());
    let run = command.env("LLM_PROXY", "http://al:PLANTED-two@127.0.0.1:9").run();
    assert_nowhere(&sandbox, &[run.assert_has("*** ***")]);
    assert!(!llm.transcript().contains("PLANTED"));
    assert_not_in_state(&sandbox);
}

#[test]
fn a_password_of_the_project_in_a_task_for_a_suite_names_no_file_and_is_in_no_journal() {
    let server = Server::start(guarded_spec);
    let more = format!("[identity.a]\npassword = '{SECRET}'\n[operation.list_books]\nrequest = 'GET /books'");
    let sandbox = project(server.url(), &more);
    sandbox.write("input/cases/a.yaml", "steps: [{request: GET /books, http_status: 200}]");
    for task in [format!("test the books and {SECRET} endpoints"), format!("Run the tests. Greet {SECRET} warmly")] {
        assert_nowhere(&sandbox, &[sandbox.run(["run", &task, "--config", "input"]).assert_code(4)]);
    }
    let files = sandbox.files("input/.test-agent");
    assert!(files.iter().any(|name| name.to_string_lossy().contains("not-tested")), "{files:?}");
    for name in files {
        let all = format!("{}\n{}", name.display(), sandbox.read(&name));
        assert!(!all.to_lowercase().contains("planted"), "{all}");
    }
}
