//! Tables of requests, and tables of prose.

use e2e::{Output, Reply, Sandbox, ScriptedModel, Server, Shown, Value, json, model};

use crate::support::{cases, import_file, written};

fn csv(rows: &[&[&str]]) -> String {
    let line = |row: &&[&str]| {
        row.iter().map(|cell| format!("\"{}\"", cell.replace('"', "\"\""))).collect::<Vec<_>>().join(",")
    };
    rows.iter().map(|row| line(row) + "\n").collect()
}

fn test(sandbox: &Sandbox, server: &Server) -> Output {
    sandbox.run(["test", "cases", "--allow-writes", "--base-url", server.url(), "--format", "json"])
}

fn verdicts(run: &Output) -> Vec<Value> {
    run.json()["cases"].as_array().unwrap().iter().map(|case| case["verdict"].clone()).collect()
}

#[test]
fn rows_pass_values_on_and_keep_their_secrets_out() {
    let table = csv(&[
        &["订单接口用例"],
        &[
            "用例编号",
            "用例标题",
            "请求方式",
            "请求地址",
            "请求头",
            "请求参数",
            "提取",
            "预期状态码",
            "预期结果",
            "是否执行",
            "迭代",
        ],
        &[
            "1",
            "登录",
            "post",
            "/login",
            "",
            "{'user': 'ann', 'password': 'table-s3cret'}",
            "token=$.data.token",
            "200",
            "code=0",
            "",
            "7",
        ],
        &[
            "2",
            "下单",
            "POST",
            "/orders",
            "token: ${token}",
            "{\"n\": 2}",
            "{\"id\": \"data.id\"}",
            "",
            "{\"data\": {\"n\": 2}}",
        ],
        &[
            "3",
            "查询",
            "GET",
            "/orders/{{id}}",
            "{\"token\": \"#token#\"}",
            "full=1",
            "",
            "",
            "1. $.data.id == ${id}\n2. msg=ok",
        ],
        &["4", "清空", "DELETE", "/orders", "", "", "", "204", "", "否"],
        &["合计", "4 条"],
    ]);
    let server = Server::start(|request| match request.header("token") {
        None if request.path != "/login" => Reply::status(401),
        _ => Reply::json(200, json!({"code": 0, "msg": "ok", "data": {"token": "live-t0ken", "id": 5, "n": 2}})),
    });
    let sandbox = Sandbox::new();
    let run = import_file(&sandbox, "shop.csv", encoding_rs::GBK.encode(&table).0);
    assert_eq!(run.assert_code(0).json()["requests"], 4);
    assert!(!written(&sandbox).contains("s3cret"));
    test(&sandbox, &server).assert_code(0);
    assert_eq!(server.requests()[0].json(), json!({"user": "ann", "password": "table-s3cret"}));
    assert_eq!(server.requests().pop().unwrap().target, "/orders/5?full=1");
}

#[test]
fn each_notation_passes_on_the_right_response_and_fails_on_a_wrong_one() {
    let notations = [
        "２００.0",
        "status_code=200; code=0",
        "assert 200 == r.status_code\ndata.tags[0] == 'a'",
        r#"{"code": 0, "data": {"tags": ["a"]}}"#,
        r#"[{"eq": ["status_code", 200]}, {"contains": ["body.data.tags", "a"]}]"#,
        r#"{"first": {"jsonpath": "$.code", "type": "lt", "value": 1}}"#,
        "count($.data.tags) == 1",
        "the status is 200",
    ];
    let rows: Vec<[&str; 2]> =
        [["URL", "Expected"]].into_iter().chain(notations.map(|cell| ["GET /a", cell])).collect();
    let sandbox = Sandbox::new();
    import_file(&sandbox, "a.csv", csv(&rows.iter().map(|row| &row[..]).collect::<Vec<_>>())).assert_code(0);
    for (status, body, verdict) in [
        (200, json!({"code": 0, "data": {"tags": ["a"]}}), "pass"),
        (202, json!({"code": 1, "data": {"tags": []}}), "fail"),
    ] {
        let run = test(&sandbox, &Server::start(move |_| Reply::json(status, body.clone())));
        assert_eq!(verdicts(&run), [verdict; 8], "{}", cases(&sandbox));
    }
}

