//! Turns a schema of any OpenAPI version into a self-contained JSON Schema 2020-12.

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::discriminator::{Discriminator, choices};
use super::document::Document;
use super::keywords::flag;
use super::limits::COUNTS;
use crate::check::schema::WRITE_ONLY;
use crate::json;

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
    let root = translator.schema(schema, &[]);
    let (mut definitions, mut dangling) = (Map::new(), None);
    while let Some((reference, hidden)) = translator.references.get_index(definitions.len()).cloned() {
        let target = document.target(&reference).filter(|target| document.follow(target).is_some());
        if target.is_none() {
            dangling.get_or_insert(reference);
        }
        let definition = target.map_or(json!({}), |to| translator.schema(to, &hidden));
        definitions.insert(format!("d{}", definitions.len()), definition);
    }
    definitions.insert("writeOnly".to_owned(), json!({"type": "null"}));
    Translation { schema: json!({"allOf": [root], "$defs": definitions}), dangling }
}

/// Whether any body could fail to conform.
pub(super) fn asserts_something(document: &Document, schema: &Value) -> bool {
    let mut translator = Translator { document, references: IndexSet::new() };
    let translated = translator.schema(document.follow(schema).unwrap_or(schema), &[]);
    translated.is_object() && rules_out_a_value(&translated)
}

/// A `$ref` inside the schema is taken to.
fn rules_out_a_value(translated: &Value) -> bool {
    let Some(keywords) = translated.as_object() else { return *translated == false };
    keywords.iter().any(|(keyword, part)| match (keyword.as_str(), part) {
        ("allOf", Value::Array(parts)) => parts.iter().any(rules_out_a_value),
        ("anyOf", Value::Array(parts)) => parts.iter().all(rules_out_a_value),
        ("required", Value::Array(names)) => !names.is_empty(),
        ("properties", Value::Object(fields)) => fields.values().any(rules_out_a_value),
        ("then" | "else" | "items" | "additionalProperties", _) => rules_out_a_value(part),
        ("if", _) => false,
        _ => true,
    })
}

/// Whether the translation makes use of this keyword of `source`.
pub(super) fn understands(document: &Document, source: &Value, keyword: &str, value: &Value) -> bool {
    // What is inside has its own turn.
    let shallow = match value {
        Value::Object(_) => &json!({}),
        Value::Array(parts) if parts.first().is_some_and(Value::is_object) && keyword != "required" => &json!([{}]),
        other => other,
    };
    Translator { document, references: IndexSet::new() }.keyword(source, keyword, shallow, &[]).is_some()
}

struct Translator<'a> {
    document: &'a Document,
    /// Each with the `writeOnly` fields of the object that it is a part of.
    references: IndexSet<(String, Vec<String>)>,
}

