//! `init --docs`.

use e2e::{Output, Reply, Sandbox, ScriptedModel, Server, Value, json, model};

const DOCUMENT: &str = "# 接口
`code` 为 0 表示成功，40100 表示未登录，`msg` 是提示。登录后在请求头 `token` 中携带令牌。

| 账号 | 密码 |
|---|---|
| ann | Table-s3cret |

## 登录
POST /api/login

| 参数 | 类型 | 示例 |
|---|---|---|
| username | string | ann |
| password | string | Row-s3cret1 |

返回 `{\"code\": 0, \"msg\": \"ok\", \"data\": {\"token\": \"Json-s3cret\"}}`

## 书籍详情
GET /api/books/:id 返回 `data`，其中 `price` 是售价。

## 书架
GET /api/shelves
";

fn answer() -> Value {
    let field = |name, kind, description| json!({"name": name, "type": kind, "description": description});
    let sent = |name, place| json!({"name": name, "in": place, "type": "", "required": true, "description": "", "example": ""});
    let operation = |method, path, summary, parameters: Value, own: Value| {
        let returns =
            json!([field("code", "integer", ""), field("msg", "string", ""), own, field("data.isbn", "string", "")]);
        json!({"method": method, "path": path, "summary": summary, "needs_login": method == "GET", "parameters": parameters, "returns": returns})
    };
    let price = field("data.price", "number", "售价");
    json!({
        "operations": [
            operation("POST", "/api/login", "登录", json!([sent("username", "json"), sent("password", "json")]), field("data.token", "string", "")),
            operation("GET", "/api/books/{id}", "书籍详情", json!([sent("id", "path")]), price.clone()),
            operation("GET", "/api/books", "书籍列表", json!([]), price),
        ],
        "credentials": {"header": "token", "prefix": ""},
        "envelope": {"code_field": "code", "success": "0", "message_field": "msg", "not_logged_in": "40100"},
    })
}

fn init(sandbox: &Sandbox, document: &str, flags: &[&str]) -> (Output, ScriptedModel) {
    let llm = ScriptedModel::start(|_| model::text(answer().to_string()));
    sandbox.write("api.md", document);
    (sandbox.command(["init", "--docs", "api.md", "--format", "json"]).args(flags).envs(llm.env()).run(), llm)
}

#[test]
fn the_draft_has_only_what_the_document_has_and_tasks_then_log_in_and_run() {
    let server = Server::start(|request| match (request.path.as_str(), request.header("token")) {
        ("/api/login", _) => Reply::json(200, json!({"code": 0, "msg": "ok", "data": {"token": "live-t0ken"}})),
        (_, Some("live-t0ken")) => Reply::json(200, json!({"code": 0, "msg": "ok", "data": {"price": 12}})),
        _ => Reply::json(200, json!({"code": 40100, "msg": "未登录"})),
    });
    let sandbox = Sandbox::new();
    sandbox.write(".env", "API_USER=ann\nAPI_PASSWORD=own-passw0rd\n");
    let (run, llm) = init(&sandbox, DOCUMENT, &["--base-url", server.url()]);
    let summary = run.assert_code(0).json();
    assert_eq!(
        summary["dropped"],
        json!(["POST /api/login: data.isbn", "GET /api/books/{id}: data.isbn", "GET /api/books"])
    );
    assert_eq!((&summary["missed"], &summary["operations"]), (&json!(["/api/shelves"]), &json!(2)));
    let files = sandbox.read("api.openapi.json") + &sandbox.read("test-agent.toml");
    assert!(!(llm.transcript() + &files).contains("s3cret") && !files.contains("isbn"), "{}", llm.transcript());
    assert!(files.contains("expired = \"$.code == 40100\""), "{files}");
    sandbox.run(["run", "GET /api/books/3，售价为 12"]).assert_code(0);
    sandbox.run(["run", "GET /api/books/3，售价为 13"]).assert_code(1);
}

#[test]
fn a_long_document_goes_in_parts_and_an_existing_project_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("test-agent.toml", "about = \"mine\"\n");
    sandbox.write("api.openapi.json", "edited");
    let sections: String =
        (0..30).map(|number| format!("## Part-{number}.\n{}\n", "Some words. ".repeat(50))).collect();
    let (run, llm) = init(&sandbox, &format!("{DOCUMENT}{sections}"), &[]);
    assert_eq!(run.assert_code(0).json()["spec"], "api-2.openapi.json");
    assert!(llm.requests().len() > 2 && (0..30).all(|number| llm.transcript().contains(&format!("Part-{number}."))));
    assert_eq!(
        ["test-agent.toml", "api.openapi.json"].map(|name| sandbox.read(name)),
        ["about = \"mine\"\n", "edited"]
    );
}

#[test]
fn without_a_model_or_an_operation_nothing_is_written() {
    let sandbox = Sandbox::new();
    init(&sandbox, "Minutes of a meeting.", &[]).0.assert_code(2).assert_has("no operation");
    sandbox.run(["init", "--docs", "api.md"]).assert_code(2).assert_stderr_has("LLM_BASE_URL and LLM_MODEL");
    assert!(!sandbox.exists("test-agent.toml") && !sandbox.exists("api.openapi.json"));
}
