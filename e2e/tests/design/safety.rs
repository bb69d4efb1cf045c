//! Nothing that was there before a run is changed or gone after it, however lenient the service is.

use e2e::{Reply, Server, Value, json};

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

#[test]
fn an_upsert_gets_no_write_while_any_text_of_it_could_name_a_record() {
    let thing = object(
        &["currency", "name"],
        &json!({"currency": {"type": "string", "example": "USD"}, "name": {"type": "string"}}),
    );
    let mut by_words = things(&thing, &with_id(&thing));
    let mut by_statuses = by_words.clone();
    by_words["/things"]["post"]["summary"] = "Create or update a rate".into();
    by_statuses["/things"]["post"]["responses"]["200"] = json!({"description": "Updated"});
    for paths in [by_words, by_statuses] {
        let store = Store::start(&[json!({"id": 1, "currency": "USD"})], |_, _| None);
        generate(&project(&paths, ""), &store.server).assert_stderr_has("could overwrite");
        assert!(store.server.lines().iter().all(|line| line.starts_with("GET")));
    }
}

#[test]
fn the_id_of_a_parent_that_comes_back_is_not_taken_for_the_childs() {
    let line = content(&object(&["note"], &json!({"note": {"type": "string"}})));
    let with_lines = with_id(&object(&[], &json!({"lines": {"type": "array", "items": {"type": "object"}}})));
    let plain = with_id(&object(&[], &json!({"total": {"type": "number"}})));
    for (route, cart) in [("/lines", content(&with_lines)), ("/carts/open/lines", content(&plain))] {
        let paths = json!({
            route: {"post": {"requestBody": line, "responses": {"201": cart}}},
            format!("{route}/{{id}}"): {"delete": {"responses": {"204": {}}}},
            "/carts/{id}": {"get": {"responses": {"200": cart}}},
        });
        let server = Server::start(|_| Reply::json(201, json!({"id": 7, "lines": []})));
        generate(&project(&paths, ""), &server);
        assert!(!server.lines().iter().any(|line| line.starts_with("DELETE")), "{:?}", server.lines());
    }
}

#[test]
fn a_get_whose_summary_says_that_it_changes_data_is_not_sent() {
    let paths = json!({
        "/trash/all": {"get": {"summary": "Permanently delete everything in the trash"}},
        "/message/all": {"get": {"summary": "全部标记已读"}},
        "/totals": {"get": {"summary": "Monthly totals"}},
    });
    let server = Server::start(|_| Reply::json(200, json!({})));
    generate(&project(&paths, ""), &server);
    assert_eq!(server.lines(), ["GET /totals"]);
}

#[test]
fn a_get_that_takes_an_id_and_shows_only_that_it_worked_is_not_sent() {
    let get = |data: Value| {
        let id = json!({"name": "id", "in": "query", "required": true, "schema": {"type": "integer"}, "example": 1});
        json!({"get": {"parameters": [id], "responses": {"200": content(&object(&[], &json!({"data": data})))}}})
    };
    let flag = json!({"type": "boolean"});
    let paths = json!({"/job/frobnicate": get(flag.clone()), "/job/pause": get(json!({})), "/job/exists": get(flag)});
    let server = Server::start(|_| Reply::json(200, json!({"data": true})));
    generate(&project(&paths, ""), &server);
    assert!(!server.lines().is_empty() && server.requests().iter().all(|request| request.path == "/job/exists"));
}

#[test]
fn a_record_with_the_one_short_code_that_can_be_made_up_is_not_deleted() {
    let properties = json!({"code": {"type": "string", "pattern": "^[0-9]{3}$"}, "name": {"type": "string"}});
    let thing = object(&["code", "name"], &properties);
    for status in ["200", "201"] {
        let mut paths = things(&thing, &with_id(&thing));
        paths["/things"]["post"]["responses"] = json!({status: content(&with_id(&thing))});
        let store = Store::start(&[json!({"id": 1, "code": "777", "name": "theirs"})], |request, _| {
            let saved = json!({"id": 1, "code": "777", "name": body(request)["name"]});
            (request.method == "POST" && body(request)["code"] == "777").then(|| Reply::json(201, saved))
        });
        generate(&project(&paths, ""), &store.server);
        store.assert_as_it_was();
        assert_eq!(store.server.lines().contains(&"POST /things".to_owned()), status == "201");
    }
}
