use serde_json::{Value, json};

use super::with_spec;

fn violations(schema: &Value, status: u16, body: &Value) -> Result<Vec<String>, String> {
    let pet = json!({"$ref": "#/components/schemas/Pet"});
    let schemas = json!({
        "Pet": {"oneOf": [{"$ref": "#/components/schemas/Cat"}], "discriminator": {"propertyName": "kind"}},
        "Cat": {"allOf": [pet, {"type": "object", "required": ["kind"]}]},
        "订单": {"type": "integer"},
        "Loop": {"$ref": "#/components/schemas/Loop"},
    });
    let responses = json!({"2xx": {"content": {"application/json": {"schema": schema}}}, "404": {"description": ""}});
    let spec = json!({"openapi": "3.0.0", "paths": {"/a": {"get": {"responses": responses}}}, "components": {"schemas": schemas}});
    let catalogue = with_spec("", &spec).catalogue;
    catalogue.violations(&catalogue.operations[0], status, None, body).map_err(|why| why.to_string())
}

#[test]
fn each_dialect_is_read_as_it_is_meant() {
    let cases = [
        (json!({"type": "string", "enum": ["a"], "nullable": true}), json!(null), json!("b")),
        (json!({"$ref": "#/components/schemas/%E8%AE%A2%E5%8D%95", "x-nullable": true}), json!(null), json!(1.5)),
        (json!({"type": ["string", "null"]}), json!(null), json!(1)),
        (json!({"minimum": 1, "exclusiveMinimum": true}), json!(2), json!(1)),
        (json!({"maximum": 9_007_199_254_740_992_u64}), json!(1), json!(9_007_199_254_740_993_u64)),
        (
            json!({"required": ["a", "p"], "properties": {"p": {"writeOnly": true, "required": true}}}),
            json!({"a": 1}),
            json!({}),
        ),
        (json!({"type": "string", "format": "date-time"}), json!("2030-01-01T00:00:00Z"), json!("yesterday")),
        (json!({"properties": {"nullable": {"type": "string"}}}), json!({"nullable": ""}), json!({"nullable": 1})),
        (json!({"$ref": "#/components/schemas/Pet"}), json!({"kind": "cat"}), json!({})),
    ];
    for (schema, good, bad) in cases {
        assert_eq!(violations(&schema, 200, &good), Ok(vec![]), "{schema}");
        assert_eq!(violations(&schema, 201, &bad).unwrap().len(), 1, "{schema}");
    }
}

#[test]
fn nothing_conforms_to_a_schema_that_is_not_there() {
    let dangling = json!({"$ref": "#/nowhere"});
    let circle = json!({"$ref": "#/components/schemas/Loop"});
    for schema in [json!({}), json!({"description": "x"}), json!({"properties": {"a": dangling}}), dangling, circle] {
        assert!(violations(&schema, 200, &json!({"a": 1})).is_err(), "{schema}");
    }
    for status in [404, 500] {
        assert!(violations(&json!({"type": "object"}), status, &json!({})).is_err());
    }
}

#[test]
fn nothing_conforms_to_a_schema_that_every_body_would_fit() {
    for schema in [
        json!({"nullable": true}),
        json!({"anyOf": [{}, {"type": "null"}]}),
        json!({"allOf": [{"description": "x"}]}),
        json!({"properties": {"a": {}}, "required": [], "additionalProperties": true}),
    ] {
        assert!(violations(&schema, 200, &json!({"a": 1})).is_err(), "{schema}");
    }
}

#[test]
fn one_fault_in_many_elements_is_one_line_without_their_text() {
    let schema = json!({"items": {"properties": {"id": {"type": "integer"}}}});
    let found = violations(&schema, 200, &json!([{"id": "s3cret"}, {"id": "b"}])).unwrap();
    assert_eq!(found, [r#"$[*].id: the string is not of type "integer""#]);
}
