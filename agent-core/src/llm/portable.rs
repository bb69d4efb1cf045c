//! Tool schemas in the form that every provider accepts, and a call's arguments back in the tool's own terms.
//!
//! Each property gets one `type`, and a name of letters, digits and `_`. So `page[size]` is offered as `page_size`,
//! and a property that may be anything is offered as a string that holds JSON.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use super::message::Tool;
use crate::json;
use crate::prompts::Prompts;

static NOTES: Prompts = Prompts::new(include_str!("../../data/prompts/portable.toml"));
static ANYTHING: LazyLock<Value> = LazyLock::new(|| json!({}));

/// Providers allow 64 characters, and a number may be added to tell two names apart.
const LONGEST_STEM: usize = 58;
const LONGEST_NAME: usize = 64;
/// Some providers refuse a `type` beside these, so such a schema goes as its author wrote it.
const COMPOSITE: [&str; 4] = ["anyOf", "oneOf", "allOf", "$ref"];
const OF_OBJECTS: [&str; 3] = ["properties", "required", "additionalProperties"];

/// A property as the model sees it.
struct Offered<'a> {
    name: String,
    own_name: &'a str,
    schema: &'a Value,
    /// It stands beside the property, for the values that the property's one `type` shuts out.
    is_spare: bool,
}

pub(super) fn tool(tool: &Tool) -> Tool {
    let mut parameters = tool.parameters.as_object().cloned().unwrap_or_default();
    parameters.entry("type").or_insert_with(|| "object".into());
    Tool { parameters: schema(&parameters.into()), ..tool.clone() }
}

/// `value` was written for the portable form of the schema `own`. What is in the tool's own terms already stays so.
pub(super) fn restore(value: Value, own: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let offered = offered(own);
            let restored = |(name, value): (&String, &Value)| {
                let property = offered.iter().find(|property| property.name == *name);
                // Given under both names, neither value is dropped, and the tool refuses the one that it does not know.
                match property.filter(|property| property.own_name == name || !fields.contains_key(property.own_name)) {
                    Some(property) if property.is_spare => (property.own_name.to_owned(), parsed(value.clone())),
                    Some(property) => (property.own_name.to_owned(), restore(value.clone(), property.schema)),
                    None => (name.clone(), value.clone()),
                }
            };
            let is_spare = |name: &str| offered.iter().any(|property| property.is_spare && property.name == name);
            let is_given = |(name, value): &(&String, &Value)| !(is_spare(name) && (value.is_null() || *value == ""));
            Value::Object(fields.iter().filter(is_given).map(restored).collect())
        }
        Value::Array(items) => match own.get("items").or((types(own) == ["array"]).then_some(&*ANYTHING)) {
            Some(schema) => items.into_iter().map(|item| restore(item, schema)).collect(),
            None => items.into(),
        },
        Value::String(_) if is_composite(own) => value,
        Value::String(_) => match types(own).as_slice() {
            [] => parsed(value),
            ["string", _, ..] => {
                let other = parsed(value.clone());
                if !other.is_string() && jsonschema::is_valid(own, &other) { other } else { value }
            }
            _ => value,
        },
        other => other,
    }
}

fn parsed(value: Value) -> Value {
    value.as_str().and_then(|text| json::parse(text).ok()).unwrap_or(value)
}

fn schema(own: &Value) -> Value {
    if is_composite(own) {
        return own.clone();
    }
    let types = types(own);
    let kind = types.first().copied().unwrap_or("string");
    let mut fields = own.as_object().cloned().unwrap_or_default();
    fields.insert("type".into(), kind.into());
    fields.retain(
        |key, _| if key == "items" { kind == "array" } else { kind == "object" || !OF_OBJECTS.contains(&&**key) },
    );
    match types.as_slice() {
        [] => note(&mut fields, &NOTES.text("anything", &[])),
        ["string", _, ..] => note(&mut fields, &NOTES.text("text_or_more", &[])),
        ["array", ..] => drop(fields.insert("items".into(), schema(own.get("items").unwrap_or(&ANYTHING)))),
        _ => {}
    }
    let offered = offered(own);
    if let Some(properties) = fields.get_mut("properties") {
        *properties =
            Value::Object(offered.iter().map(|property| (property.name.clone(), property.schema())).collect());
    }
    for name in fields.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(property) = offered.iter().find(|property| name == property.own_name) {
            *name = property.name.as_str().into();
        }
    }
    fields.into()
}

