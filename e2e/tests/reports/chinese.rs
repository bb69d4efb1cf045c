//! Under `--lang zh`, what we say about bad flags, bad files and a response that departs from its spec is Chinese.

use e2e::{Output, Reply, Sandbox, Server, json};
use regex::Regex;

/// Names, flags and quoted text stay as they are, but no English sentence does.
#[track_caller]
fn assert_chinese(text: &str) {
    let quoted = Regex::new(r#"`[^`]*`|'[^']*'|"[^"]*"|test-agent \w+|--[\w-]+"#).unwrap();
    let own = quoted.replace_all(text, "");
    assert!(!Regex::new(r"\b[a-z]{2,} [a-z]{2,}\b|error:|Usage|tip").unwrap().is_match(&own), "{text}");
}

#[track_caller]
fn assert_refused(run: &Output, said: &str) {
    run.assert_code(2).assert_stderr_has("错误：").assert_stderr_has(said);
    assert_chinese(&run.stderr);
}

#[test]
fn usage_errors() {
    let sandbox = Sandbox::new();
    for (line, said) in [
        ("tset", "有一个相近的命令：'test'"),
        ("test --job 2", "未知或多余的参数 '--job'"),
        ("test --jobs 0", "必须大于零"),
        ("test --shard 5", "请写成 K/N"),
        ("test --format xml", "可选的值：text, json"),
        ("test --failed --failed", "不能重复使用"),
        ("merge", "缺少以下必需的参数"),
        ("run x --task-file y", "不能与"),
        ("test absent", "absent: 文件或目录不存在"),
        ("test . --base-url localhost:1", "必须以 http://"),
        ("test --env nowhere", "没有名为 `nowhere` 的环境"),
        ("merge absent.json", "无法读取 absent.json：文件不存在"),
        ("show", "没有运行记录"),
    ] {
        assert_refused(&sandbox.command(line.split(' ')).args(["--lang", "zh"]).run(), said);
    }
    assert_refused(&sandbox.run(["--lang=zh", "tset"]), "未知的命令 'tset'");
    sandbox.run(["tset"]).assert_code(2).assert_stderr_has("error: unrecognized subcommand 'tset'");
    sandbox.run(["test", "--help", "--lang", "zh"]).assert_code(0).assert_stdout_has("--shard");
}

#[test]
fn errors_in_a_case_file_keep_their_place_and_the_users_words() {
    let step = |rest: &str| format!("steps:\n  - request: GET /a\n    {rest}\n");
    for (text, said) in [
        (step("expct: [$.a == 1]"), "a.yaml:3: 步骤中有未知的键 `expct`；是不是 `expect`？"),
        (step("timeout: 5"), "`5` 不是时长"),
        (step("http_status: [a list]"), "而不是 `a list`"),
        (step("expect: [$.a == paid]"), "文本要加引号"),
        (step("expect: [$.a is nubmer]"), "未知的类型 `nubmer`；是不是 `number`？"),
        (step("expect: [$.a matches \"(\"]"), "不是有效的正则表达式"),
        (step("expect: [$.a ==]"), "在末尾应有一个值"),
        (step("query: {id: \"${id}\"}"), "变量 `id` 未定义"),
        (step("as: nobody"), "项目中没有 [identity.nobody]"),
        (step("request: GET /b"), "键 `request` 重复"),
        (step("json: {a: 1"), "不是有效的 YAML"),
        (step("repeat: many\n    retry_on: 7"), "共有 2 处问题"),
        ("steps:\n\t- request: GET /a\n".into(), "不要用制表符"),
        ("name: a\n".into(), "用例缺少 `steps`"),
        ("steps: [{use: absent}]\n".into(), "没有名为 `absent` 的流程"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.yaml", text);
        assert_refused(sandbox.run(["test", "a.yaml", "--lang", "zh"]).assert_stderr_has("a.yaml:"), said);
    }
}

#[test]
fn errors_in_the_project_file_and_the_spec() {
    for (text, said) in [
        ("spec = openapi.json", "test-agent.toml:1: 文本必须加引号"),
        ("spec: a", "这是 TOML 文件"),
        ("base_url = \"http://127.0.0.1:1\"", "它应写在 [env.名称] 之下"),
        (
            "[env.a]\nbase_url = \"http://127.0.0.1:1\"\nwrites = \"yes\"",
            "必须是不带引号的 true 或 false（实际是文本）",
        ),
        ("[env.a]\nbase_url = \"http://127.0.0.1:1\"\ntimout = \"1s\"", "是不是 `timeout`？"),
        ("[env.a]\nbase_url = \"${env.ABSENT}\"", "未设置变量 ABSENT"),
        ("spec = \"page.html\"", "是 HTML 或 XML 页面"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("test-agent.toml", text);
        sandbox.write("page.html", "<!doctype html><html></html>");
        assert_refused(&sandbox.run(["operations", "--lang", "zh"]), said);
        sandbox.run(["doctor", "--lang", "zh"]).assert_stdout_has(said);
    }
}

#[test]
fn a_run_says_in_chinese_how_a_response_departs_from_the_spec() {
    let (sandbox, server) = (Sandbox::new(), Server::start(|_| Reply::json(200, json!({"state": "lost", "n": "1"}))));
    let fields = json!({"state": {"enum": ["new", "paid"]}, "n": {"type": "integer"}});
    let schema = json!({"type": "object", "required": ["id"], "properties": fields});
    let get = json!({"responses": {"200": {"description": "", "content": {"application/json": {"schema": schema}}}}});
    sandbox.write("spec.json", json!({"openapi": "3.0.0", "paths": {"/a": {"get": get}}}).to_string());
    sandbox.write(".env", "not a setting\n");
    sandbox.write("test-agent.toml", "spec = \"spec.json\"");
    sandbox.write("a.yaml", "steps: [{request: GET /a, expect: body conforms}, {request: GET /a}]\n---\nsteps: [{request: GET /a, http_status: 200}]\n---\nskip: true\n");
    let run = sandbox.run(["test", "a.yaml", "--base-url", server.url(), "--lang", "zh"]);
    run.assert_code(1)
        .assert_stdout_has("不在允许的值之中")
        .assert_stdout_has("已忽略本行")
        .assert_stdout_has("未说明原因");
    assert_chinese(&run.stdout.replace("body conforms", "").replace("curl http", ""));
}

#[test]
fn one_missing_field_is_one_cause_in_either_language() {
    let (sandbox, server) = (Sandbox::new(), Server::start(|_| Reply::json(200, json!({}))));
    let content = json!({"application/json": {"schema": {"type": "object", "required": ["id"]}}});
    let item = json!({"get": {"responses": {"200": {"description": "", "content": content}}}});
    sandbox.write("spec.json", json!({"openapi": "3.0.0", "paths": {"/a": item, "/b": item}}).to_string());
    let case = |path| format!("steps: [{{request: GET {path}, expect: body conforms}}]\n");
    sandbox.write("a.yaml", case("/a") + "---\n" + &case("/b"));
    for (lang, said) in [("en", "have one cause"), ("zh", "只有一个原因")] {
        let run = sandbox.run(["test", "a.yaml", "--spec", "spec.json", "--base-url", server.url(), "--lang", lang]);
        run.assert_code(1).assert_stdout_has(said);
    }
}
