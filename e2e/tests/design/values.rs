//! What a happy path sends where the spec calls everything optional.

use e2e::{Request, Value, json};

use crate::store::{Store, body, generate, object, project, things, with_id};

fn first_creation(paths: &Value) -> Request {
    let (store, sandbox) = (Store::start(&[], |_, _| None), project(paths, ""));
    sandbox.run(["generate", "--out", "gen"]).assert_code(0);
    sandbox.run(["test", "gen/post-things.yaml", "--tag", "happy", "--allow-writes", "--base-url", store.server.url()]);
    store.server.requests().into_iter().find(|request| request.method == "POST").unwrap()
}

fn with_fields(required: &[&str], properties: &Value) -> Value {
    let thing = object(required, properties);
    things(&thing, &with_id(&thing))
}

#[test]
fn a_list_with_an_example_is_sent_unless_it_may_name_real_things() {
    let list = |item: &str| json!({"type": "array", "items": {"type": "string"}, "example": [item]});
    let properties = json!({
        "name": {"type": "string"},
        "scopes": list("read"),
        "members": list("ann"),
        "shelfIds": list("s1"),
        "callback_urls": list("https://example.com/"),
    });
    let sent = body(&first_creation(&with_fields(&["name"], &properties)));
    assert_eq!(sent, json!({"name": sent["name"], "scopes": ["read"]}));
}

#[test]
fn an_upload_has_its_file_and_a_picture_is_a_picture() {
    let mut paths = with_fields(&[], &json!({"avatar": {"type": "string", "format": "byte"}}));
    assert!(body(&first_creation(&paths))["avatar"].as_str().unwrap().starts_with("iVBORw0KGgo"));

    let schema = object(&[], &json!({"attachment": {"type": "string", "format": "binary"}}));
    paths["/things"]["post"]["requestBody"] = json!({"content": {"multipart/form-data": {"schema": schema}}});
    assert!(String::from_utf8_lossy(&first_creation(&paths).body).contains("A file to upload."));
}

#[test]
fn an_example_in_the_project_can_ask_for_a_new_value() {
    let thing = object(&["kind"], &json!({"kind": {"type": "string", "example": "taken"}}));
    let mut paths = things(&thing, &with_id(&thing));
    paths["/things"]["post"]["operationId"] = json!("make");
    let store = Store::start(&[], |_, _| None);
    generate(&project(&paths, "[operation.make]\njson = { kind = 'qa_${unique}' }"), &store.server);
    let sent: Vec<_> =
        store.server.requests().iter().filter_map(|one| body(one)["kind"].as_str().map(str::to_owned)).collect();
    assert!(
        sent.iter().any(|kind| kind.starts_with("qa_")) && sent.iter().all(|kind| !kind.contains("${")),
        "{sent:?}"
    );
}
