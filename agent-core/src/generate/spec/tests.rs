use std::path::Path;

use serde_json::{Value, json};

use super::bounds::{self, Side};
use super::obstacle::Obstacle;
use super::{Suite, pattern};
use crate::case::{self, Case};
use crate::phrases::Lang;
use crate::project::Project;

fn answering(status: &str, properties: &Value) -> Value {
    json!({status: {"content": {"application/json": {"schema": {"type": "object", "properties": properties}}}}})
}

fn taking(schema: &Value) -> Value {
    json!({"required": true, "content": {"application/json": {"schema": schema}}})
}

/// Books that can be created with `body`, read, edited and deleted.
fn library(body: &Value, returned: &Value) -> Value {
    json!({
        "/books": {"post": {"operationId": "create", "requestBody": taking(body), "responses": answering("201", returned)}},
        "/books/{id}": {
            "parameters": [{"name": "id", "in": "path", "schema": {"type": "integer"}, "example": 7}],
            "get": {"operationId": "read", "responses": answering("200", returned)},
            "put": {"operationId": "edit", "requestBody": taking(body), "responses": {"204": {}}},
            "delete": {"operationId": "delete", "responses": {"204": {}}},
        },
    })
}

fn with_id() -> Value {
    json!({"id": {"type": "integer"}})
}

fn requiring(properties: &Value) -> Value {
    json!({"required": properties.as_object().unwrap().keys().collect::<Vec<_>>(), "properties": properties})
}

/// The cases of one operation, as read back from their file, and its obstacle.
fn design(toml: &str, paths: &Value, id: &str) -> (Vec<Case>, Option<Obstacle>) {
    let project = Project::for_test(Some(toml), Some(&json!({"openapi": "3.0.0", "paths": paths}).to_string()));
    let suite = Suite::design(&project, &project.root.join(Path::new("out")), false, Lang::En);
    let entry = &suite.entries[project.catalogue.operations.iter().position(|op| op.id == id).unwrap()];
    let text = suite.files(&project).into_iter().find(|file| file.name == entry.file).map(|file| file.text);
    (text.map(|text| case::parse(&text).unwrap()).unwrap_or_default(), entry.obstacle.clone())
}

