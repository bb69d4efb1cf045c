//! A valid value for a schema: from a variable, else an example, else made up.

use std::cell::Cell;
use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::bounds::{length, within};
use super::fresh::{self, NUMBERS, UNIQUE, UNLIKELY_ID, is_fresh};
use super::lexicon::WORDS;
use super::names::{is_among, is_free_text, is_id, is_key, plain, referent, same_noun, singular};
use super::obstacle::Obstacle;
use super::text::format_of;
use crate::json::JsonKind;
use crate::project::keywords::{flag, list, members, string};
use crate::project::{Catalogue, schema_type};
use crate::template;

/// Stands for a file in a multipart body.
pub(super) const FILE: &str = "${file}";
const DEEPEST: usize = 8;
const MOST_VALUES: usize = 2000;
/// Of a thing's stock or balance, which later steps draw on.
const PLENTY: i64 = 1000;

pub(super) struct Sampler<'a> {
    pub catalogue: &'a Catalogue,
    /// Templates for required fields, by plain name: the path's parameters, and things made for the purpose.
    pub known: HashMap<String, String>,
    /// The user's variables, likewise. They also fill optional fields of a body.
    pub given: HashMap<String, String>,
    /// The plain names of the thing's own id, when the request creates it.
    pub own_id: Vec<String>,
    /// What the thing is called that the request creates or edits. Its keys must be new.
    pub naming: Option<String>,
    /// The request acts on the ids that it is given, so an example's id will not do.
    pub acts: bool,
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
        let example = slot.example.or_else(|| example_in(&schema)).filter(|example| fits(&schema, example));
        let slot = Slot { schema: &schema, example, ..slot };
        let name = plain(slot.name);
        let is_own_id = slot.depth == 1 && self.own_id.contains(&name);
        let must_be_new = is_own_id || (slot.depth == 1 && self.is_key(slot.name));
        // A team's member goes by the id of a user, which cannot be new.
        let is_borrowed =
            referent(slot.name).zip(self.naming.as_ref()).is_some_and(|(kind, noun)| !same_noun(&kind, noun));
        if let Some(template) = self.known.get(&name).or(self.given.get(&name).filter(|_| !must_be_new || is_borrowed))
        {
            return Ok(template.as_str().into());
        }
        let listed = schema.get("const").or(example.filter(|_| schema.get("enum").is_some()));
        if let Some(value) = listed.or(list(&schema, "enum").find(|value| !value.is_null())) {
            return Ok(escaped(value));
        }
        let stated = example.or(schema.get("default").filter(|default| fits(&schema, default)));
        let stated = stated.filter(|_| !(self.acts && is_id(slot.name)));
        // Some services go by the `id` in the body, whatever the path says.
        let stated = stated.filter(|_| !(self.naming.is_some() && slot.depth == 1 && name == "id"));
        let is_own = slot.depth == 1 && self.naming.is_some();
        match (schema_type(&schema), stated) {
            (JsonKind::Object, _) => self.object(slot),
            (JsonKind::Array, _) => self.array(slot),
            (JsonKind::String, _) if string(&schema, "format") == "binary" => Ok(FILE.into()),
            (JsonKind::Integer | JsonKind::Number, _) if is_own_id => {
                let has_room = NUMBERS.iter().all(|number| within(&schema, *number) == *number);
                self.fixed_id.set(self.fixed_id.get() || !has_room);
                Ok(if has_room { fresh::number(&self.suffix).into() } else { within(&schema, UNLIKELY_ID) })
            }
            (JsonKind::Integer | JsonKind::Number, _)
                if is_own && WORDS.supplies.is_in(slot.name) && !is_id(slot.name) =>
            {
                Ok(within(&schema, PLENTY))
            }
            (JsonKind::String | JsonKind::Unknown, _) if must_be_new => {
                let text =
                    self.text(slot.name, &schema, true).or(self.given.get(&name).cloned()).ok_or_else(lacking)?;
                self.fixed_id.set(self.fixed_id.get() || !is_fresh(&text.as_str().into()));
                Ok(text.into())
            }
            // It shows that a response is about our own thing. An example of one word may be one of a few that are allowed.
            (JsonKind::String, Some(Value::String(word))) if word.is_ascii() && !word.contains(' ') => Ok(word
                .split(UNIQUE)
                .map(template::escape)
                .collect::<Vec<_>>()
                .join(&[UNIQUE, &self.suffix].concat())
                .into()),
            (JsonKind::String, _) if is_own && is_free_text(slot.name) && schema.get("pattern").is_none() => {
                self.text(slot.name, &schema, false).map(Value::String).or(stated.map(escaped)).ok_or_else(lacking)
            }
            (_, Some(value)) => Ok(escaped(value)),
            // An id that is made up refers to nothing, or to somebody's data.
            _ if is_id(slot.name) => Err(lacking()),
            (JsonKind::Integer | JsonKind::Number, None) => Ok(within(&schema, 1)),
            (JsonKind::Boolean, None) => Ok(false.into()),
            (JsonKind::Unknown, None) if slot.depth == 0 => Err(lacking()),
            _ => self.text(slot.name, &schema, false).map(Value::String).ok_or_else(lacking),
        }
    }

    pub(super) fn is_key(&self, name: &str) -> bool {
        self.naming.as_ref().is_some_and(|noun| is_key(name, noun))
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
            let is_own_id = is_own_id || (slot.depth == 0 && self.naming.is_some() && plain(name) == "id");
            let is_useful = slot.depth == 0
                && self.naming.is_some()
                && (is_free_text(name)
                    || (!self.own_id.is_empty() && (WORDS.supplies.has(name) || name == "password")));
            is_required(name) || if is_own_id { WORDS.labels.has(name) } else { is_offered || is_useful }
        };
        let mut names: Vec<&str> = properties.iter().map(|(name, _)| name.as_str()).filter(|n| is_wanted(n)).collect();
        if slot.depth == 0 && names.iter().all(|name| self.naming.is_some() && (is_id(name) || is_free_text(name))) {
            names.extend(self.most_telling(&properties));
        }
        if slot.depth == 0 && slot.example.is_none() && !self.own_id.is_empty() {
            let shown = properties.iter().filter(|(name, schema)| self.is_list_with_example(name, schema));
            names.extend(shown.map(|(name, _)| name.as_str()));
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

    /// A list that is left out is empty, and a new thing often needs an item there, such as a scope or a permission. Ids
    /// and people in an example may be real ones.
    fn is_list_with_example(&self, name: &str, schema: &Value) -> bool {
        let schema = self.catalogue.resolve(schema);
        let example = example_in(&schema).and_then(Value::as_array);
        let is_words = example
            .is_some_and(|items| !items.is_empty() && items.iter().all(|item| item.is_string() && *item != "string"));
        let is_reference = is_id(name) || WORDS.people.is_in(&singular(name));
        is_words && !is_reference && format_of(name, &schema).is_empty()
    }

    /// For a body whose fields are all optional: the one that is safest to make up.
    fn most_telling<'p>(&self, properties: &[(&'p String, &Value)]) -> Option<&'p str> {
        let rank = |name: &str, schema: &Value| {
            let is_text = schema_type(schema) == JsonKind::String;
            let is_id = is_id(name) || self.known.contains_key(&plain(name));
            let ways = [
                is_text && is_among(name, &["name", "title"]),
                is_text && is_free_text(name),
                ["example", "enum"].iter().any(|key| schema.get(key).is_some()) && !self.own_id.contains(&plain(name)),
                is_text && self.naming.is_some() && plain(name).ends_with("name"),
                // An upload without its file shows nothing.
                is_text && ["binary", "byte"].contains(&format_of(name, schema).as_str()),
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
}

pub(super) fn example_in(schema: &Value) -> Option<&Value> {
    schema.get("example").or(list(schema, "examples").next()).or(schema.get("x-example"))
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
