//! What fails, what is only noted, and how often each is said.

use e2e::{Reply, Request, Server, Value, json};

use crate::store::{Records, Store, body, content, generate, named, object, project, things, with_id};

fn paths() -> Value {
    let properties = json!({
        "name": {"type": "string"},
        "size": {"type": "integer", "minimum": 1, "example": 3},
        "colour_code": {"type": "string", "enum": ["red", "blue"]},
    });
    let thing = object(&["name", "size"], &properties);
    things(&thing, &with_id(&thing))
}

/// Keeps the limit and the enum, and converts what it can.
fn validates(request: &Request) -> Option<Reply> {
    let sent = body(request);
    let is_valid = !sent["name"].is_null()
        && sent["size"].as_i64().is_some_and(|size| size >= 1)
        && [Value::Null, json!("red"), json!("blue")].contains(&sent["colour_code"]);
    (["POST", "PUT"].contains(&request.method.as_str()) && !is_valid).then(|| Reply::status(422))
}

fn failures(quirk: impl Fn(&Request, &mut Records) -> Option<Reply> + Send + Sync + 'static) -> Vec<String> {
    let store = Store::start(&[], move |request, records| quirk(request, records).or_else(|| validates(request)));
    named(&generate(&project(&paths(), ""), &store.server), "fail")
}

#[test]
fn a_lenient_service_gets_one_note_and_fails_only_when_strict() {
    let converts = |request: &Request, records: &mut Records| {
        records.values_mut().for_each(|record| record["name"] = crate::store::key(&record["name"]).into());
        validates(request)
    };
    let (store, sandbox) = (Store::start(&[], converts), project(&paths(), ""));
    generate(&sandbox, &store.server).assert_code(0);
    let test = |more: &[&str]| {
        sandbox.command(["test", "gen", "--allow-writes", "--base-url", store.server.url()]).args(more).run()
    };
    assert_eq!(test(&[]).assert_code(0).stdout.matches("is refused, not converted (2 cases").count(), 1);
    test(&["--strict"]).assert_code(1);
    store.assert_as_it_was();
}

#[test]
fn an_update_that_is_only_echoed_fails() {
    let failed = failures(|request, _| {
        let mut sent = body(request);
        (request.method == "PUT" && validates(request).is_none()).then(|| {
            sent["id"] = json!(1);
            Reply::json(200, sent)
        })
    });
    assert!(failed.contains(&"PUT /things/{id} succeeds".to_owned()), "{failed:?}");
    assert!(!failed.iter().any(|name| name.starts_with("POST")), "{failed:?}");
}

#[test]
fn an_update_changes_even_the_values_that_come_from_examples() {
    let properties = json!({
        "firstName": {"type": "string", "pattern": "^[A-Za-z]+$", "example": "Alpha"},
        "city": {"type": "string", "example": "Oslo"},
        "floor": {"type": "integer", "example": 2},
    });
    let (thing, store) = (object(&["firstName", "city", "floor"], &properties), Store::start(&[], |_, _| None));
    let sandbox = project(&things(&thing, &with_id(&thing)), "");
    sandbox.run(["generate", "--out", "gen"]).assert_code(0);
    let flags = ["--tag", "happy", "--allow-writes", "--base-url", store.server.url()];
    sandbox.command(["test", "gen/put-things-id.yaml"]).args(flags).run().assert_code(0);
    let sent: Vec<Value> = store.server.requests().iter().map(body).filter(Value::is_object).collect();
    assert!(["firstName", "city", "floor"].iter().all(|name| sent[0][name] != sent[1][name]), "{sent:?}");
}

#[test]
fn an_optional_field_that_is_lost_fails() {
    let failed = failures(|_, records| {
        records.values_mut().for_each(|record| drop(record.as_object_mut().unwrap().remove("colour_code")));
        None
    });
    assert!(failed.iter().any(|name| name.contains("optional colour_code")), "{failed:?}");
}

#[test]
fn a_crash_fails_even_where_to_take_the_value_would_be_lenient() {
    let failed = failures(|request, _| body(request)["name"].is_number().then(|| Reply::status(500)));
    assert!(failed.iter().any(|name| name.starts_with("POST /things rejects name = 2")), "{failed:?}");
}

#[test]
fn a_creation_that_breaks_is_one_fault_however_many_cases_need_it() {
    let store = Store::start(&[], |request, _| (request.method == "POST").then(|| Reply::status(500)));
    let sandbox = project(&paths(), "");
    let run = sandbox.run(["generate", "--out", "gen", "--run", "--allow-writes", "--base-url", store.server.url()]);
    run.assert_code(1).assert_stdout_has("The failures and errors have one cause");
}

#[test]
fn an_overlapping_one_of_is_said_once_and_fails_nothing() {
    let pet = |sound: &str| object(&[], &json!({sound: {"type": "boolean"}, "age": {"type": "integer"}}));
    let read = json!({"get": {"responses": {"200": content(&json!({"oneOf": [pet("barks"), pet("purrs")]}))}}});
    let sandbox = project(&json!({"/first": read, "/last": read}), "");
    let run = generate(&sandbox, &Server::start(|_| Reply::json(200, json!({"age": 3}))));
    let warnings = run.assert_code(0).json()["warnings"].to_string();
    assert!(warnings.matches("overlap").count() == 1 && warnings.contains("GET /first, GET /last"), "{warnings}");
    generate(&sandbox, &Server::start(|_| Reply::json(200, json!({"age": "3"})))).assert_code(1);
}

#[test]
fn an_action_that_refuses_a_new_thing_with_a_listed_409_is_undecided_and_no_failure() {
    let mut paths = paths();
    let id = json!([{"name": "id", "in": "path", "schema": {"type": "integer"}}]);
    paths["/things/{id}/ship"] = json!({"post": {"parameters": id, "responses": {"200": {}, "409": {}}}});
    let store = Store::start(&[], |request, records| {
        let id = request.path.strip_prefix("/things/").and_then(|rest| rest.strip_suffix("/ship"));
        id.map(|id| Reply::status(if records.contains_key(id) { 409 } else { 404 })).or_else(|| validates(request))
    });
    let run = generate(&project(&paths, ""), &store.server);
    assert_eq!(named(run.assert_code(4), "inconclusive"), ["POST /things/{id}/ship succeeds"]);
    store.assert_as_it_was();
}
