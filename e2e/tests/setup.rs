//! Project files and specs, and `init`, `doctor` and `operations`, through the real binary.

use e2e::{ClosedPort, Mock, Output, Reply, Sandbox, ScriptedModel, Server, Services, Value, json, model, shared_dir};

const SPEC: &str = "openapi: 3.0.0\ninfo: {title: 图书馆}\npaths:\n  /books:\n    GET:\n      summary: 查询图书列表\n";
const PROJECT: &str =
    "spec = \"接口 文档/api.yaml\"\n\n[operation.lend]\nrequest = \"post /loans\"\nabout = \"借书\"\n";

fn ids(run: &Output) -> Vec<String> {
    let operations = run.assert_code(0).json();
    operations.as_array().unwrap().iter().map(|operation| operation["id"].as_str().unwrap().to_owned()).collect()
}

fn finding(run: &Output, subject: &str) -> Value {
    let report = run.json();
    let found = report["findings"].as_array().unwrap().iter().find(|finding| finding["subject"] == subject);
    found.unwrap_or_else(|| panic!("no finding on {subject}\n{run}")).clone()
}

#[test]
fn a_project_file_or_a_spec_replaces_the_built_in_project() {
    let sandbox = Sandbox::new();
    let list = ["operations", "--format", "json"];
    assert_eq!(ids(&sandbox.run(list)), ["query_order_detail"]);
    sandbox.write("接口 文档/api.yaml", SPEC);
    assert_eq!(ids(&sandbox.command(list).args(["--spec", "接口 文档/api.yaml"]).run()), ["get_books"]);
    sandbox.write("test-agent.toml", PROJECT);
    assert_eq!(ids(&sandbox.command(list).current_dir("接口 文档").run()), ["get_books", "lend"]);
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let ways: [fn(&str) -> Vec<u8>; 7] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', " \t\n").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| encoding_rs::GBK.encode(text).0.into_owned(),
    ];
    let listings = ways.map(|save| {
        let sandbox = Sandbox::new();
        sandbox.write("接口 文档/api.yaml", save(SPEC));
        sandbox.write("test-agent.toml", save(PROJECT));
        sandbox.run(["operations"]).assert_code(0).stdout.clone()
    });
    assert_eq!(listings[0], "GET   /books  get_books  查询图书列表\nPOST  /loans  lend       借书\n");
    assert!(listings.iter().all(|listing| *listing == listings[0]), "{listings:?}");
}

#[test]
fn oversized_files_and_alias_bombs_are_refused() {
    let sandbox = Sandbox::new();
    let levels: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    sandbox.write("bomb.yaml", format!("openapi: 3.0.0\na0: &a0 x\n{levels}"));
    sandbox.run(["operations", "--spec", "bomb.yaml"]).assert_code(2).assert_stderr_has("alias");
    sandbox.write("test-agent.toml", "# comment\n".repeat(200_000));
    sandbox.run(["operations"]).assert_code(2).assert_stderr_has("1 MiB");
    sandbox.write("test-agent.toml", format!("vars.a = {}", "[".repeat(5000)));
    sandbox.run(["operations"]).assert_code(2).assert_stderr_has("test-agent.toml:1:");
}

#[test]
fn a_spec_behind_a_token_is_fetched_with_the_one_in_dotenv_unless_the_environment_has_another() {
    let server = Server::start(|request| match request.header("authorization") {
        Some("Bearer pa$$") => Reply::text(200, SPEC),
        _ => Reply::status(401),
    });
    let sandbox = Sandbox::new();
    sandbox.write(
        "test-agent.toml",
        "spec = '${base_url}/spec'\nenv.a.identity = 'me'\nidentity.me.bearer = '${env.KEY}'",
    );
    sandbox.write(".env", format!("TEST_API_BASE_URL={}\r\nKEY=pa$$\r\n", server.url()));
    assert_eq!(ids(&sandbox.run(["operations", "--format", "json"])), ["get_books"]);
    sandbox.command(["operations"]).env("KEY", "other").run().assert_code(3).assert_stderr_has("401");
}

