//! Faults that a spec gives reason to look for, each beside a service that does not have it.

use e2e::{Reply, Request, Value, json};

use crate::store::{Records, Store, body, content, generate, named, object, project, things, with_id};

fn thing() -> Value {
    let properties = json!({
        "name": {"type": "string"},
        "size": {"type": "integer"},
        "city": {"type": "string", "maxLength": 30},
        "kind": {"type": "string", "enum": ["a", "b"]},
    });
    object(&["name", "size"], &properties)
}

/// The failures that have `word` in their names.
fn failed(
    paths: &Value,
    toml: &str,
    word: &str,
    quirk: impl Fn(&Request, &mut Records) -> Option<Reply> + Send + Sync + 'static,
) -> Vec<String> {
    let store = Store::start(&[json!({"id": 1, "name": "theirs", "size": 1, "kind": "b"})], quirk);
    let run = generate(&project(paths, toml), &store.server);
    assert!(run.stdout.contains(word), "{run}");
    named(&run, "fail").into_iter().filter(|name| name.contains(word)).collect()
}

#[test]
fn a_filter_keeps_the_others_out_and_lets_its_own_in() {
    let mut paths = things(&thing(), &with_id(&thing()));
    paths["/things"]["get"]["parameters"] =
        ["name", "kind"].map(|name| json!({"name": name, "in": "query", "schema": thing()["properties"][name]})).into();
    let filtering = |keeps: fn(&Value, &str) -> bool| {
        failed(&paths, "", "filters by", move |request, records| {
            let (name, wanted) = ["name", "kind"].into_iter().find_map(|name| Some((name, request.param(name)?)))?;
            Some(Reply::json(200, records.values().filter(|record| keeps(&record[name], wanted)).cloned().collect()))
        })
    };
    let both = ["GET /things filters by name", "GET /things filters by kind"];
    assert_eq!(filtering(|value, wanted| value.as_str().is_some_and(|text| text.contains(wanted))), [""; 0]);
    assert_eq!(filtering(|_, _| false), both);
    assert!(filtering(|_, _| true).contains(&both[0].to_owned()));
}

#[test]
fn a_patch_of_one_field_sends_a_value_that_the_thing_does_not_have() {
    let mut paths = things(&thing(), &with_id(&thing()));
    paths["/things/{id}"]["patch"] = json!({"requestBody": content(&object(&[], &thing()["properties"]))});
    paths["/things/{id}"]["patch"]["responses"] = paths["/things/{id}"]["get"]["responses"].clone();
    let losing = |lost: &'static str| {
        failed(&paths, "", "the optional size", move |request, records| {
            let record =
                records.get_mut(request.path.strip_prefix("/things/")?).filter(|_| request.method == "PATCH")?;
            let sent = body(request).as_object()?.clone();
            record.as_object_mut()?.extend(sent.into_iter().filter(|(name, _)| name != lost));
            Some(Reply::json(200, record.clone()))
        })
    };
    assert_eq!((losing("").len(), losing("size").len()), (0, 1));
}

#[test]
fn an_empty_text_and_an_unknown_key_must_not_break_the_service() {
    let mut paths = things(&thing(), &with_id(&thing()));
    paths["/things/{id}"]["parameters"][0]["schema"] = json!({"type": "string", "minLength": 1, "maxLength": 20});
    let crashes = |request: &Request, _: &mut Records| {
        (body(request)["city"] == "" || request.path.ends_with("404")).then(|| Reply::status(501))
    };
    for word in ["city = ", "unknown id"] {
        assert!(!failed(&paths, "", word, crashes).is_empty(), "{word}");
        assert_eq!(failed(&paths, "", word, |_, _| None), [""; 0], "{word}");
    }
}

#[test]
fn the_same_patterned_key_twice_is_sent_twice() {
    let thing = object(&["id"], &json!({"id": {"type": "string", "pattern": "^[A-Z0-9]{6,8}$"}}));
    let mut paths = things(&thing, &thing);
    paths["/things"]["post"]["responses"]["409"] = json!({"description": "It already exists"});
    let refuses = |request: &Request, records: &mut Records| {
        records
            .contains_key(body(request)["id"].as_str().filter(|_| request.method == "POST")?)
            .then(|| Reply::status(409))
    };
    assert_eq!((failed(&paths, "", "twice", refuses).len(), failed(&paths, "", "twice", |_, _| None).len()), (0, 1));
}

#[test]
fn a_put_that_creates_or_replaces_makes_a_thing_under_a_new_key() {
    let sent = content(&object(&["value"], &json!({"value": {"type": "string"}})));
    let paths = json!({"/things/{key}": {
        "parameters": [{"name": "key", "in": "path", "schema": {"type": "string"}}],
        "put": {"summary": "Create or replace", "requestBody": sent, "responses": {"200": sent}},
        "get": {"responses": {"200": sent, "404": {}}},
        "delete": {"responses": {"204": {}}},
    }});
    let deleting = |really: bool| {
        failed(&paths, "", "DELETE /things/{key} succeeds", move |request, records| match request.method.as_str() {
            "PUT" => Some(Reply::json(200, records.entry(request.path[8..].into()).or_insert(body(request)).clone())),
            method => (method == "DELETE" && !really).then(|| Reply::status(204)),
        })
    };
    assert_eq!((deleting(true).len(), deleting(false).len()), (0, 1));
}

#[test]
fn another_user_is_tried_where_the_description_or_the_list_says_that_a_thing_is_private() {
    let users = "env.test.identity = 'a'\nidentity.a.bearer = 'token-a'\nidentity.b.bearer = 'token-b'";
    let secured = |description: &str| {
        let mut paths = things(&thing(), &with_id(&thing()));
        for method in ["get", "put"] {
            paths["/things/{id}"][method]["security"] = json!([{"bearer": []}]);
        }
        paths["/things/{id}"]["get"]["description"] = description.into();
        paths
    };
    let hides = |request: &Request, _: &mut Records| {
        (request.line() == "GET /things" && request.header("authorization") == Some("Bearer token-b"))
            .then(|| Reply::json(200, json!([])))
    };
    assert_eq!(failed(&secured("Only the owner can read it."), users, "another user", |_, _| None).len(), 1);
    let open = secured("Anybody can read it. Only the owner can edit it.");
    assert_eq!(failed(&open, users, "refuses b", hides), ["PUT /things/{id} refuses b what their list does not show"]);
    assert_eq!(failed(&open, users, "refuses b", |_, _| None), [""; 0]);
}

#[test]
fn with_no_read_by_id_the_list_shows_that_a_deletion_worked() {
    let mut paths = things(&thing(), &with_id(&thing()));
    paths["/things/{id}"].as_object_mut().unwrap().remove("get");
    let name = "DELETE /things/{id} succeeds";
    assert_eq!(failed(&paths, "", name, |_, _| None), [""; 0]);
    assert_eq!(failed(&paths, "", name, |request, _| (request.method == "DELETE").then(|| Reply::status(204))), [name]);
}

#[test]
fn a_list_that_hides_new_things_is_asked_to_include_them() {
    let mut paths = things(&thing(), &with_id(&thing()));
    paths["/things"]["get"]["parameters"] = [("limit", "integer"), ("include_drafts", "boolean")]
        .map(|(name, kind)| json!({"name": name, "in": "query", "schema": {"type": kind}}))
        .into();
    let hiding = |request: &Request, records: &mut Records| {
        let count = usize::from(request.param("include_drafts") == Some("true"));
        request.param("limit").map(|_| Reply::json(200, records.values().take(count).cloned().collect()))
    };
    assert_eq!(failed(&paths, "", "pages", hiding), [""; 0]);
}