fn requests(case: &Case) -> Vec<String> {
    case.steps.iter().map(|step| step.to_value()["request"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_write_goes_to_what_the_case_created_never_to_an_example_or_a_variable() {
    let paths = library(&requiring(&json!({"title": {"type": "string"}})), &with_id());
    for id in ["edit", "delete"] {
        let (cases, _) = design("vars = { id = 5, book_id = 6 }", &paths, id);
        let mut all = cases.iter().flat_map(requests).filter(|request| request.contains("/books/")).peekable();
        assert!(all.peek().is_some() && all.all(|request| request.ends_with("/books/${new_book}")), "{id}");
        assert_eq!(cases[0].steps[0].to_value()["cleanup"], "DELETE /books/${new_book}");
    }
    assert_eq!(requests(&design("vars = { book_id = 6 }", &paths, "read").0[0]), ["GET /books/${book_id}"]);
}

#[test]
fn the_id_of_a_nested_object_is_not_taken_for_the_new_things() {
    let paths =
        library(&requiring(&json!({"title": {"type": "string"}})), &json!({"author": {"properties": with_id()}}));
    assert_eq!(design("", &paths, "delete"), (vec![], Some(Obstacle::NotOurs)));
    assert_eq!(requests(&design("", &paths, "read").0[0]), ["GET /books/7"]);
    let (cases, obstacle) = design("", &paths, "create");
    assert_eq!(obstacle, Some(Obstacle::LeavesData("POST /books".to_owned())));
    assert!(cases[0].skip.as_ref().unwrap().contains("--leave-data"));
}

#[test]
fn an_example_never_names_the_thing_that_is_created() {
    let mut body =
        json!({"properties": {"id": {"type": "integer"}, "name": {"type": "string"}, "motto": {"type": "string"}}});
    body["example"] = json!({"id": 10, "name": "Emma", "motto": "${env.HOME}"});
    let (cases, _) = design("", &library(&body, &with_id()), "create");
    assert_eq!(cases[0].steps[0].to_value()["json"], json!({"name": "${unique}", "motto": "$${env.HOME}"}));
}

#[test]
fn a_field_that_refers_to_a_thing_gets_a_new_one_or_is_asked_for() {
    let mut paths = library(&requiring(&json!({"title": {"type": "string"}})), &with_id());
    let loan = |field: &str| json!({"post": {"operationId": "lend", "requestBody": taking(&requiring(&json!({field: {"type": "integer"}}))), "responses": {"201": {}}}});
    paths["/loans"] = loan("bookId");
    assert_eq!(design("", &paths, "lend").0[0].steps[1].to_value()["json"], json!({"bookId": "${new_book}"}));
    paths["/loans"] = loan("readerId");
    assert_eq!(design("", &paths, "lend"), (vec![], Some(Obstacle::NoValue("readerId".to_owned()))));
    assert_eq!(design("vars.reader_id = 3", &paths, "lend").0[0].vars["reader_id"], 3);
}

#[test]
fn an_action_on_nothing_of_ours_and_an_excluded_operation_get_no_case() {
    let paths = json!({"/reset": {"post": {"operationId": "reset"}}, "/admin": {"get": {"operationId": "admin"}}});
    assert_eq!(design("", &paths, "reset"), (vec![], Some(Obstacle::NotOurs)));
    assert_eq!(design("safe = 'POST /reset'", &paths, "reset").1, None);
    assert_eq!(design("env.a.deny = '* /admin'", &paths, "admin"), (vec![], Some(Obstacle::Excluded)));
}

#[test]
fn a_get_that_deletes_is_not_taken_for_a_read() {
    let paths = json!({"/deleteAll": {"get": {"operationId": "wipe"}}, "/deleted": {"get": {"operationId": "list"}}});
    assert_eq!(design("", &paths, "wipe"), (vec![], Some(Obstacle::NotOurs)));
    assert_eq!(design("", &paths, "list").1, None);
}

#[test]
fn a_password_from_the_project_file_stays_out_of_the_cases() {
    let body = requiring(&json!({"user": {"type": "string"}, "password": {"type": "string"}}));
    let paths = json!({"/login": {"post": {"operationId": "login", "requestBody": taking(&body)}}});
    let toml = "identity.bob.login = { request = 'POST /login', json = { user = 'bob', password = 'hunter2' } }";
    let (cases, _) = design(toml, &paths, "login");
    assert_eq!(cases[0].steps[0].to_value()["json"]["password"], "${identity.bob.password}");
    assert!(cases.iter().all(|case| !case.to_yaml().contains("hunter2")));
}

#[test]
fn the_two_sides_of_a_limit_are_neighbours() {
    let cases = [
        (json!({"type": "integer", "minimum": 1}), Side::Low, "1 0"),
        (json!({"type": "integer", "exclusiveMaximum": 100}), Side::High, "99 100"),
        (json!({"type": "number", "minimum": 0, "exclusiveMinimum": true}), Side::Low, "0.01 0"),
        (json!({"type": "number", "maximum": 0.125}), Side::High, "0.125 0.126"),
        (json!({"type": "integer", "maximum": 99, "multipleOf": 5}), Side::High, "95 100"),
        (json!({"type": "integer", "maximum": i64::MAX}), Side::High, "9223372036854775807 9223372036854775808"),
    ];
    for (schema, side, expected) in cases {
        let edge = bounds::edge(&schema, side).unwrap();
        assert_eq!(format!("{} {}", bounds::number(&edge.inside), bounds::number(&edge.outside)), expected);
    }
}

#[test]
fn a_pattern_gets_text_that_matches_it() {
    assert_eq!(pattern::sample(r"^1[3-9]\d{9}$", &(0..=99)).unwrap(), "13111111111");
    assert_eq!(pattern::sample(r"^[A-Z]+-(x|y)$", &(5..=9)).unwrap(), "AAA-x");
    assert_eq!(pattern::sample(r"^(?=.*\d).+$", &(0..=99)), None);
}

#[test]
fn absurd_schemas_end_in_an_obstacle_or_a_bounded_case() {
    let nested = json!({"$ref": "#/paths/~1books/post/requestBody/content/application~1json/schema"});
    let fields = [
        nested,
        json!({"type": "array", "minItems": u64::MAX, "items": {"type": "string"}}),
        json!({"type": "string", "minLength": u64::MAX, "maxLength": u64::MAX}),
        json!({"type": "string", "pattern": "(a{1000}){1000}{1000}"}),
        serde_json::from_str(r#"{"type": "number", "minimum": 1e999999, "multipleOf": 0}"#).unwrap(),
    ];
    for field in fields {
        let (cases, obstacle) = design("", &library(&requiring(&json!({"x": field})), &with_id()), "create");
        assert!(cases.is_empty() == obstacle.is_some() && cases.len() < 20, "{field}");
    }
}