#[test]
fn neither_a_spec_nor_its_url_reaches_another_server() {
    let elsewhere = Server::start(|_| Reply::text(200, SPEC));
    let other = elsewhere.url().to_owned();
    let target = Server::start(move |request| match request.path.as_str() {
        "/moved" => Reply::status(302).header("Location", &other),
        _ => {
            let paths = json!({"/a": {"$ref": format!("{other}/a.json")}, "/b": {"get": {}}});
            Reply::json(200, json!({"openapi": "3.0.0", "servers": [{"url": other}], "paths": paths}))
        }
    });
    let run = |command, spec: &str| Sandbox::new().run([command, "--base-url", target.url(), "--spec", spec]);
    run("operations", elsewhere.url()).assert_code(2).assert_stderr_has("not on the target");
    run("operations", "${base_url}/moved").assert_code(3).assert_stderr_has("302");
    run("doctor", "${base_url}/spec").assert_code(0).assert_stdout_has("lead nowhere");
    assert_eq!(elsewhere.connections(), 0);
}

#[test]
fn init_finds_the_spec_and_writes_a_project_that_works() {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    sandbox.run(["init", "--base-url", mock.url()]).assert_code(0).assert_stdout_has("API_USER, API_PASSWORD");
    sandbox.run(["test", "cases"]).assert_code(0);
    assert_eq!(
        finding(sandbox.run(["doctor", "--format", "json"]).assert_code(0), "identity.tester")["status"],
        "warning"
    );

    sandbox.write(".env", "API_USER=alice\nAPI_PASSWORD=alice-password\n");
    sandbox.run(["doctor"]).assert_code(0).assert_stdout_has("accepted by GET /api/orders");
    assert_eq!(sandbox.read(".gitignore"), ".env\n");
}

#[test]
fn init_keeps_the_address_of_a_spec_that_only_begins_like_the_base_url() {
    let server = Server::start(|request| match request.path.as_str() {
        "/api-json" => Reply::text(200, SPEC),
        _ => Reply::status(404),
    });
    let sandbox = Sandbox::new();
    sandbox.run(["init", "--base-url", &format!("{}/api", server.url())]).assert_code(0);
    assert_eq!(ids(&sandbox.run(["operations", "--format", "json"])), ["get_books"]);
}

