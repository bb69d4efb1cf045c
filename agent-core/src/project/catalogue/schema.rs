//! One level of a schema, with its indirections taken out.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde_json::{Map, Number, Value};

use super::Catalogue;
use super::document::{Document, reference};
use super::keywords::{flag, list, members};
use crate::json::{self, JsonKind};

/// How many schemas may be merged into one; it also ends a circle of `allOf`s.
const MOST_PARTS: usize = 64;

impl Catalogue {
    /// One level of a schema as JSON Schema: `$ref` followed, `allOf` merged. A dangling `$ref` is `{}`.
    /// A choice between one schema and `null` is that schema, with `nullable`.
    pub(crate) fn resolve<'a>(&'a self, schema: &'a Value) -> Cow<'a, Value> {
        self.document.resolve(schema)
    }
}

impl Document {
    pub(super) fn resolve<'a>(&'a self, schema: &'a Value) -> Cow<'a, Value> {
        let is_bare = |schema: &Value| schema.as_object().is_some_and(|keywords| keywords.len() == 1);
        let direct = reference(schema).filter(|_| is_bare(schema)).and_then(|to| self.target(to));
        let schema = direct.unwrap_or(schema);
        if schema.is_object()
            && reference(schema).is_none()
            && schema.get("allOf").is_none()
            && optional(schema).is_none()
        {
            return Cow::Borrowed(schema);
        }
        let mut merged = Map::new();
        self.merge(schema, &mut merged, &mut Vec::new());
        Cow::Owned(Value::Object(merged))
    }

    /// The schema and all that `resolve` would merge into it, the nearest first.
    pub(super) fn parts<'a>(&'a self, schema: &'a Value) -> Vec<&'a Value> {
        let (mut parts, mut next) = (vec![schema], 0);
        while let Some(part) = parts.get(next).copied() {
            for inner in self.included(part) {
                if parts.len() < MOST_PARTS && !parts.iter().any(|known| std::ptr::eq(*known, inner)) {
                    parts.push(inner);
                }
            }
            next += 1;
        }
        parts
    }

    /// The properties that any part of the schema calls `writeOnly`.
    pub(super) fn write_only<'a>(&'a self, schema: &'a Value) -> impl Iterator<Item = &'a String> {
        let properties = self.parts(schema).into_iter().flat_map(|part| members(part, "properties"));
        let is_marked = |property: &'a Value| self.parts(property).into_iter().any(|part| flag(part, "writeOnly"));
        properties.filter_map(move |(name, property)| is_marked(property).then_some(name))
    }

    fn included<'a>(&'a self, schema: &'a Value) -> impl Iterator<Item = &'a Value> {
        let target = reference(schema).and_then(|to| self.target(to));
        target.into_iter().chain(list(schema, "allOf")).chain(optional(schema))
    }

    fn merge<'a>(&'a self, schema: &'a Value, merged: &mut Map<String, Value>, seen: &mut Vec<&'a Value>) {
        if seen.len() >= MOST_PARTS || seen.iter().any(|earlier| std::ptr::eq(*earlier, schema)) {
            return;
        }
        seen.push(schema);
        let optional = optional(schema);
        for part in self.included(schema) {
            self.merge(part, merged, seen);
        }
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            match (keyword.as_str(), merged.get_mut(keyword), value) {
                ("$ref" | "allOf", ..) => {}
                ("anyOf" | "oneOf", ..) if optional.is_some() => drop(merged.insert("nullable".into(), true.into())),
                ("properties", Some(Value::Object(known)), Value::Object(more)) => add_properties(known, more),
                ("required", Some(Value::Array(known)), Value::Array(more)) => {
                    let new: Vec<Value> = more.iter().filter(|name| !known.contains(name)).cloned().collect();
                    known.extend(new);
                }
                (_, Some(Value::Number(known)), Value::Number(new)) if is_looser(keyword, new, known) => {}
                _ => drop(merged.insert(keyword.clone(), value.clone())),
            }
        }
    }
}

/// Every part's limits hold, so the tightest is the limit.
fn is_looser(keyword: &str, new: &Number, known: &Number) -> bool {
    match json::compare(new, known) {
        Some(Ordering::Less) => keyword.starts_with("min") || keyword == "exclusiveMinimum",
        Some(Ordering::Greater) => keyword.starts_with("max") || keyword == "exclusiveMaximum",
        _ => false,
    }
}

fn add_properties(known: &mut Map<String, Value>, more: &Map<String, Value>) {
    for (name, schema) in more {
        match known.get_mut(name) {
            Some(earlier) => *earlier = serde_json::json!({"allOf": [earlier.take(), schema]}),
            None => drop(known.insert(name.clone(), schema.clone())),
        }
    }
}

/// The `X` of `anyOf: [X, {type: null}]`.
fn optional(schema: &Value) -> Option<&Value> {
    let is_null = |choice: &Value| choice.get("type").is_some_and(|kind| kind == "null" || kind.is_null());
    match schema.get("anyOf").or(schema.get("oneOf"))?.as_array()?.as_slice() {
        [only, null] | [null, only] if is_null(null) => Some(only),
        _ => None,
    }
}

/// The type of a resolved schema, stated or implied, leaving `null` aside.
pub(crate) fn schema_type(schema: &Value) -> JsonKind {
    let stated = schema.get("type").and_then(Value::as_str);
    let stated = stated.or_else(|| list(schema, "type").filter_map(Value::as_str).find(|kind| *kind != "null"));
    match stated.and_then(JsonKind::named) {
        Some(kind) => kind,
        _ if schema.get("properties").is_some() => JsonKind::Object,
        _ if schema.get("items").is_some() => JsonKind::Array,
        _ => list(schema, "enum").chain(schema.get("const")).next().map_or(JsonKind::Unknown, JsonKind::of),
    }
}
