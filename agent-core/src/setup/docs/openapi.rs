//! The drafted operations as OpenAPI, which has room for types and descriptions, and which `generate` reads too.

use serde_json::{Map, Value, json};

use super::answer::{Answer, Field, Operation};

pub(super) fn of(answer: &Answer, title: &str) -> Value {
    let (header, prefix) = (answer.credentials.header.trim(), answer.credentials.prefix.trim());
    let scheme = match prefix.to_lowercase().as_str() {
        _ if header.is_empty() => None,
        scheme @ ("bearer" | "basic") if header.eq_ignore_ascii_case("authorization") => {
            Some(json!({"type": "http", "scheme": scheme}))
        }
        "" => Some(json!({"type": "apiKey", "in": "header", "name": header})),
        _ => Some(
            json!({"type": "apiKey", "in": "header", "name": header, "description": format!("{header}: {prefix} …")}),
        ),
    };
    let mut paths = Map::new();
    for operation in &answer.operations {
        let described = described(operation, scheme.is_some());
        member(paths.entry(&operation.path).or_insert(json!({})), &operation.method.to_lowercase(), described);
    }
    let about = "Drafted by a model from a document. Each path and name occurs there; read the rest, and edit freely.";
    let mut spec =
        json!({"openapi": "3.0.3", "info": {"title": title, "version": "draft", "description": about}, "paths": paths});
    scheme
        .into_iter()
        .for_each(|scheme| _ = member(&mut spec, "components", json!({"securitySchemes": {"token": scheme}})));
    spec
}

fn described(operation: &Operation, has_scheme: bool) -> Value {
    let mut described = json!({"summary": operation.summary});
    let placed = |place: &'static str| operation.parameters.iter().filter(move |field| field.place == place);
    let parameters: Vec<Value> = (placed("path").chain(placed("query")).chain(placed("header")))
        .map(|field| {
            let (required, schema) = (field.required || field.place == "path", leaf(field));
            json!({"name": field.name, "in": field.place, "required": required, "description": field.description, "schema": schema})
        })
        .collect();
    if !parameters.is_empty() {
        member(&mut described, "parameters", parameters.into());
    }
    for (place, media_type) in [("json", "application/json"), ("form", "application/x-www-form-urlencoded")] {
        if let Some(schema) = schema(placed(place)) {
            member(
                &mut described,
                "requestBody",
                json!({"required": true, "content": {media_type: {"schema": schema}}}),
            );
        }
    }
    let mut response = json!({"description": "Success"});
    if let Some(schema) = schema(operation.returns.iter()) {
        member(&mut response, "content", json!({"application/json": {"schema": schema}}));
    }
    member(&mut described, "responses", json!({"2XX": response}));
    if has_scheme && operation.needs_login {
        member(&mut described, "security", json!([{"token": []}]));
    }
    described
}

/// The member of that name, which is `value` unless `object` had one.
fn member<'a>(object: &'a mut Value, name: &str, value: Value) -> &'a mut Value {
    match object {
        Value::Object(members) => members.entry(name).or_insert(value),
        other => other,
    }
}

fn schema<'a>(fields: impl Iterator<Item = &'a Field>) -> Option<Value> {
    let mut root = json!({});
    for field in fields {
        let mut node = &mut root;
        let mut names = field.name.split('.').take(32).peekable();
        while let Some(written) = names.next() {
            let name = written.trim_end_matches("[]");
            if !name.is_empty() {
                *member(node, "type", Value::Null) = json!("object");
                if let Some(required) =
                    (field.required && names.peek().is_none()).then(|| member(node, "required", json!([])))
                {
                    required.as_array_mut().into_iter().for_each(|names| names.push(json!(name)));
                }
                node = member(member(node, "properties", json!({})), name, json!({}));
            }
            // `items[]` of the type `array` describes the list, and not what it holds.
            if name != written && (names.peek().is_some() || field.kind != "array") {
                *member(node, "type", Value::Null) = json!("array");
                node = member(node, "items", json!({}));
            }
        }
        for (key, value) in leaf(field).as_object().into_iter().flatten() {
            member(node, key, value.clone());
        }
        if !field.description.is_empty() {
            member(node, "description", json!(field.description));
        }
    }
    Some(root).filter(|root| *root != json!({}))
}

fn leaf(field: &Field) -> Value {
    let mut schema = json!({});
    if !field.kind.is_empty() {
        member(&mut schema, "type", json!(field.kind));
    }
    let typed = crate::json::parse(&field.example).ok().filter(|_| field.kind != "string");
    if !field.example.is_empty() {
        member(&mut schema, "example", typed.unwrap_or_else(|| json!(field.example)));
    }
    schema
}
