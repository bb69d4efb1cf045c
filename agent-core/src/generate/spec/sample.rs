//! A valid value for a schema: from a variable, else an example, else made up.

use std::cell::Cell;
use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::bounds::{length, within};
use super::names::{is_among, is_free_text, is_label, plain, referent};
use super::obstacle::Obstacle;
use super::pattern;
use crate::json::JsonKind;
use crate::project::keywords::{flag, list, members, string};
use crate::project::{Catalogue, schema_type};
use crate::template;

pub(super) const UNIQUE: &str = "${unique}";
/// How many characters `${unique}` becomes.
pub(super) const UNIQUE_LENGTH: usize = 12;
/// A number that is unlikely to be anybody's id, and fits in 32 bits.
pub(super) const UNLIKELY_ID: i64 = 2_147_480_001;
pub(super) const UNLIKELY_UUID: &str = "7e57da7a-0000-4000-8000-000000000001";
/// Stands for a file in a multipart body.
pub(super) const FILE: &str = "${file}";
const DEEPEST: usize = 8;
const MOST_VALUES: usize = 2000;
const LONGEST_TEXT: usize = 5000;
const FORMATS: [(&str, &str); 10] = [
    ("date-time", "2099-01-01T00:00:00Z"),
    ("date", "2099-01-01"),
    ("time", "12:00:00Z"),
    ("uuid", UNLIKELY_UUID),
    ("uri", "https://example.invalid/"),
    ("url", "https://example.invalid/"),
    ("hostname", "example.invalid"),
    ("ipv4", "192.0.2.1"),
    ("ipv6", "2001:db8::1"),
    ("byte", "dGVzdA=="),
];

pub(super) struct Sampler<'a> {
    pub catalogue: &'a Catalogue,
    /// Templates for required fields, by plain name: the path's parameters, and things made for the purpose.
    pub known: HashMap<String, String>,
    /// The user's variables, likewise. They also fill optional fields of a body.
    pub given: HashMap<String, String>,
    /// The plain names of the thing's own id, when the request creates it.
    pub own_id: Vec<String>,
    /// The request names a thing, so its labels must be new.
    pub naming: bool,
    /// Follows `${unique}`, to tell the things of one case apart.
    pub suffix: String,
    /// An id had to be a constant, so two such requests would collide.
    pub fixed_id: Cell<bool>,
    pub made: Cell<usize>,
}

/// A place that needs a value.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub name: &'a str,
    pub schema: &'a Value,
    pub example: Option<&'a Value>,
    /// 0 for a body, 1 for its own fields and for parameters.
    pub depth: usize,
}

