//! Turns a schema of any OpenAPI version into a self-contained JSON Schema 2020-12.

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::document::Document;
use super::keywords::flag;

const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];
/// Other formats are hints that servers and validators read too differently.
const FORMATS: [&str; 3] = ["date-time", "date", "uuid"];

pub(super) struct Translation {
    pub schema: Value,
    /// A reference that leads nowhere, and so lets anything through.
    pub dangling: Option<String>,
}

pub(super) fn translate(document: &Document, schema: &Value) -> Translation {
    let mut translator = Translator { document, references: IndexSet::new() };
    let root = translator.schema(schema);
    let (mut definitions, mut dangling) = (Map::new(), None);
    while let Some(reference) = translator.references.get_index(definitions.len()).cloned() {
        let target = document.target(&reference).filter(|target| document.follow(target).is_some());
        if target.is_none() {
            dangling.get_or_insert(reference);
        }
        definitions.insert(format!("d{}", definitions.len()), target.map_or(json!({}), |to| translator.schema(to)));
    }
    Translation { schema: json!({"allOf": [root], "$defs": definitions}), dangling }
}

pub(super) fn asserts_something(document: &Document, schema: &Value) -> bool {
    let mut translator = Translator { document, references: IndexSet::new() };
    translator
        .schema(document.follow(schema).unwrap_or(schema))
        .as_object()
        .is_some_and(|keywords| !keywords.is_empty())
}

struct Translator<'a> {
    document: &'a Document,
    references: IndexSet<String>,
}

impl Translator<'_> {
    fn schema(&mut self, source: &Value) -> Value {
        let Some(keywords) = source.as_object() else { return source.as_bool().map_or(json!({}), Value::Bool) };
        let mut schema: Map<String, Value> =
            keywords.iter().filter_map(|(keyword, value)| self.keyword(source, keyword, value)).collect();
        if flag(source, "nullable") || flag(source, "x-nullable") {
            // `else` reports what is wrong with a value that is not null, where `anyOf` would only say that it is.
            schema = Map::from_iter([("if".to_owned(), json!({"type": "null"})), ("else".to_owned(), schema.into())]);
        }
        Value::Object(schema)
    }

    /// Keywords that assert nothing, or are malformed, are dropped.
    fn keyword(&mut self, source: &Value, keyword: &str, value: &Value) -> Option<(String, Value)> {
        let mut keyword = keyword;
        let value = match (keyword, value) {
            ("$ref", Value::String(to)) => json!(format!("#/$defs/d{}", self.references.insert_full(to.clone()).0)),
            ("type", Value::String(kind)) if TYPES.contains(&kind.as_str()) => value.clone(),
            ("type", Value::Array(kinds)) => {
                let listed = |name: &&str| kinds.iter().any(|kind| kind == name || (kind.is_null() && *name == "null"));
                Some(TYPES.into_iter().filter(listed).collect::<Vec<_>>()).filter(|kinds| !kinds.is_empty())?.into()
            }
            ("properties" | "patternProperties" | "dependentSchemas", Value::Object(members)) => {
                members.iter().map(|(name, member)| (name.clone(), self.schema(member))).collect()
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(parts)) if !parts.is_empty() => {
                keyword = match keyword {
                    "items" => "prefixItems",
                    // The choices of a discriminator are told apart by it, and often overlap otherwise.
                    "oneOf" if source.get("discriminator").is_some() => "anyOf",
                    same => same,
                };
                parts.iter().map(|part| self.schema(part)).collect()
            }
            (
                "items"
                | "additionalProperties"
                | "unevaluatedProperties"
                | "propertyNames"
                | "contains"
                | "not"
                | "if"
                | "then"
                | "else",
                Value::Object(_) | Value::Bool(_),
            ) => self.schema(value),
            ("required", Value::Array(names)) => {
                let names = names.iter().filter_map(Value::as_str).filter(|name| !self.is_write_only(source, name));
                names.collect::<IndexSet<_>>().into_iter().collect()
            }
            ("minimum" | "maximum", Value::Number(_)) => {
                let exclusive = if keyword == "minimum" { "exclusiveMinimum" } else { "exclusiveMaximum" };
                keyword = if flag(source, exclusive) { exclusive } else { keyword };
                value.clone()
            }
            ("minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties", _) => {
                value.as_u64()?.into()
            }
            ("format", Value::String(format)) if FORMATS.contains(&format.as_str()) => value.clone(),
            ("enum", Value::Array(values)) if !values.is_empty() => value.clone(),
            ("exclusiveMinimum" | "exclusiveMaximum" | "multipleOf", Value::Number(_))
            | ("pattern", Value::String(_))
            | ("uniqueItems", Value::Bool(_))
            | ("dependentRequired", Value::Object(_))
            | ("const", _) => value.clone(),
            _ => return None,
        };
        Some((keyword.to_owned(), value))
    }

    /// Such a field is required of requests only.
    fn is_write_only(&self, owner: &Value, name: &str) -> bool {
        let property = owner.get("properties").and_then(|properties| properties.get(name));
        property.is_some_and(|p| flag(p, "writeOnly") || self.document.follow(p).is_some_and(|p| flag(p, "writeOnly")))
    }
}