/// One read, which needs the token `good`. `refusal` is what any other caller gets.
fn secured(is_declared: bool, refusal: fn() -> Reply) -> Server {
    let security = if is_declared { json!([{"token": []}]) } else { json!([]) };
    let paths = json!({"/me": {"get": {"security": security, "responses": {"200": {"description": ""}}}}});
    let components = json!({"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}});
    let spec = json!({"openapi": "3.0.0", "paths": paths, "components": components});
    Server::start(move |request| match (request.path.as_str(), request.header("authorization")) {
        ("/openapi.json", _) => Reply::json(200, spec.clone()),
        ("/me", Some("Bearer good")) => Reply::json(200, json!({"code": 0, "msg": "ok", "data": {}})),
        ("/me", _) => refusal(),
        _ => Reply::status(404),
    })
}

#[test]
fn the_first_case_passes_where_every_read_needs_an_identity() {
    let inside_a_200 = || Reply::json(200, json!({"code": 40100, "msg": "not logged in", "data": null}));
    let refusals: [fn() -> Reply; 3] = [|| Reply::status(401), || Reply::status(403), inside_a_200];
    for (is_declared, refusal) in [true, false].into_iter().flat_map(|is| refusals.map(|refusal| (is, refusal))) {
        let server = secured(is_declared, refusal);
        let sandbox = Sandbox::new();
        sandbox.run(["init", "--base-url", server.url()]).assert_code(0);
        sandbox.run(["test", "cases"]).assert_code(0).assert_has("turns away a caller with no credentials");
        let open = Server::start(|_| Reply::json(200, json!({"code": 0, "msg": "ok", "openapi": "3.0.0"})));
        sandbox.run(["test", "cases", "--base-url", open.url()]).assert_code(1);

        let sandbox = Sandbox::new();
        sandbox.write(".env", "API_TOKEN=good");
        sandbox.run(["init", "--base-url", server.url()]).assert_code(0);
        sandbox.run(["test", "cases"]).assert_code(0).assert_has("The service answers");
    }
}

#[test]
fn a_first_case_from_a_spec_alone_expects_a_secured_read_to_be_refused() {
    let (sandbox, server) = (Sandbox::new(), secured(true, || Reply::status(403)));
    let spec = "openapi: 3.0.0\nsecurity: [{token: []}]\npaths: {/me: {get: {}}}\n";
    sandbox.write("api.yaml", spec);
    sandbox.run(["init", "--spec", "api.yaml"]).assert_code(0);
    sandbox.run(["test", "cases", "--base-url", server.url()]).assert_code(0);
}

#[test]
fn a_faulty_agent_table_does_not_stop_saved_cases() {
    let (sandbox, server) = (Sandbox::new(), Server::start(|_| Reply::status(200)));
    sandbox.write("cases/a.yaml", "steps:\n  - request: GET /a\n    http_status: 200\n");
    for keys in ["", "colour = 1", "command = 'python bot.py'", "url = '${'", "system = 'a'\ntools = 3"] {
        sandbox.write("test-agent.toml", format!("[agent.bot]\n{keys}\n[env.test]\nbase_url = '{}'", server.url()));
        sandbox.run(["test", "cases"]).assert_code(0);
    }
}

#[test]
fn init_replaces_only_the_project_file_and_only_when_told() {
    let sandbox = Sandbox::new();
    sandbox.write("api.yaml", SPEC);
    sandbox.write("qa/test-agent.toml", "mine");
    sandbox.write("qa/cases/smoke.yaml", "mine");
    let init = ["init", "--config", "qa/test-agent.toml", "--spec", "api.yaml"];
    sandbox.run(init).assert_code(2).assert_stderr_has("--force");
    assert_eq!(sandbox.read("qa/test-agent.toml"), "mine");
    sandbox.command(init).args(["--force"]).run().assert_code(0);
    assert_eq!(sandbox.read("qa/cases/smoke.yaml"), "mine");
    assert_eq!(ids(&sandbox.command(["operations", "--format", "json"]).current_dir("qa").run()), ["get_books"]);
}

#[test]
fn doctor_names_each_fault_with_its_fix_and_no_secret() {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    let project = r#"
        spec = "${base_url}/openapi.json"
        identity.stale.bearer = "${env.OLD}"
        logs.app.path = "logs/*.log"
        [identity.alice]
        login = { request = "POST /api/login", json = { user = "alice", password = "${env.OLD}" }, capture = { t = "$.data.token" } }
        bearer = "${t}"
    "#;
    sandbox.write("test-agent.toml", project);
    let doctor = sandbox.command(["doctor", "--format", "json", "--base-url", mock.url()]);
    let run = doctor.env("OLD", "wrong-s3cret").env("LLM_MODEL", "m").run();
    run.assert_code(3).assert_lacks("wrong-s3cret").assert_stdout_has("LLM_BASE_URL");
    let expected = [
        ("target", "ok"),
        ("spec", "ok"),
        ("identity.stale", "problem"),
        ("identity.alice", "problem"),
        ("logs.app", "warning"),
        ("model", "problem"),
    ];
    for (subject, status) in expected {
        let finding = finding(&run, subject);
        assert_eq!((finding["status"].as_str(), finding["fix"].is_string()), (Some(status), status != "ok"), "{run}");
    }
}

#[test]
fn doctor_tells_a_bad_project_from_a_target_that_is_down() {
    let (sandbox, closed) = (Sandbox::new(), ClosedPort::reserve());
    sandbox.run(["doctor", "--base-url", closed.url(), "--lang", "zh"]).assert_code(3).assert_stdout_has("启动服务");
    sandbox.write("test-agent.toml", "sepc = 'a.json'");
    sandbox.run(["doctor", "--base-url", closed.url()]).assert_code(2).assert_stdout_has("did you mean `spec`?");
}

#[test]
fn doctor_asks_the_model_for_a_tool_call() {
    let mock = Mock::start();
    let replies = [
        (model::tool_call("echo", json!({"word": "ready"})), "ok"),
        (model::text("I called it."), "warning"),
        (model::error(401, "bad key"), "problem"),
    ];
    for (reply, status) in replies {
        let (sandbox, llm) = (Sandbox::new(), ScriptedModel::replies([reply]));
        let run = sandbox.command(["doctor", "--format", "json", "--base-url", mock.url()]).envs(llm.env()).run();
        assert_eq!(finding(run.assert_lacks(ScriptedModel::API_KEY), "model")["status"], status, "{run}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_public_spec_yields_its_operations_and_a_project() {
    let folder = shared_dir().join("data/openapi");
    let expected = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    assert!(expected.lines().count() > 1);
    for row in expected.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let sandbox = Sandbox::new();
        sandbox.command(["init", "--spec"]).args([folder.join(row[0])]).run().assert_code(0);
        assert_eq!(ids(&sandbox.run(["operations", "--format", "json"])).len().to_string(), row[2], "{}", row[0]);
    }
}

#[test]
#[ignore = "needs scripts/test-services"]
fn gitea_is_set_up_from_its_address_and_searched_in_chinese() {
    let (sandbox, services) = (Sandbox::new(), Services::load());
    sandbox.write(".env", format!("API_TOKEN={}", services.gitea_token));
    sandbox.run(["init", "--base-url", &services.gitea_url]).assert_code(0);
    sandbox.run(["doctor"]).assert_code(0).assert_stdout_has("accepted by GET /api/v1/user");
    sandbox.run(["test", "cases"]).assert_code(0);
    assert_eq!(ids(&sandbox.run(["operations", "--format", "json"])).len(), 467);
    let searches = [
        ("新建仓库", "createCurrentUserRepo"),
        ("关闭 issue", "issueEditIssue"),
        ("上传附件", "issueCreateIssueAttachment"),
        ("删掉仓库", "repoDelete"),
        ("revoke a token", "userDeleteAccessToken"),
    ];
    for (words, id) in searches {
        let found = ids(&sandbox.run(["operations", words, "--limit", "3", "--format", "json"]));
        assert!(found.iter().any(|found| found == id), "{words}: {found:?}");
    }
}

#[test]
fn a_dot_env_is_kept_out_of_git_from_the_start_and_doctor_sees_when_it_is_not() {
    let (sandbox, server) = (Sandbox::new(), Server::start(|_| Reply::status(404)));
    sandbox.run(["init", "--base-url", server.url()]).assert_code(0);
    sandbox.write(".git/HEAD", "");
    sandbox.write(".env", "A=1");
    sandbox.run(["doctor"]).assert_code(0).assert_lacks(".gitignore");
    sandbox.write(".gitignore", "target\n");
    sandbox.run(["doctor"]).assert_code(0).assert_has("no .gitignore lists it");
}

#[test]
fn init_and_doctor_try_no_get_that_may_change_something() {
    let with_example = |place: &str| json!([{"name": "no", "in": place, "required": true, "example": "A1"}]);
    let paths = json!({
        "/bills/{no}": {"get": {"parameters": with_example("path")}},
        "/bills/{no}/invalid": {"get": {"parameters": with_example("path")}},
        "/bill/invalid": {"get": {"summary": "作废运单", "parameters": with_example("query")}},
        "/trash/all": {"get": {"summary": "Permanently delete everything"}},
    });
    let (sandbox, server) = (Sandbox::new(), Server::start(|_| Reply::json(200, json!({}))));
    sandbox.write("api.json", json!({"openapi": "3.0.0", "paths": paths}).to_string());
    sandbox.run(["init", "--base-url", server.url(), "--spec", "api.json"]).assert_code(0);
    sandbox.run(["doctor"]).assert_code(0);
    let lines = server.lines();
    assert!(lines.contains(&"GET /bills/A1".to_owned()), "{lines:?}");
    assert!(lines.iter().all(|line| ["GET /", "GET /bills/A1"].contains(&line.as_str())), "{lines:?}");
}
