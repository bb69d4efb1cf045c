//! Holds a call's arguments to its tool's flat schema.

use serde_json::{Map, Value};

use crate::guard::{Code, Refusal};
use crate::llm::{Tool, ToolCall};

/// The arguments, without the nulls that stand for "not given".
pub(super) fn validate(call: &ToolCall, tool: &Tool) -> Result<Map<String, Value>, Refusal> {
    let arguments =
        call.arguments.as_ref().map_err(|problem| Refusal::new(Code::BrokenArguments, &[("problem", problem)]))?;
    object(&with_texts(arguments), &tool.parameters, &tool.name)
}

/// Models cannot count characters, so `${text:N}` stands for a text of that length.
fn with_texts(value: &Value) -> Value {
    match value {
        Value::String(text) => {
            let mut pieces = text.split("${text:");
            let start = pieces.next().unwrap_or_default().to_owned();
            let filled = pieces.map(|piece| {
                let sized = piece.split_once('}').and_then(|(length, rest)| Some((length.parse::<u16>().ok()?, rest)));
                sized.map_or_else(|| format!("${{text:{piece}"), |(length, rest)| "x".repeat(length.into()) + rest)
            });
            std::iter::once(start).chain(filled).collect::<String>().into()
        }
        Value::Array(items) => items.iter().map(with_texts).collect(),
        Value::Object(map) => {
            Value::Object(map.iter().map(|(name, value)| (name.clone(), with_texts(value))).collect())
        }
        other => other.clone(),
    }
}

fn object(value: &Value, schema: &Value, owner: &str) -> Result<Map<String, Value>, Refusal> {
    let mut arguments =
        value.as_object().cloned().ok_or_else(|| Refusal::new(Code::BrokenArguments, &[("problem", value)]))?;
    let Some(properties) = schema.get("properties").and_then(Value::as_object) else { return Ok(arguments) };
    if let Some(name) = arguments.keys().find(|name| !properties.contains_key(*name)) {
        let known: Vec<&str> = properties.keys().map(String::as_str).collect();
        return Err(Refusal::new(
            Code::UnknownArgument,
            &[("tool", &owner), ("name", name), ("known", &known.join(", "))],
        ));
    }
    arguments.retain(|_, value| !value.is_null());
    let mut required = schema.get("required").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    if let Some(name) = required.find(|name| arguments.get(*name).is_none_or(|value| value == "")) {
        return Err(Refusal::new(Code::MissingArgument, &[("tool", &owner), ("name", &name)]));
    }
    for (name, value) in &arguments {
        properties.get(name).map_or(Ok(()), |schema| typed(value, schema, name))?;
    }
    Ok(arguments)
}

fn typed(value: &Value, schema: &Value, name: &str) -> Result<(), Refusal> {
    let Some(kind) = schema.get("type").and_then(Value::as_str) else { return Ok(()) };
    let is_variable = value.as_str().is_some_and(|text| text.starts_with("${"));
    match (kind, value) {
        ("object", Value::Object(_)) => object(value, schema, name).map(drop),
        ("array", Value::Array(items)) => {
            schema.get("items").map_or(Ok(()), |schema| items.iter().try_for_each(|item| typed(item, schema, name)))
        }
        ("integer", _) if value.is_i64() || value.is_u64() => Ok(()),
        ("integer" | "number" | "boolean", _) if is_variable => Ok(()),
        _ if kind == crate::json::type_name(value) => Ok(()),
        _ => Err(Refusal::new(Code::WrongType, &[("name", &name), ("kind", &kind)])),
    }
}