impl Offered<'_> {
    fn schema(&self) -> Value {
        if self.is_spare {
            return json!({"type": "string", "description": NOTES.text("spare", &[("name", &self.own_name)])});
        }
        let mut schema = schema(self.schema);
        if let Some(fields) = schema.as_object_mut().filter(|_| self.name != self.own_name) {
            note(fields, &NOTES.text("renamed", &[("name", &self.own_name)]));
        }
        schema
    }
}

fn offered(own: &Value) -> Vec<Offered<'_>> {
    let Some(properties) = own.get("properties").and_then(Value::as_object).filter(|_| !is_composite(own)) else {
        return Vec::new();
    };
    let mut all: Vec<Offered<'_>> = Vec::new();
    let unused = |stem: String, all: &[Offered<'_>]| {
        let is_free = |name: &String| !properties.contains_key(name) && all.iter().all(|other| other.name != *name);
        let numbered = (2_usize..).map(|number| format!("{stem}_{number}"));
        std::iter::once(stem.clone()).chain(numbered).find(is_free).unwrap_or_default()
    };
    for (own_name, schema) in properties {
        let name = if is_safe(own_name) { own_name.clone() } else { unused(safe_stem(own_name), &all) };
        all.push(Offered { name, own_name, schema, is_spare: false });
        if matches!(types(schema).as_slice(), [first, _, ..] if *first != "string") {
            let name = unused(safe_stem(&format!("{own_name}_as_text")), &all);
            all.push(Offered { name, own_name, schema, is_spare: true });
        }
    }
    all
}

/// What the schema allows besides null, as it says or implies; none where it allows anything.
fn types(schema: &Value) -> Vec<&str> {
    let has = |key: &str| schema.get(key).is_some();
    let mut types: Vec<&str> = match schema.get("type") {
        Some(Value::String(kind)) => vec![kind.as_str()],
        Some(Value::Array(kinds)) => kinds.iter().filter_map(Value::as_str).collect(),
        _ if has("properties") => vec!["object"],
        _ if has("items") => vec!["array"],
        _ => {
            let listed = schema.get("enum").and_then(Value::as_array).into_iter().flatten().chain(schema.get("const"));
            listed.map(json::type_name).collect::<indexmap::IndexSet<_>>().into_iter().collect()
        }
    };
    types.retain(|kind| *kind != "null");
    types
}

fn is_composite(schema: &Value) -> bool {
    COMPOSITE.iter().any(|keyword| schema.get(keyword).is_some())
}

fn note(fields: &mut Map<String, Value>, note: &str) {
    let said = fields.get("description").and_then(Value::as_str).unwrap_or_default();
    let description = format!("{said} ({note})").trim_start().to_owned();
    fields.insert("description".into(), description.into());
}

fn is_safe(name: &str) -> bool {
    name.len() <= LONGEST_NAME
        && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn safe_stem(name: &str) -> String {
    let mut words: Vec<&str> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if !words.first().is_some_and(|word| word.starts_with(|c: char| c.is_ascii_alphabetic())) {
        words.insert(0, "field");
    }
    words.join("_").chars().take(LONGEST_STEM).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_names_become_safe_and_distinct_and_come_back(
            names in prop::collection::btree_set("[a2_$.\\[页-]{0,3}|a{60,70}", 1..12),
        ) {
            let properties: Map<_, _> = names.iter().map(|name| (name.clone(), json!({"type": "integer"}))).collect();
            let own = json!({"type": "object", "properties": properties, "required": names});
            let sent = schema(&own);
            let safe: Vec<&String> = sent["properties"].as_object().unwrap().keys().collect();
            prop_assert!(safe.iter().all(|name| is_safe(name)));
            prop_assert_eq!(&sent["required"], &json!(safe));
            let numbered = |names: Vec<&String>| {
                Value::Object(names.into_iter().zip(0..).map(|(name, at)| (name.clone(), json!(at))).collect())
            };
            prop_assert_eq!(restore(numbered(safe), &own), numbered(names.iter().collect()));
        }
    }
}
