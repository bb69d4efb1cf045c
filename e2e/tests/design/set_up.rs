//! A service with a rule that its spec states in words alone, so that it refuses the request that was designed.

use std::collections::BTreeSet;

use e2e::{Output, Reply, Request, Value, json};

use crate::store::{Store, body, generate, named, object, project, things, with_id};

const ENVELOPE: &str = "envelope.ok = '$.code == 0'\n";

fn paths() -> Value {
    let properties = json!({
        "name": {"type": "string"},
        "size": {"type": "integer", "minimum": 1, "maximum": 9},
        "receipt_url": {"type": "string", "description": "Required for new things."},
    });
    let thing = object(&["name", "size"], &properties);
    things(&thing, &with_id(&thing))
}

fn is_valid(request: &Request) -> bool {
    let sent = body(request);
    let is_whole = sent["name"].is_string() && sent["size"].as_i64().is_some_and(|size| (1..=9).contains(&size));
    match request.method.as_str() {
        "POST" => is_whole && sent["receipt_url"].is_string(),
        "PUT" => is_whole,
        _ => true,
    }
}

/// Its refusals differ in their words, as real ones do.
fn demanding(quirk: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> Store {
    Store::start(&[], move |request, _| {
        let refusal = || Reply::json(422, json!({"message": format!("{} has no receipt", body(request)["name"])}));
        quirk(request).or_else(|| (!is_valid(request)).then(refusal))
    })
}

fn reasons(run: &Output) -> BTreeSet<String> {
    let report = run.json();
    let cases = report["cases"].as_array().unwrap().iter().filter(|case| case["verdict"] == "inconclusive");
    cases.map(|case| case["reason"].as_str().unwrap().to_owned()).collect()
}

fn assert_one_finding(run: &Output) {
    let reasons = Vec::from_iter(reasons(run.assert_code(4)));
    let [reason] = reasons.as_slice() else { panic!("{reasons:#?}") };
    assert!(reason.starts_with("could not set up") && reason.contains("[operation.post_things]"), "{reason}");
    let passed = named(run, "pass");
    assert!(!passed.iter().any(|name| name.starts_with("POST") || name.starts_with("PUT")), "{passed:#?}");
}

#[test]
fn the_cases_that_need_a_refused_request_are_one_finding_and_its_remedy_works() {
    let (store, sandbox) = (demanding(|_| None), project(&paths(), ""));
    assert_one_finding(&generate(&sandbox, &store.server));
    let shown = sandbox.run(["test", "gen", "--allow-writes", "--base-url", store.server.url()]);
    shown.assert_code(4).assert_stdout_has("more with the same cause");
    assert_eq!(shown.stdout.matches("has no receipt").count(), 1, "{shown}");

    let example = "operation.post_things.json = { name = 'a', size = 2, receipt_url = 'r' }";
    generate(&project(&paths(), example), &store.server).assert_code(0);
    store.assert_as_it_was();
}

#[test]
fn a_refusal_inside_a_200_is_the_same_finding_and_a_dead_token_is_not() {
    let answering = |code: u32| {
        demanding(move |request| (request.method != "GET").then(|| Reply::json(200, json!({"code": code}))))
    };
    let sandbox = project(&paths(), &format!("{ENVELOPE}envelope.expired = '$.code == 401'"));
    assert_one_finding(&generate(&sandbox, &answering(7).server));
    let run = generate(&sandbox, &answering(401).server);
    assert!(named(run.assert_code(1), "fail").contains(&"POST /things succeeds".to_owned()), "{run}");
}

#[test]
fn to_refuse_the_example_is_one_failure() {
    let run = generate(
        &project(&paths(), "operation.post_things.json = { name = 'a', size = 2 }"),
        &demanding(|_| None).server,
    );
    assert_eq!(named(run.assert_code(1), "fail"), ["POST /things succeeds"]);
    assert!(
        named(&run, "error").is_empty() && !named(&run, "pass").iter().any(|name| name.starts_with("POST")),
        "{run}"
    );
}

#[test]
fn a_crash_and_a_broken_limit_fail_all_the_same() {
    let store = demanding(|request| match body(request)["size"].as_i64() {
        Some(0) => Some(Reply::status(500)),
        Some(10) => Some(Reply::json(201, json!({"id": 1, "name": body(request)["name"]}))),
        _ => None,
    });
    let failed = named(generate(&project(&paths(), ""), &store.server).assert_code(1), "fail");
    let expected = ["rejects size = 0, below its minimum", "rejects size = 10, above its maximum"];
    assert_eq!(failed, expected.map(|name| format!("POST /things {name}")));
}

#[test]
fn a_limit_that_is_refused_fails_where_the_happy_path_is_accepted() {
    let store = demanding(|request| (body(request)["size"] == 9).then(|| Reply::status(422)));
    let example = "operation.post_things.json = { name = 'a', size = 2, receipt_url = 'r' }";
    let failed = named(generate(&project(&paths(), example), &store.server).assert_code(1), "fail");
    assert!(failed.contains(&"POST /things accepts size = 9, its maximum".to_owned()), "{failed:?}");
}

#[test]
fn an_example_id_that_the_server_lacks_is_asked_for_and_a_given_one_must_be_there() {
    let id = json!([{"name": "id", "in": "path", "schema": {"type": "integer"}, "example": 7}]);
    let paths = json!({"/things/{id}": {"get": {"parameters": id, "responses": {"200": {}}}}});
    let store = Store::start(&[json!({"id": 8})], |_, _| None);
    generate(&project(&paths, ""), &store.server).assert_code(4).assert_stdout_has("--var thing_id=VALUE");
    generate(&project(&paths, "vars.thing_id = 8"), &store.server).assert_code(0);
    generate(&project(&paths, "vars.thing_id = 9"), &store.server).assert_code(1);
}
