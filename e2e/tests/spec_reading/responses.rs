//! What `body conforms` holds a response to.

use e2e::{Output, Reply, Server, Value, json};

use crate::{named, project, returning, spec};

const JSON: &str = "application/json";

fn conforms(operation: &Value, schemas: &Value, media_type: &'static str, body: &Value) -> Output {
    let body = body.to_string();
    let server = Server::start(move |_| Reply::bytes(200, media_type, body.clone()));
    let sandbox = project(&server, &spec(&json!({"/it": {"get": operation}}), schemas));
    sandbox.write("Cat.yaml", "required: [lives]\n");
    sandbox.write("a.yaml", "steps:\n  - request: GET /it\n    expect: [body conforms]\n");
    sandbox.run(["test", "a.yaml"])
}

#[test]
fn the_schema_is_that_of_the_media_type_that_came_back() {
    let needs = |name: &str| json!({"schema": {"required": [name]}});
    let content = json!({
        "*/*": needs("any"), "application/json; version=2": needs("two"), JSON: needs("total"),
        "application/vnd.acme.v2+json": needs("rows"),
    });
    let operation = json!({"responses": {"200": {"content": content}}});
    let returned = [
        ("application/json; charset=utf-8", "total"),
        ("Application/VND.acme.v2+json;charset=UTF-8", "rows"),
        ("application/json;version=\"2\"", "two"),
        ("application/hal+json", "any"),
    ];
    for (media_type, field) in returned {
        conforms(&operation, &json!({}), media_type, &json!({field: 1})).assert_code(0);
        conforms(&operation, &json!({}), media_type, &json!({"other": 1})).assert_code(1).assert_stdout_has(field);
    }
}

#[test]
fn a_write_only_field_is_never_required_and_never_returned() {
    let pin = json!({"pin": {"type": "string", "writeOnly": true}});
    let schemas = json!({
        "Marked": {"properties": pin},
        "Needed": {"required": ["id", "pin"]},
        "Secret": {"type": "string", "writeOnly": true},
    });
    let ways = [
        json!({"required": ["id", "pin"], "properties": pin}),
        json!({"allOf": [named("Marked"), {"required": ["id", "pin"]}]}),
        json!({"allOf": [named("Needed"), {"properties": pin}]}),
        json!({"required": ["id", "pin"], "properties": {"pin": {"allOf": [named("Secret")]}}}),
    ];
    for schema in ways {
        let run = |body: Value| conforms(&returning(&schema), &schemas, JSON, &body);
        run(json!({"id": 1})).assert_code(0);
        run(json!({"id": 1, "pin": null})).assert_code(0);
        run(json!({})).assert_code(1);
        run(json!({"id": 1, "pin": "4711"})).assert_code(1).assert_stdout_has("$.pin: the spec calls it writeOnly");
    }
}

#[test]
fn an_object_is_held_to_the_schema_that_its_tag_names() {
    let by = |mapping: Value| json!({"propertyName": "kind", "mapping": mapping});
    let schemas = json!({
        "Dog": {"required": ["bark"]},
        "Either": {"oneOf": [{"$ref": "Cat.yaml"}, named("Dog")], "discriminator": by(json!({"cat": "./Cat.yaml", "dog": "Dog"}))},
        "Pet": {"required": ["kind"], "discriminator": by(json!({"cat": "Heir"}))},
        "Heir": {"allOf": [named("Pet"), {"required": ["lives"]}]},
    });
    for name in ["Either", "Pet"] {
        let run = |body: Value| conforms(&returning(&named(name)), &schemas, JSON, &body);
        run(json!({"kind": "cat", "lives": 9})).assert_code(0);
        run(json!({"kind": "cat", "bark": true})).assert_code(1).assert_stdout_has("lives");
        run(json!({"kind": "fox", "bark": true})).assert_code(i32::from(name == "Either"));
    }
}

#[test]
fn a_limit_holds_however_its_number_is_written() {
    for limit in ["2", "2.0", "\"2\"", "\" 2.00\"", "2e0"] {
        let limit: Value = serde_json::from_str(limit).unwrap();
        let properties = json!({"default": {"maxLength": limit}, "size": {"maximum": limit}});
        let run = |body: Value| conforms(&returning(&json!({"properties": properties})), &json!({}), JSON, &body);
        run(json!({"default": "an", "size": 2})).assert_code(0);
        run(json!({"default": "ann"})).assert_code(1);
        run(json!({"size": 3})).assert_code(1);
    }
}