impl Translator<'_> {
    /// `inherited` are the `writeOnly` fields that other parts of the same object declare.
    fn schema(&mut self, source: &Value, inherited: &[String]) -> Value {
        let Some(keywords) = source.as_object() else { return source.as_bool().map_or(json!({}), Value::Bool) };
        let mut hidden: Vec<String> = inherited.iter().chain(self.document.write_only(source)).cloned().collect();
        hidden.sort();
        hidden.dedup();
        let mut schema: Map<String, Value> =
            keywords.iter().filter_map(|(keyword, value)| self.keyword(source, keyword, value, &hidden)).collect();
        if let Some(discriminator) = self.document.discriminator(source).filter(|found| !found.variants.is_empty()) {
            let untagged = choices(source).next().and_then(|_| schema.remove("anyOf"));
            let rules = self.by_tag(&discriminator, untagged, &hidden);
            schema = Map::from_iter([("allOf".to_owned(), std::iter::once(schema.into()).chain(rules).collect())]);
        }
        if flag(source, "nullable") || flag(source, "x-nullable") {
            // `else` reports what is wrong with a value that is not null, where `anyOf` would only say that it is.
            schema = Map::from_iter([("if".to_owned(), json!({"type": "null"})), ("else".to_owned(), schema.into())]);
        }
        Value::Object(schema)
    }

    /// An object is held to the schema that its tag names. With no known tag, any of `choices` will do.
    fn by_tag(&mut self, discriminator: &Discriminator, choices: Option<Value>, hidden: &[String]) -> Vec<Value> {
        let Discriminator { property, variants, is_closed } = discriminator;
        let among = |tags: &[&Value]| json!({property: {"enum": tags}});
        let has = |tags: &[&Value]| json!({"type": "object", "required": [property], "properties": among(tags)});
        let tags: Vec<&Value> = variants.iter().map(|(tag, _)| tag).collect();
        let is_unique = |tag: &Value| tags.iter().filter(|other| json::same(tag, other)).count() == 1;
        let (mut rules, mut known) = (Vec::new(), Vec::new());
        for (tag, variant) in variants.iter().filter(|(tag, _)| is_unique(tag)) {
            rules.push(json!({"if": has(&[tag]), "then": self.schema(variant, hidden)}));
            known.push(tag);
        }
        rules.extend(is_closed.then(|| json!({"properties": among(&tags)})));
        rules.extend(choices.map(|choices| json!({"if": has(&known), "else": {"anyOf": choices}})));
        rules
    }

    /// Keywords that assert nothing, or are malformed, are dropped; `unused` reports the latter.
    fn keyword(&mut self, source: &Value, keyword: &str, value: &Value, hidden: &[String]) -> Option<(String, Value)> {
        let mut keyword = keyword;
        let value = match (keyword, value) {
            ("$ref", Value::String(to)) => {
                json!(format!("#/$defs/d{}", self.references.insert_full((to.clone(), hidden.to_vec())).0))
            }
            ("type", Value::String(kind)) if TYPES.contains(&kind.as_str()) => value.clone(),
            ("type", Value::Array(kinds)) => {
                let listed = |name: &&str| kinds.iter().any(|kind| kind == name || (kind.is_null() && *name == "null"));
                Some(TYPES.into_iter().filter(listed).collect::<Vec<_>>()).filter(|kinds| !kinds.is_empty())?.into()
            }
            ("properties" | "patternProperties" | "dependentSchemas", Value::Object(members)) => {
                let translate = |(name, member): (&String, &Value)| {
                    let is_hidden = keyword == "properties" && hidden.contains(name);
                    (
                        name.clone(),
                        if is_hidden { json!({"$ref": format!("#{WRITE_ONLY}")}) } else { self.schema(member, &[]) },
                    )
                };
                members.iter().map(translate).collect()
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(parts)) if !parts.is_empty() => {
                keyword = match keyword {
                    "items" => "prefixItems",
                    // The choices of a discriminator are told apart by it, and often overlap otherwise.
                    "oneOf" if source.get("discriminator").is_some() => "anyOf",
                    same => same,
                };
                let hidden = if keyword == "prefixItems" { &[] } else { hidden };
                parts.iter().map(|part| self.schema(part, hidden)).collect()
            }
            (
                "items"
                | "additionalProperties"
                | "unevaluatedProperties"
                | "propertyNames"
                | "contains"
                | "not"
                | "unevaluatedItems"
                | "if",
                Value::Object(_) | Value::Bool(_),
            ) => self.schema(value, &[]),
            ("then" | "else", Value::Object(_) | Value::Bool(_)) => self.schema(value, hidden),
            ("required", Value::Array(names)) => {
                let names = names.iter().filter_map(Value::as_str).filter(|name| !hidden.iter().any(|own| own == name));
                names.collect::<IndexSet<_>>().into_iter().collect()
            }
            ("minimum" | "maximum", Value::Number(_)) => {
                let exclusive = if keyword == "minimum" { "exclusiveMinimum" } else { "exclusiveMaximum" };
                keyword = if flag(source, exclusive) { exclusive } else { keyword };
                value.clone()
            }
            _ if COUNTS.contains(&keyword) => value.as_u64()?.into(),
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
}
