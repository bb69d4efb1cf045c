//! Nothing that was there before a run is changed or gone after it, however lenient the service is.

use e2e::{Reply, Server, json};

use crate::store::{Store, body, content, generate, named, object, project, things, with_id};

#[test]
fn an_id_from_an_enum_is_never_written_to() {
    let thing =
        object(&["id", "name"], &json!({"id": {"type": "string", "enum": ["CN", "US"]}, "name": {"type": "string"}}));
    let store = Store::start(&[json!({"id": "CN", "name": "China"})], |_, _| None);
    generate(&project(&things(&thing, &thing), ""), &store.server).assert_stderr_has("could overwrite");
    assert!(store.server.lines().iter().all(|line| line.starts_with("GET")));
}

#[test]
fn an_id_that_the_caller_chooses_is_new_in_every_case() {
    let existing =
        ["12345", "1", "0", "x", "AA", "ZZ", "AAA-1111", "!", "text"].map(|id| json!({"id": id, "name": "theirs"}));
    for (id, has_room) in [
        (json!({"type": "string", "minLength": 2, "example": "AA"}), true),
        (json!({"type": "string", "pattern": "^[A-Z]{3}-[0-9]{4}$", "example": "AAA-1111"}), true),
        (json!({"type": "string", "format": "uuid"}), true),
        (json!({"type": "integer", "minimum": 1, "example": 1}), true),
        // The one value that can be made up is taken, which the read before the write finds.
        (json!({"type": "string", "pattern": "^[A-Z]{2}$"}), false),
    ] {
        let thing = object(&["id", "name"], &json!({"id": id, "name": {"type": "string"}}));
        let refuses_no_id = |request: &e2e::Request, _: &mut _| {
            (request.method == "POST" && body(request)["id"].is_null()).then(|| Reply::status(400))
        };
        let store = Store::start(&existing, refuses_no_id);
        let run = generate(&project(&things(&thing, &thing), ""), &store.server);
        assert_eq!(named(&run, "pass").contains(&"PUT /things/{id} succeeds".to_owned()), has_room, "{id}\n{run}");
        store.assert_as_it_was();
    }
}

#[test]
fn a_record_that_a_creation_merely_returns_is_left_alone() {
    for properties in [json!({"name": {"type": "string"}}), json!({"size": {"type": "integer"}})] {
        let thing = object(&[properties.as_object().unwrap().keys().next().unwrap()], &properties);
        let store = Store::start(&[json!({"id": 1, "name": "theirs", "size": 1})], |request, records| {
            (request.method == "POST").then(|| Reply::json(201, records["1"].clone()))
        });
        generate(&project(&things(&thing, &with_id(&thing)), ""), &store.server).assert_code(1);
        assert!(
            !store.server.lines().iter().any(|line| ["PUT /things/1", "DELETE /things/1"].contains(&line.as_str()))
        );
        store.assert_as_it_was();
    }
}

#[test]
fn a_count_of_rows_is_not_taken_for_an_id() {
    let thing = object(&["name"], &json!({"name": {"type": "string"}}));
    let mut paths = things(&thing, &with_id(&thing));
    paths["/things"]["post"]["responses"] =
        json!({"200": content(&object(&[], &json!({"data": {"type": "integer"}})))});
    let store = Store::start(&[json!({"id": 1, "name": "theirs"})], |request, _| {
        (request.method == "POST").then(|| Reply::json(200, json!({"data": 1})))
    });
    generate(&project(&paths, ""), &store.server);
    assert!(store.server.lines().contains(&"GET /things/1".to_owned()));
    store.assert_as_it_was();
}

#[test]
fn settings_upserts_and_listed_ids_get_no_write() {
    let settings = content(&object(&["theme"], &json!({"theme": {"type": "string"}})));
    let rate = content(&object(&["rate"], &json!({"rate": {"type": "number"}})));
    let users = content(&json!({"type": "array", "items": with_id(&object(&[], &json!({})))}));
    let paths = json!({
        "/settings": {
            "get": {"responses": {"200": settings}},
            "post": {"requestBody": settings, "responses": {"201": {}}},
            "put": {"requestBody": settings},
        },
        "/rates": {"post": {"summary": "Create or update the rate", "requestBody": rate, "responses": {"201": {}}}},
        "/users": {"get": {"responses": {"200": users}}},
        "/users/{id}": {"get": {}, "put": {"requestBody": settings}, "delete": {}},
        "/users/{id}/notes": {"post": {"requestBody": settings, "responses": {"201": {}}}},
        "/users/{id}/expel": {"get": {"summary": "Remove the user"}},
    });
    let server = Server::start(|_| Reply::json(200, json!([{"id": 7}])));
    generate(&project(&paths, ""), &server);
    let lines = server.lines();
    assert!(lines.contains(&"GET /users/7".to_owned()), "{lines:?}");
    assert!(lines.iter().all(|line| line.starts_with("GET") && !line.contains("expel")), "{lines:?}");
}

#[test]
fn an_update_never_renames_a_thing_that_is_addressed_by_its_name() {
    let sent = content(&object(&["value"], &json!({"name": {"type": "string"}, "value": {"type": "string"}})));
    let paths = json!({"/things/{thingname}": {
        "parameters": [{"name": "thingname", "in": "path", "schema": {"type": "string"}}],
        "post": {"requestBody": content(&object(&[], &json!({}))), "responses": {"201": {}}},
        "put": {"requestBody": sent, "responses": {"204": {}}},
        "delete": {"responses": {"204": {}}},
    }});
    let server = Server::start(|_| Reply::status(204));
    generate(&project(&paths, ""), &server);
    let updates: Vec<_> = server.requests().into_iter().filter(|request| request.method == "PUT").collect();
    assert!(updates.len() > 1, "{:#?}", server.lines());
    for update in updates {
        let name = &body(&update)["name"];
        assert!(name.is_null() || name.as_str() == update.path.strip_prefix("/things/"), "{name} to {}", update.path);
    }
}