impl Sampler<'_> {
    pub(super) fn value(&self, slot: Slot<'_>) -> Result<Value, Obstacle> {
        self.made.set(self.made.get() + 1);
        let lacking = || Obstacle::NoValue(if slot.name.is_empty() { "body" } else { slot.name }.to_owned());
        if slot.depth > DEEPEST || self.made.get() > MOST_VALUES {
            return Err(lacking());
        }
        let schema = self.catalogue.alternative(slot.schema, slot.example);
        let own = || schema.get("example").or(list(&schema, "examples").next()).or(schema.get("x-example"));
        let example = slot.example.or_else(own).filter(|example| fits(&schema, example));
        let slot = Slot { schema: &schema, example, ..slot };
        let name = plain(slot.name);
        let is_own_id = slot.depth == 1 && self.own_id.contains(&name);
        let must_be_new = is_own_id || (self.naming && slot.depth == 1 && is_label(slot.name));
        if let Some(template) = self.known.get(&name).or(self.given.get(&name).filter(|_| !must_be_new)) {
            return Ok(template.as_str().into());
        }
        let listed = schema.get("const").or(example.filter(|_| schema.get("enum").is_some()));
        if let Some(value) = listed.or(list(&schema, "enum").find(|value| !value.is_null())) {
            return Ok(escaped(value));
        }
        let stated = example.or(schema.get("default").filter(|default| fits(&schema, default)));
        match (schema_type(&schema), stated) {
            (JsonKind::Object, _) => self.object(slot),
            (JsonKind::Array, _) => self.array(slot),
            (JsonKind::String, _) if string(&schema, "format") == "binary" => Ok(FILE.into()),
            (JsonKind::Integer | JsonKind::Number, _) if is_own_id => {
                self.fixed_id.set(true);
                Ok(within(&schema, UNLIKELY_ID))
            }
            (JsonKind::String | JsonKind::Unknown, _) if must_be_new => {
                let text =
                    self.text(slot).or(stated.filter(|_| !is_own_id).and_then(Value::as_str).map(template::escape));
                self.fixed_id.set(self.fixed_id.get() || !text.as_ref().is_some_and(|text| text.contains(UNIQUE)));
                text.map(Value::String).ok_or_else(lacking)
            }
            (_, Some(value)) => Ok(escaped(value)),
            // An id that is made up refers to nothing, or to somebody's data.
            _ if referent(slot.name).is_some() || name == "id" => Err(lacking()),
            (JsonKind::Integer | JsonKind::Number, None) => Ok(within(&schema, 1)),
            (JsonKind::Boolean, None) => Ok(false.into()),
            (JsonKind::Unknown, None) if slot.depth == 0 => Err(lacking()),
            _ => self.text(slot).map(Value::String).ok_or_else(lacking),
        }
    }

    /// The schema with its first alternative merged in.
    pub(super) fn chosen(&self, schema: &Value) -> Value {
        self.catalogue.alternative(schema, None)
    }

    fn object(&self, slot: Slot<'_>) -> Result<Value, Obstacle> {
        let properties: Vec<(&String, &Value)> = (members(slot.schema, "properties"))
            .filter(|(_, schema)| !flag(&self.catalogue.resolve(schema), "readOnly"))
            .collect();
        if let (Some(example), true) = (slot.example, properties.is_empty()) {
            return Ok(escaped(example));
        }
        // The only field of `{"article": {…}}` holds the thing's own fields.
        let wraps = slot.depth == 0
            && slot.name.is_empty()
            && matches!(properties.as_slice(), [(_, only)] if schema_type(&self.catalogue.resolve(only)) == JsonKind::Object);
        let is_required = |name: &str| wraps || list(slot.schema, "required").any(|required| required == name);
        let is_wanted = |name: &str| {
            let is_offered = slot.example.is_some_and(|example| example.get(name).is_some_and(|v| !v.is_null()))
                || (slot.depth == 0 && self.given.contains_key(&plain(name)));
            // An example's id may be that of a real record, which a create could then overwrite.
            let is_own_id = slot.depth == 0 && self.own_id.contains(&plain(name));
            is_required(name) || if is_own_id { is_label(name) } else { is_offered }
        };
        let mut names: Vec<&str> = properties.iter().map(|(name, _)| name.as_str()).filter(|n| is_wanted(n)).collect();
        if names.is_empty() && slot.depth == 0 {
            names.extend(self.most_telling(&properties));
        }
        let mut fields = Map::new();
        for (name, schema) in properties.into_iter().filter(|(name, _)| names.contains(&name.as_str())) {
            let example = slot.example.and_then(|example| example.get(name));
            let slot =
                Slot { name, schema, example, depth: if wraps && !name.is_empty() { 0 } else { slot.depth + 1 } };
            fields.insert(name.clone(), self.value(slot)?);
        }
        let described = |name: &str| slot.schema.get("properties").is_some_and(|known| known.get(name).is_some());
        for name in list(slot.schema, "required").filter_map(Value::as_str).filter(|name| !described(name)) {
            let example = slot.example.and_then(|example| example.get(name));
            fields.insert(
                name.to_owned(),
                self.value(Slot { name, schema: &json!({}), example, depth: slot.depth + 1 })?,
            );
        }
        Ok(Value::Object(fields))
    }

    /// For a body whose fields are all optional: the one that is safest to make up.
    fn most_telling<'p>(&self, properties: &[(&'p String, &Value)]) -> Option<&'p str> {
        let rank = |name: &str, schema: &Value| {
            let is_text = schema_type(schema) == JsonKind::String;
            let is_id = referent(name).is_some() || plain(name) == "id" || self.known.contains_key(&plain(name));
            let ways = [
                is_text && is_among(name, &["name", "title"]),
                is_text && is_free_text(name),
                ["example", "enum"].iter().any(|key| schema.get(key).is_some()) && !self.own_id.contains(&plain(name)),
                is_text && self.naming && plain(name).ends_with("name"),
            ];
            ways.iter().position(|holds| *holds && !is_id)
        };
        let ranked =
            properties.iter().filter_map(|(name, schema)| Some((rank(name, &self.catalogue.resolve(schema))?, *name)));
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, name)| name.as_str())
    }

    fn array(&self, slot: Slot<'_>) -> Result<Value, Obstacle> {
        let wanted = length(slot.schema, "minItems").unwrap_or(1).max(1);
        let examples = slot.example.and_then(Value::as_array).filter(|items| items.len() >= wanted);
        if examples.is_none() && wanted > 1 && flag(slot.schema, "uniqueItems") {
            return Err(Obstacle::NoValue(slot.name.to_owned()));
        }
        let any = json!({});
        let schema = slot.schema.get("items").unwrap_or(&any);
        let name = slot.name.strip_suffix("ids").or(slot.name.strip_suffix("Ids")).map(|kind| format!("{kind}_id"));
        let item = |number: usize| {
            let example = examples.and_then(|items| items.get(number));
            self.value(Slot { name: name.as_deref().unwrap_or(slot.name), schema, example, depth: slot.depth + 1 })
        };
        (0..examples.map_or(wanted, Vec::len).min(length(slot.schema, "maxItems").unwrap_or(usize::MAX)))
            .map(item)
            .collect()
    }

    /// Made up: new for each execution, wherever the schema leaves room for that.
    pub(super) fn text(&self, slot: Slot<'_>) -> Option<String> {
        let Slot { name, schema, .. } = slot;
        let lengths = length(schema, "minLength").unwrap_or(0)..=length(schema, "maxLength").unwrap_or(usize::MAX);
        let (format, name) = (string(schema, "format"), plain(name));
        let format = if format.is_empty() && name.ends_with("url") { "url" } else { &format };
        let about = format!("{name} {}", string(schema, "description")).to_lowercase();
        let ending = match format {
            _ if format == "email" || name.ends_with("email") => "@example.com",
            _ if name.ends_with("password") => "-Aa1!",
            _ if about.contains("filename") || about.contains("file name") => ".txt",
            _ => "",
        };
        let tail = format!("{}{ending}", self.suffix);
        let padding = "x".repeat(lengths.start().saturating_sub(UNIQUE_LENGTH + tail.len()).min(LONGEST_TEXT));
        let unique = format!("{UNIQUE}{padding}{tail}");
        let short = "t".repeat((*lengths.start()).clamp(1, LONGEST_TEXT).max(4).min(*lengths.end()));
        let candidates = match FORMATS.iter().find(|(known, _)| *known == format) {
            Some((_, value)) => vec![(*value).to_owned()],
            None if ending.is_empty() => vec![unique, short],
            None => vec![unique],
        };
        let pattern = schema.get("pattern").and_then(Value::as_str);
        let is_valid = |text: &String| {
            // `${unique}` may come out as letters alone, or as digits after its first.
            ["abcdefghijkz", "z01234567890"].iter().map(|one| text.replace(UNIQUE, one)).all(|text| {
                lengths.contains(&text.len()) && pattern.is_none_or(|p| pattern::matches(p, &text) == Some(true))
            })
        };
        candidates.into_iter().find(is_valid).or_else(|| Some(template::escape(&pattern::sample(pattern?, &lengths)?)))
    }
}

/// Specs hold examples of the wrong type, and placeholders such as "string".
fn fits(schema: &Value, example: &Value) -> bool {
    let kind = schema_type(schema).of_values();
    let is_listed = schema.get("enum").is_none() || list(schema, "enum").any(|value| value == example);
    let is_placeholder = example.is_null() || *example == "" || *example == "string";
    is_listed && !is_placeholder && (kind == JsonKind::Unknown || kind == JsonKind::of(example))
}

/// A value from the spec as a template that stands for itself.
pub(super) fn escaped(value: &Value) -> Value {
    match value {
        Value::String(text) => template::escape(text).into(),
        Value::Array(items) => items.iter().map(escaped).collect(),
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), escaped(field))).collect(),
        other => other.clone(),
    }
}
