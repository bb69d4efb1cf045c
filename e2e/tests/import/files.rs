//! The files that an import reads, and those that it writes or leaves alone.

use e2e::{Reply, Sandbox, Server, json};

use crate::support::{OK, cases, collection, import, item, raw, test, with};

fn server() -> Server {
    Server::start(|_| Reply::json(200, json!({})))
}

#[test]
fn a_second_import_keeps_edited_files_and_changed_secrets() {
    let (server, sandbox) = (server(), Sandbox::new());
    let folders = |path: &str| {
        let request = with(item("r", &format!("POST {path}"), OK), raw(r#"{"password": "first-s3cret"}"#));
        collection(&server, ["A", "B"].map(|name| json!({"name": name, "item": [request]})).to_vec())
    };
    import(&sandbox, &folders("/old"), &[]).assert_code(0);
    assert!(server.requests().is_empty());
    let (project, edited) = (sandbox.read("test-agent.toml"), sandbox.read("cases/shop/01-a.yaml") + "# mine\n");
    assert_eq!(import(&sandbox, &folders("/old"), &[]).json()["files"]["unchanged"].as_array().unwrap().len(), 2);
    sandbox.write("cases/shop/01-a.yaml", &edited);
    sandbox.write(".env", "SHOP_PASSWORD=rotated");
    let summary = import(&sandbox, &folders("/new"), &[]).assert_code(0).json();
    assert_eq!(
        (&summary["files"]["kept"], &summary["files"]["updated"]),
        (&json!(["shop/01-a.yaml"]), &json!(["shop/02-b.yaml"]))
    );
    assert_eq!(
        ["cases/shop/01-a.yaml", "test-agent.toml", ".env"].map(|name| sandbox.read(name)),
        [edited, project, "SHOP_PASSWORD=rotated".into()]
    );
}

#[test]
fn an_existing_project_is_left_as_it_is_and_told_what_to_add() {
    let (server, other, sandbox) = (server(), server(), Sandbox::new());
    let project = format!("[env.dev]\nbase_url = \"{}\"\n", server.url());
    sandbox.write("test-agent.toml", &project);
    let mut collection = collection(&server, vec![item("a", "GET /a/{{id}}", OK)]);
    collection["variable"].as_array_mut().unwrap().push(json!({"key": "id", "value": "7"}));
    collection["auth"] = json!({"type": "bearer", "bearer": {"token": "bearer-s3cret"}});
    import(&sandbox, &collection, &[]).assert_code(0);
    test(&sandbox).assert_code(0);
    assert_eq!(
        (server.lines(), server.requests()[0].header("authorization")),
        (vec!["GET /a/7".to_owned()], Some("Bearer bearer-s3cret"))
    );

    collection["item"]
        .as_array_mut()
        .unwrap()
        .push(with(item("b", "GET /", OK), json!({"url": format!("{}/b", other.url())})));
    import(&sandbox, &collection, &[]).assert_code(4).assert_stdout_has("[env.dev.services]");
    assert_eq!(sandbox.read("test-agent.toml"), project);
    sandbox.write("test-agent.toml", project + &sandbox.read("cases/shop/add-to-project.toml"));
    test(&sandbox).assert_code(0);
    assert_eq!(other.lines(), ["GET /b"]);
}

#[test]
fn a_request_that_cannot_be_a_step_is_listed_and_the_others_still_run() {
    let (server, sandbox) = (server(), Sandbox::new());
    let items = vec![
        json!({"name": "blank", "request": {"method": "GET"}}),
        item("odd", "FETCH /a", OK),
        with(item("digest", "GET /digest", OK), json!({"auth": {"type": "digest"}})),
        with(
            item("upload", "POST /upload", OK),
            json!({"body": {"mode": "file", "file": {"src": "C:\\me\\gone.png"}}}),
        ),
        item("unset", "GET /a?page={{page}}", OK),
    ];
    let summary = import(&sandbox, &collection(&server, items), &[]).assert_code(4).json();
    let places = summary["left"].to_string();
    assert!(
        ["blank", "odd", "digest", "upload › gone.png", "`page`"].iter().all(|place| places.contains(place)),
        "{places}"
    );
    assert_eq!(
        (&summary["requests"], &summary["cases"], &summary["assertions"], &summary["translated"]),
        (&json!(5), &json!(3), &json!(4), &json!(3))
    );
    test(&sandbox).assert_code(4);
    assert!(!server.lines().contains(&"POST /upload".to_owned()), "{}", cases(&sandbox));
}

#[test]
fn a_wrong_or_broken_file_is_named_with_the_cause_and_nothing_is_written() {
    for (content, cause) in [
        ("{\n  \"item\": [\n    {\"name\": }", "bad.json:3:14: this is not valid JSON"),
        (r#"{"requests": [], "order": []}"#, "format 1"),
        (r#"{"openapi": "3.0.0"}"#, "init --spec"),
        (r#"{"values": []}"#, "name its collection too"),
        (r#"{"item": []}"#, "no request"),
        ("[{}]", "--data"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("bad.json", content);
        sandbox
            .run(["import", "bad.json", "--out", "cases"])
            .assert_code(2)
            .assert_stderr_has("bad.json")
            .assert_stderr_has(cause);
        assert!(!sandbox.exists("cases") && !sandbox.exists("test-agent.toml"));
    }
}

#[test]
fn a_long_schema_gets_a_file_of_its_own() {
    let names: Vec<String> = (0..60).map(|n| format!("field_{n}")).collect();
    let script = format!("pm.test('t', () => pm.response.to.have.jsonSchema({}))", json!({"required": names}));
    let (server, sandbox) = (server(), Sandbox::new());
    import(&sandbox, &collection(&server, vec![item("Get it", "GET /", &script)]), &[]).assert_code(0);
    assert!(cases(&sandbox).contains(r#"body conforms file("cases/shop/schemas/get-it.json")"#));
    test(&sandbox).assert_code(1).assert_stdout_has("field_0");
}

#[test]
fn operations_are_not_called_unknown_while_the_spec_is_unread() {
    let (server, sandbox) = (server(), Sandbox::new());
    let requests = collection(&server, vec![item("a", "GET /a", OK), item("b", "GET /b", OK)]);
    let notes = |spec: &str| {
        sandbox.write("test-agent.toml", format!("spec = '{spec}'\n[env.test]\nbase_url = '{}'\n", server.url()));
        import(&sandbox, &requests, &[]).assert_code(0).json()["notes"].to_string()
    };
    let unread = notes("${base_url}/openapi.json");
    assert!(unread.contains("which is at a URL: 2") && !unread.contains("does not know"), "{unread}");
    assert!(!sandbox.exists("cases/shop/add-to-project.toml") && server.requests().is_empty());

    sandbox.write("spec.json", json!({"openapi": "3.0.0", "paths": {"/a": {"get": {"responses": {}}}}}).to_string());
    assert!(notes("spec.json").contains("does not know: 1"));
}
