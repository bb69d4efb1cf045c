//! An imported request goes out as Newman sends it, or not at all.

use e2e::{Reply, Sandbox, Server, Value, json};

use crate::support::{OK, before, collection, import, item, raw, test, with, written};

fn answering(body: Value) -> Server {
    Server::start(move |_| Reply::json(200, body.clone()))
}

/// The exit codes of the import and of the run. `rows` is a data file, and the collection has `filter` and `name`.
fn run(server: &Server, items: Vec<Value>, rows: Option<(&str, &str)>) -> [i32; 2] {
    let (sandbox, mut collection) = (Sandbox::new(), collection(server, items));
    let variables = [("filter", "status=draft&owner=qa"), ("name", "usual")];
    let variables = variables.map(|(key, value)| json!({"key": key, "value": value}));
    collection["variable"].as_array_mut().unwrap().extend(variables);
    let mut flags = Vec::new();
    if let Some((file, text)) = rows {
        sandbox.write(file, text);
        flags.extend(["--data", file]);
    }
    [import(&sandbox, &collection, &flags).code, test(&sandbox).code]
}

#[test]
fn each_row_goes_through_the_whole_of_a_collection_that_writes() {
    let server = answering(json!({}));
    let put = with(item("put", "PUT /stock", OK), raw(r#"{"on": {{on}}}"#));
    let items = vec![item("reset", "POST /reset", OK), put, item("read", "GET /stock", OK)];
    assert_eq!(run(&server, items, Some(("d.csv", "on\ntrue\nfalse\n"))), [0, 0]);
    assert_eq!(server.lines(), ["POST /reset", "PUT /stock", "GET /stock"].repeat(2));
    assert_eq!([1, 4].map(|at| server.requests()[at].json()), [json!({"on": true}), json!({"on": false})]);
}

#[test]
fn a_row_that_lacks_a_key_leaves_it_to_the_variables() {
    let server = answering(json!({}));
    let rows = Some(("d.json", r#"[{"name": "own"}, {}]"#));
    assert_eq!(run(&server, vec![item("put", "PUT /users/{{name}}", OK)], rows), [0, 0]);
    assert_eq!(server.lines(), ["PUT /users/own", "PUT /users/usual"]);
}

#[test]
fn a_list_of_ids_is_spelt_with_commas() {
    for ending in ["", ".join(',')"] {
        let server = answering(json!([{"id": 1}, {"id": 2}]));
        let keep = format!("{OK}; pm.environment.set('ids', pm.response.json().map(one => one.id){ending})");
        let post = with(item("b", "POST /b?ids={{ids}}", OK), raw(r#"{"ids": [{{ids}}]}"#));
        assert_eq!(run(&server, vec![item("a", "GET /a", &keep), post], None), [0, 0]);
        let sent = server.requests().pop().unwrap();
        assert_eq!((sent.param("ids"), sent.json()), (Some("1%2C2"), json!({"ids": [1, 2]})));
    }
}

#[test]
fn a_variable_may_be_a_whole_query() {
    let server = answering(json!({}));
    assert_eq!(run(&server, vec![item("a", "DELETE /items?{{filter}}", OK)], None), [0, 0]);
    let sent = server.requests().pop().unwrap();
    assert_eq!(["status", "owner"].map(|name| sent.param(name)), [Some("draft"), Some("qa")]);
}

#[test]
fn a_request_with_a_change_that_is_not_followed_is_not_sent() {
    let put = with(item("b", "PUT /b", OK), raw("{}"));
    let edit = "const o = pm.response.json(); o.name = 'new'; pm.environment.set('v', JSON.stringify(o))";
    for (script, second) in [
        (edit, with(put.clone(), raw("{{v}}"))),
        ("pm.environment.set('v', pm.response.json().name)", item("b", "DELETE /b?{{v}}", OK)),
        ("", before(put, "pm.request.body.raw = '[]'")),
        ("", before(item("b", "DELETE /b", OK), "pm.request.url.query.add({key: 'owner', value: 'qa'})")),
    ] {
        let server = answering(json!({"name": "old"}));
        assert_eq!(run(&server, vec![item("a", "GET /a", &format!("{OK}; {script}")), second], None), [4, 4]);
        assert_eq!(server.lines(), ["GET /a"]);
    }
}

#[test]
fn a_log_out_must_end_the_cookie_that_the_log_in_set() {
    let has = |is: bool| format!("pm.test('t', () => pm.expect(pm.cookies.has('sid')).to.be.{is})");
    for (ending, code) in [("sid=; Max-Age=0", 0), ("sid=deleted; Max-Age=0", 0), ("other=1", 1)] {
        let server = Server::start(move |request| {
            Reply::status(200).header("Set-Cookie", if request.path == "/login" { "sid=abc" } else { ending })
        });
        let items = vec![item("in", "POST /login", &has(true)), item("out", "POST /logout", &has(false))];
        assert_eq!(run(&server, items, None), [0, code], "{ending}");
    }
}

#[test]
fn a_cookie_is_decoded_when_a_script_keeps_it() {
    let server = Server::start(|_| Reply::status(200).header("Set-Cookie", "XSRF-TOKEN=a+bc%3D"));
    let keep = format!("{OK}; pm.environment.set('x', pm.cookies.get('XSRF-TOKEN'))");
    let post = with(item("b", "POST /b", OK), json!({"header": [{"key": "X-XSRF-TOKEN", "value": "{{x}}"}]}));
    assert_eq!(run(&server, vec![item("a", "GET /a", &keep), post], None), [0, 0]);
    assert_eq!(server.requests()[1].header("x-xsrf-token"), Some("a+bc="));
}

#[test]
fn a_password_inside_a_graphql_query_goes_to_the_env_file() {
    let (server, sandbox) = (answering(json!({})), Sandbox::new());
    let query = r#"mutation($token: String) { login(user: "a", password: "S3CRgql1111", token: $token) { id } }"#;
    let body = json!({"body": {"mode": "graphql", "graphql": {"query": query}}});
    import(&sandbox, &collection(&server, vec![with(item("a", "POST /graphql", OK), body)]), &[]).assert_code(0);
    assert!(!written(&sandbox).contains("S3CRgql1111"));
    test(&sandbox).assert_code(0);
    assert_eq!(server.requests()[0].json()["query"], query);
}

#[test]
fn a_test_that_only_parses_the_body_fails_on_a_table() {
    for (kind, body, code) in [("application/json", "[1]", 0), ("text/csv", "a,b\n1,2", 1)] {
        let server = Server::start(move |_| Reply::bytes(200, kind, body));
        let parses = item("a", "GET /a", "pm.test('JSON', () => { pm.response.json() })");
        assert_eq!(run(&server, vec![parses], None), [0, code]);
    }
}
