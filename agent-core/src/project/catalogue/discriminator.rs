//! Discriminators: which value of a field stands for which schema.

use std::ptr;

use serde_json::{Map, Value, json};

use super::document::{Document, reference};
use super::joined::SERVICES;
use super::keywords::{list, members, string};
use super::{Catalogue, schema_type};
use crate::json::{self, JsonKind};

/// How deep alternatives inside alternatives are followed.
const DEEPEST: usize = 3;
const NAMED_SCHEMAS: [&str; 2] = ["/components/schemas", "/definitions"];

pub(super) struct Discriminator {
    pub property: String,
    /// Each value of the field with its schema, which is a `$ref` unless the alternative is written in place.
    pub variants: Vec<(Value, Value)>,
    /// The `mapping` names every alternative, so any other value is wrong.
    pub is_closed: bool,
}

impl Document {
    /// That which `holder` itself has. Its variants are its alternatives, or else the schemas that extend it.
    pub(super) fn discriminator(&self, holder: &Value) -> Option<Discriminator> {
        let written = holder.get("discriminator")?;
        let property = written.get("propertyName").unwrap_or(written).as_str()?.to_owned();
        let mut variants: Vec<(Value, Value)> = members(written, "mapping")
            .filter_map(|(tag, target)| {
                let schema = self.mapped(target.as_str()?)?;
                Some((self.typed(holder, &schema, &property, tag), schema))
            })
            .collect();
        let choices: Vec<Value> = choices(holder).cloned().collect();
        let has_choices = !choices.is_empty();
        let mut unmapped = if has_choices { choices } else { self.heirs(holder) };
        unmapped.retain(|choice| !variants.iter().any(|(_, mapped)| self.is_same(mapped, choice)));
        let is_closed = has_choices && unmapped.is_empty() && variants.len() == members(written, "mapping").count();
        variants.extend(unmapped.into_iter().filter_map(|choice| Some((self.own_tag(&choice, &property)?, choice))));
        Some(Discriminator { property, variants, is_closed })
    }

    /// A value of `mapping`, which is a reference or a schema's name, as a `$ref`.
    pub(super) fn mapped(&self, target: &str) -> Option<Value> {
        let by_name = NAMED_SCHEMAS.map(|home| format!("#{home}/{target}"));
        let found = std::iter::once(target.to_owned()).chain(by_name).find(|to| self.target(to).is_some());
        found.map(|to| json!({"$ref": to}))
    }

    fn heirs(&self, parent: &Value) -> Vec<Value> {
        let services = members(&self.root, SERVICES).map(|(service, _)| format!("/{SERVICES}/{service}"));
        let specs = std::iter::once(String::new()).chain(services);
        let homes: Vec<String> = specs.flat_map(|spec| NAMED_SCHEMAS.map(|home| format!("{spec}{home}"))).collect();
        let named = homes.iter().flat_map(|home| {
            let schemas = self.root.pointer(home).and_then(Value::as_object).into_iter().flatten();
            schemas.map(move |(name, schema)| (home, name, schema))
        });
        let extends = |schema: &Value| {
            let own = self.follow(schema).filter(|own| own.get("allOf").is_some());
            own.is_some_and(|own| self.parts(own).into_iter().skip(1).any(|part| ptr::eq(part, parent)))
        };
        let to = |home: &str, name: &str| format!("#{home}/{}", name.replace('~', "~0").replace('/', "~1"));
        named.filter(|(_, _, schema)| extends(schema)).map(|(home, name, _)| json!({"$ref": to(home, name)})).collect()
    }

    /// With no mapping: the one value that the schema allows, or else its name.
    fn own_tag(&self, choice: &Value, property: &str) -> Option<Value> {
        let own = self.resolve(choice);
        let field = own.get("properties").and_then(|all| all.get(property)).map(|field| self.resolve(field));
        let listed: Vec<&Value> = match field.as_ref().and_then(|field| field.get("const")) {
            Some(only) => vec![only],
            None => field.iter().flat_map(|field| list(field, "enum")).collect(),
        };
        if let [only] = listed.as_slice() {
            return Some((*only).clone());
        }
        let mut name = string(self.follow(choice)?, "x-discriminator-value");
        if name.is_empty() {
            let written = self.as_written(reference(choice)?);
            let last = if written.contains('#') { written.rsplit_once('/')?.1 } else { written.rsplit_once('.')?.0 };
            name = last.to_owned();
        }
        let spelt = listed.iter().find(|value| value.as_str().is_some_and(|text| text.eq_ignore_ascii_case(&name)));
        spelt.map(|value| (*value).clone()).or_else(|| listed.is_empty().then(|| name.into()))
    }