#[test]
fn what_is_not_understood_keeps_its_case_from_passing() {
    let table = csv(&[
        &["Title", "Method", "URL", "Status code", "Expected", "SQL", "Expected mood", "Headers"],
        &["prose", "GET", "/a", "200", "the list feels right"],
        &["sql", "GET", "/a", "200", "", "select 1"],
        &["column", "GET", "/a", "200", "", "", "cheerful"],
        &["comparator", "GET", "/a", "200", r#"[{"regex_eq": ["a", "b"]}]"#],
        &["headers", "GET", "/a", "200", "", "", "", "{broken"],
    ]);
    let (server, sandbox) = (Server::start(|_| Reply::json(200, json!({}))), Sandbox::new());
    assert_eq!(import_file(&sandbox, "a.csv", table).assert_code(4).json()["left"].as_array().unwrap().len(), 5);
    assert_eq!(verdicts(&test(&sandbox, &server)), ["inconclusive"; 4]);
}

#[test]
fn a_row_in_prose_is_planned_by_the_reader_or_a_model_or_stays_uncovered() {
    let table = csv(&[
        &["Title", "Steps", "Expected result"],
        &["Plain", "GET /health", "the status is 200"],
        &["Vague", "Have a look at /code", "its tail end spells y"],
    ]);
    let (server, sandbox) = (Server::start(|_| Reply::json(200, json!({"code": "x-y"}))), Sandbox::new());
    let summary = import_file(&sandbox, "a.csv", &table).assert_code(4).json();
    assert_eq!((&summary["translated"], &summary["left"][0]["place"]), (&json!(1), &json!("a.csv: row 3")));
    let report = test(&sandbox, &server).json();
    assert_eq!(
        (&report["cases"][0]["verdict"], &report["cases"][1]["verdict"]),
        (&json!("pass"), &json!("inconclusive"))
    );

    let llm = ScriptedModel::qualified(|request| {
        let (path, check, quote) = match request.to_string().contains("tail end") {
            true => ("GET /code", "$.code matches \"y$\"", "its tail end spells y"),
            false => ("GET /health", "http_status == 200", "the status is 200"),
        };
        let calls = json!({"calls": [
            {"tool": "call", "arguments": {"request": path}},
            {"tool": "check", "arguments": {"check": check, "quote": quote}},
            {"tool": "finish"},
        ]});
        model::text(Shown::of(request).map_or(calls, |shown| shown.approval()).to_string())
    });
    sandbox.command(["import", "a.csv", "--out", "cases", "--planner", "guided"]).envs(llm.env()).run().assert_code(0);
    assert!(cases(&sandbox).contains("basis: model"));
    test(&sandbox, &server).assert_code(0);
}

#[test]
fn a_password_in_prose_goes_to_the_env_file_and_a_table_without_a_header_is_refused() {
    let (server, sandbox) = (Server::start(|_| Reply::json(200, json!({}))), Sandbox::new());
    let table = csv(&[&["Steps", "Expected"], &[r#"POST /login {"password": "prose-s3cret"}"#, "the status is 200"]]);
    import_file(&sandbox, "a.csv", table).assert_code(0).assert_lacks("s3cret");
    assert!(!written(&sandbox).contains("s3cret"));
    test(&sandbox, &server).assert_code(0);
    assert_eq!(server.requests()[0].json()["password"], "prose-s3cret");
    import_file(&sandbox, "b.csv", "a,b\n1,2\n").assert_code(2).assert_has("b.csv").assert_has("`URL`");
}

#[test]
fn a_column_that_is_not_known_is_listed_and_one_that_may_expect_something_lets_no_case_pass() {
    let server = Server::start(|_| Reply::json(200, json!({})));
    for (header, cell, verdict) in [
        ("Outcome", "rejected", "inconclusive"),
        ("返回内容", "余额不足", "inconclusive"),
        ("Gives", "404", "inconclusive"),
        ("Look", "total >= 1", "inconclusive"),
        ("", "it should be empty", "inconclusive"),
        ("Squad", "blue-s3cret", "pass"),
    ] {
        for request in ["URL", "Steps"] {
            let row = |title, cell| [title, "GET /a", "the status is 200", cell];
            let table = csv(&[&["Title", request, "Expected", header], &row("filled", cell), &row("empty", "")]);
            let sandbox = Sandbox::new();
            let place = format!("a.csv: column {}", if header.is_empty() { "#4" } else { header });
            assert_eq!(import_file(&sandbox, "a.csv", table).assert_code(4).json()["left"][0]["place"], place);
            let run = test(&sandbox, &server);
            assert_eq!(verdicts(run.assert_stdout_has("which was not read")), [verdict, "pass"], "{header}");
            assert!(!written(&sandbox).contains("s3cret"));
        }
    }
}

#[test]
fn only_a_row_that_is_plainly_switched_on_is_sent() {
    let table = csv(&[
        &["Title", "URL", "Status code", "Run", "Skip"],
        &["a reason", "DELETE /a", "200", "", "wipes staging"],
        &["later", "DELETE /b", "200", "not yet"],
        &["in words", "DELETE /c", "200", "", "不执行"],
        &["two rows", "POST /d", "200", "no"],
        &["", "DELETE /d", "200"],
        &["on", "GET /e", "200", "执行", "no"],
    ]);
    let (server, sandbox) = (Server::start(|_| Reply::json(200, json!({}))), Sandbox::new());
    assert_eq!(import_file(&sandbox, "a.csv", table).assert_code(4).json()["left"].as_array().unwrap().len(), 2);
    test(&sandbox, &server).assert_code(0);
    assert_eq!(server.lines(), ["GET /e"]);
}

#[test]
fn a_case_that_lost_one_of_its_rows_cannot_pass() {
    let table = csv(&[
        &["Title", "URL", "Status code", "Headers"],
        &["whole", "GET /a", "200"],
        &["lost its first", "GET /b", "200", "{broken"],
        &["", "GET /c", "200"],
        &["lost its last", "GET /d", "200"],
        &["", "GET /e", "200", "{broken"],
    ]);
    let (server, sandbox) = (Server::start(|_| Reply::json(200, json!({}))), Sandbox::new());
    import_file(&sandbox, "a.csv", table).assert_code(4);
    assert_eq!(verdicts(&test(&sandbox, &server)), ["pass", "inconclusive", "inconclusive"]);
}

#[test]
fn a_gitignore_that_names_only_other_env_files_gets_a_note() {
    let table = csv(&[&["URL", "Body", "Expected"], &["POST /login", r#"{"password": "table-s3cret"}"#, "204"]]);
    for (lines, is_noted) in [(".env.local\n# .env\n", true), ("target\r\n/.env\r\n", false), (".env*\n", false)] {
        let sandbox = Sandbox::new();
        sandbox.write(".gitignore", lines);
        assert_eq!(import_file(&sandbox, "a.csv", &table).stdout.contains("Add .env"), is_noted, "{lines}");
    }
}

#[test]
fn one_row_with_credentials_does_not_log_the_others_out() {
    let (plain, own): (&[&str], &[&str]) =
        (&["GET", "/a", "", "应该失败"], &["GET", "/b", "Authorization: Bearer bad", "401"]);
    for (rows, sent, is_said) in [([plain, plain, own], Some("Bearer good"), false), ([plain, own, own], None, true)] {
        let (sandbox, server) = (Sandbox::new(), Server::start(|_| Reply::status(401)));
        sandbox.write(
            "test-agent.toml",
            "[env.test]\nbase_url = 'http://127.0.0.1:9'\nidentity = 'a'\n[identity.a]\nbearer = 'good'",
        );
        let table = csv(&[&[&["Method", "URL", "Headers", "Expected"][..]], &rows[..]].concat());
        let notes = import_file(&sandbox, "t.csv", table).json()["notes"].to_string();
        assert_eq!(notes.contains("as: anonymous"), is_said, "{notes}");
        test(&sandbox, &server);
        let plain = server.requests().into_iter().find(|request| request.path == "/a").unwrap();
        assert_eq!(plain.header("authorization"), sent);
    }
}

#[test]
fn a_whole_url_on_the_target_follows_the_base_url_and_any_other_is_named() {
    let [old, new] = [(); 2].map(|()| Server::start(|_| Reply::status(204)));
    let (sandbox, whole) = (Sandbox::new(), format!("DELETE {}/b", old.url()));
    let rows: [&[&str]; 4] =
        [&["URL", "Expected"], &["GET /a", "204"], &[&whole, "204"], &["http://127.0.0.1:9/c", "204"]];
    sandbox.write("t.csv", csv(&rows));
    let run = sandbox.run(["import", "t.csv", "--out", "cases", "--base-url", old.url()]);
    run.assert_code(0).assert_stdout_has("Requests to http://127.0.0.1:9 go to the service");
    test(&sandbox, &new);
    assert_eq!((old.lines().len(), new.lines()), (0, ["GET /a", "DELETE /b"].map(String::from).to_vec()));
}

#[test]
fn a_row_is_read_as_its_author_meant_it_or_is_listed() {
    let table = csv(&[
        &["Title", "Method", "URL", "Params", "Status code", "Expected"],
        &["colon", "GET", "/a/:id", "id=7", "200/201", "assert r.json()['n'] == 1"],
        &["", "", "", "", "", r#"{"api_key": "key-7Hq2Zx9Lm4"}"#],
        &["marks", "POST", "/b", "{“n”：1，“s”：“a，b”}", "200"],
        &["blank", "", "/b/1", "", "200"],
        &["broken", "POST", "/c", "{n: ", "200", r#"[{"type_match": ["body.n", "int"]}]"#],
    ]);
    let (sandbox, server) = (Sandbox::new(), Server::start(|_| Reply::json(200, json!({"n": 1, "api_key": "other"}))));
    let summary = import_file(&sandbox, "t.csv", table).assert_code(4).json();
    assert!(
        summary["left"].to_string().contains("its method is blank")
            && summary["notes"].to_string().contains("not valid JSON")
    );
    assert!(!written(&sandbox).contains("7Hq2") && sandbox.read(".env").contains("7Hq2"));
    assert_eq!(verdicts(&test(&sandbox, &server)), ["fail", "pass", "inconclusive"]);
    assert_eq!(server.lines(), ["GET /a/7", "POST /b", "POST /c"]);
    assert_eq!(server.requests()[1].json(), json!({"n": 1, "s": "a，b"}));
}
