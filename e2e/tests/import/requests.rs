//! The imported case sends what Postman sent.

use e2e::{Reply, Sandbox, Server, json};

use crate::support::{OK, before, cases, collection, import, item, raw, test, with};

fn server() -> Server {
    Server::start(|_| Reply::json(200, json!({})))
}

#[test]
fn every_body_mode_is_sent_as_postman_sends_it() {
    let (server, sandbox) = (server(), Sandbox::new());
    sandbox.write("logo.png", "PNG");
    let body = |body| with(item("r", "POST /a", OK), json!({"body": body}));
    let json_text = "{ // a comment\n \"n\": {{n}}, \"text\": \"{{n}}\", /* \" */ \"url\": \"http://a//b\", \"on\": {{on}}, \"lit\": \"${x}\", \"big\": 1.10}";
    let mut collection = collection(
        &server,
        vec![
            with(item("json", "POST /a", OK), raw(json_text)),
            body(json!({"mode": "raw", "raw": "{\"n\": {{n}}}"})),
            body(
                json!({"mode": "urlencoded", "urlencoded": [{"key": "a", "value": "x y"}, {"key": "b", "value": "1", "disabled": true}, {"key": "a", "value": "{{n}}"}]}),
            ),
            body(
                json!({"mode": "formdata", "formdata": [{"key": "note", "value": "hi"}, {"key": "f", "type": "file", "src": "/Users/me/logo.png"}]}),
            ),
            body(json!({"mode": "graphql", "graphql": {"query": "{ me }", "variables": "{\"n\": {{n}}}"}})),
            body(json!({"mode": "file", "file": {"src": "logo.png"}})),
            with(item("pruned", "GET /a", OK), raw("{}")),
        ],
    );
    collection["variable"]
        .as_array_mut()
        .unwrap()
        .extend([json!({"key": "n", "value": "5"}), json!({"key": "on", "value": "true"})]);
    import(&sandbox, &collection, &[]).assert_code(0);
    test(&sandbox).assert_code(0);
    let sent = server.requests();
    assert_eq!(sent[0].text(), r#"{"n":5,"text":"5","url":"http://a//b","on":true,"lit":"${x}","big":1.10}"#);
    assert_eq!((sent[1].text().as_str(), sent[1].header("content-type")), ("{\"n\": 5}", Some("text/plain")));
    assert_eq!(sent[2].text(), "a=x+y&a=5");
    assert!(sent[3].text().contains("filename=\"logo.png\"") && sent[3].text().contains("hi"));
    assert_eq!(sent[4].json(), json!({"query": "{ me }", "variables": {"n": 5}}));
    assert_eq!((sent[5].text(), sent[6].text()), ("PNG".to_owned(), String::new()));
}

#[test]
fn a_url_is_built_from_its_parts_and_the_environment_beats_the_collection() {
    let (server, sandbox) = (server(), Sandbox::new());
    let url = json!({
        "raw": "http://ignored.invalid", "host": ["{{baseUrl}}"], "path": ["{{version}}", "items", ":id"],
        "query": [{"key": "q", "value": "a%20b+c"}, {"key": "off", "value": "1", "disabled": true}, {"key": "who", "value": "{{user_{{version}}}}"}],
        "variable": [{"key": "id", "value": "7"}],
    });
    let headers = json!([{"key": "X-Id", "value": "{{$guid}}"}, {"key": "X-Off", "value": "1", "disabled": true}]);
    let collection = collection(&server, vec![with(item("r", "GET /", OK), json!({"url": url, "header": headers}))]);
    let values = [("baseUrl", format!("{}/api/", server.url())), ("version", "v2".into()), ("user_v2", "bob".into())];
    sandbox.write(
        "env.json",
        json!({"environment": {"values": values.map(|(key, value)| json!({"key": key, "value": value}))}}).to_string(),
    );
    import(&sandbox, &json!({"collection": collection}), &["--environment", "env.json"]).assert_code(0);
    test(&sandbox).assert_code(0);
    let sent = &server.requests()[0];
    assert_eq!((sent.path.as_str(), sent.query.replace("%20", "+").as_str()), ("/api/v2/items/7", "q=a+b+c&who=bob"));
    assert_eq!((sent.header("x-id").unwrap().len(), sent.header("x-off")), (36, None));
}

#[test]
fn auth_is_inherited_and_its_secrets_go_to_the_env_file_alone() {
    let (server, sandbox) = (server(), Sandbox::new());
    let basic = json!({"type": "basic", "basic": {"username": "bob", "password": "it's-s3cret"}});
    let key = json!({"type": "apikey", "apikey": [{"key": "key", "value": "k"}, {"key": "value", "value": "query-s3cret"}, {"key": "in", "value": "query"}]});
    let signing = "const appSecret = 'signing-s3cret'; pm.request.headers.add({key: 'X-Sign', value: CryptoJS.MD5(appSecret).toString()})";
    let mut collection = collection(
        &server,
        vec![
            item(
                "inherits",
                "GET /1",
                "pm.test('t', () => pm.expect(pm.response.text()).to.not.include('bearer-s3cret'))",
            ),
            json!({"name": "Admin Area", "auth": basic, "item": [item("a", "GET /2", OK), item("b", "GET /3", OK)]}),
            with(item("none", "GET /4", OK), json!({"auth": {"type": "noauth"}})),
            with(item("key", "GET /5", OK), json!({"auth": key})),
            before(with(item("body", "POST /6", OK), raw(r#"{"user": {"password": "body-s3cret"}}"#)), signing),
        ],
    );
    collection["auth"] = json!({"type": "bearer", "bearer": [{"key": "token", "value": "bearer-s3cret"}]});
    import(&sandbox, &collection, &[]).assert_code(0).assert_lacks("s3cret");
    let written = cases(&sandbox) + &sandbox.read("test-agent.toml");
    assert!(!written.contains("s3cret") && written.contains("tags: [admin-area]"), "{written}");
    assert_eq!(sandbox.read(".gitignore"), ".env\n");
    test(&sandbox).assert_code(0).assert_lacks("s3cret");
    let sent = server.requests();
    let (bearer, basic) = (Some("Bearer bearer-s3cret"), Some("Basic Ym9iOml0J3MtczNjcmV0"));
    assert_eq!(
        sent.iter().map(|own| own.header("authorization")).collect::<Vec<_>>(),
        [bearer, basic, basic, None, None, bearer]
    );
    assert_eq!(
        (sent[4].param("k"), &sent[5].json()["user"]["password"]),
        (Some("query-s3cret"), &json!("body-s3cret"))
    );
    assert_eq!(sent[5].header("x-sign").unwrap().len(), 32);
}

#[test]
fn a_second_host_is_a_service_and_a_log_in_there_makes_an_identity() {
    let (orders, users) = (server(), Server::start(|_| Reply::json(200, json!({"token": "tok-12345678"}))));
    let login = item(
        "Log in",
        "POST /",
        "pm.environment.set('token', pm.response.json().token); pm.test('t', () => pm.response.to.be.ok)",
    );
    let login = with(login, json!({"url": "{{userService}}/login"}));
    let order = |name| {
        with(
            item(name, "GET /orders/12", OK),
            json!({"header": [{"key": "Authorization", "value": "Bearer {{token}}"}]}),
        )
    };
    let mut collection = collection(&orders, vec![login, order("Look up an order"), order("Again")]);
    collection["variable"].as_array_mut().unwrap().push(json!({"key": "userService", "value": users.url()}));
    let sandbox = Sandbox::new();
    assert_eq!(import(&sandbox, &collection, &[]).assert_code(0).json()["cases"], 3);
    test(&sandbox).assert_code(0);
    assert_eq!(users.lines(), ["POST /login"; 2]);
    sandbox.run(["operations", "look", "up"]).assert_code(0).assert_stdout_has("/orders/{id}");
    sandbox.run(["run", "GET /orders/5 should answer 200"]).assert_code(0);
    assert!(orders.requests().iter().all(|sent| sent.header("authorization") == Some("Bearer tok-12345678")));
}

#[test]
fn a_data_file_runs_the_cases_that_use_it_once_for_each_row() {
    let server = Server::start(|request| Reply::json(if request.path == "/items/none" { 404 } else { 200 }, json!({})));
    let by_row = item(
        "by row",
        "GET /items/{{sku}}",
        "pm.test('t', () => pm.response.to.have.status(pm.iterationData.get('status')))",
    );
    for (name, rows) in [
        ("d.csv", "sku,status\n007,200\nnone,404\n"),
        ("d.json", r#"[{"sku": "007", "status": 200}, {"sku": "none", "status": 404}]"#),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(name, rows);
        import(&sandbox, &collection(&server, vec![by_row.clone(), item("once", "GET /", OK)]), &["--data", name])
            .assert_code(0);
        assert_eq!(test(&sandbox).assert_code(0).json()["cases"].as_array().unwrap().len(), 3);
    }
    assert_eq!(server.lines().iter().filter(|line| *line == "GET /items/007").count(), 2);
}