    /// The keys of a mapping are text, even for a field that holds a number.
    fn typed(&self, holder: &Value, variant: &Value, property: &str, tag: &str) -> Value {
        let is_text = [variant, holder].into_iter().all(|schema| {
            let schema = self.resolve(schema);
            let field = schema.get("properties").and_then(|all| all.get(property));
            field.is_none_or(|field| matches!(schema_type(&self.resolve(field)), JsonKind::String | JsonKind::Unknown))
        });
        json::scalar(tag).filter(|_| !is_text).unwrap_or_else(|| tag.into())
    }

    fn is_same(&self, one: &Value, other: &Value) -> bool {
        one == other || self.follow(one).zip(self.follow(other)).is_some_and(|(one, other)| ptr::eq(one, other))
    }

    fn alternative(&self, schema: &Value, example: Option<&Value>, depth: usize) -> Value {
        let mut whole = self.resolve(schema).into_owned();
        let listed: Vec<Value> = choices(&whole).cloned().collect();
        let parts = self.parts(schema);
        let discriminator = parts.iter().find_map(|part| self.discriminator(part));
        if listed.is_empty() && discriminator.is_none() {
            return whole;
        }
        whole.as_object_mut().into_iter().for_each(|own| own.retain(|key, _| key != "oneOf" && key != "anyOf"));
        let (property, variants) = discriminator.map(|found| (found.property, found.variants)).unwrap_or_default();
        let shown = example.and_then(|example| example.get(&property));
        let by_example = variants.iter().find(|(tag, _)| shown.is_some_and(|shown| json::same(tag, shown)));
        // The schema may be one of the variants itself, and have its parent's discriminator through `allOf`.
        let variant_for =
            |schema: &Value| by_example.into_iter().chain(&variants).find(|(_, variant)| self.is_same(variant, schema));
        let is_heir = |part: &&&Value| self.follow(part).is_some_and(|own| own.get("discriminator").is_none());
        let itself = parts.iter().filter(is_heir).find_map(|part| variant_for(part));
        let variant = itself.or(by_example).or_else(|| listed.first().map_or(variants.first(), variant_for));
        let tag = variant.map(|(tag, _)| json!({"required": [&property], "properties": {&property: {"const": tag}}}));
        let picked = variant.map(|(_, schema)| schema).or(listed.first()).filter(|_| itself.is_none());
        let inner =
            picked.map(|one| if depth < DEEPEST { self.alternative(one, example, depth + 1) } else { one.clone() });
        let mark = picked.map(|_| json!({"x-one-of-several": true}));
        let all: Vec<Value> = inner.into_iter().chain([whole]).chain(tag).chain(mark).collect();
        self.resolve(&json!({"allOf": all})).into_owned()
    }
}

impl Catalogue {
    /// The schema resolved, with one of its alternatives merged in: that which the example's discriminator names, or
    /// else the first. The discriminating field is then a `const`, and `x-one-of-several` marks that there was a choice.
    pub(crate) fn alternative(&self, schema: &Value, example: Option<&Value>) -> Value {
        self.document.alternative(schema, example, 0)
    }
}

/// They are references too, and so must move when `$ref`s do.
pub(super) fn mapping_targets(discriminator: &mut Map<String, Value>) -> impl Iterator<Item = &mut String> {
    let targets = discriminator.get_mut("mapping").and_then(Value::as_object_mut).into_iter().flatten();
    targets.filter_map(|(_, target)| if let Value::String(target) = target { Some(target) } else { None })
}

pub(super) fn choices(schema: &Value) -> impl Iterator<Item = &Value> {
    list(schema, if schema.get("oneOf").is_some() { "oneOf" } else { "anyOf" })
}
