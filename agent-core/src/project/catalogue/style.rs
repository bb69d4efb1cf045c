//! How a list or an object is written in a query, a form or a header.

use serde_json::Value;

use super::keywords::{flag, members, string};
use super::media::may_be_json;
use super::{Catalogue, Operation, Place, schema_type};
use crate::json::JsonKind;
use crate::template::as_text;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Style {
    /// `id=1&id=2`, and an object's fields under their own names.
    #[default]
    Exploded,
    /// `id=1,2` and `page=size,15`, with this separator.
    Joined(char),
    /// `size=15,number=1`: an exploded object in a header.
    Assigned,
    /// `page[size]=15`
    Deep,
    /// A parameter with `content`.
    Json,
}

impl Style {
    /// What a parameter or an `encoding` says, if it says something that we know.
    pub(super) fn stated(source: &Value) -> Option<Self> {
        if let Some((media_type, _)) = members(source, "content").next() {
            return may_be_json(media_type).then_some(Self::Json);
        }
        let explode = source.get("explode").map(|_| flag(source, "explode"));
        let unless_exploded = |separator| if explode == Some(true) { Self::Exploded } else { Self::Joined(separator) };
        let style = match (string(source, "style"), string(source, "collectionFormat")) {
            (style, _) if !style.is_empty() => style,
            (_, format) if !format.is_empty() => format,
            // Only Swagger gives a parameter a `type` of its own.
            _ if string(source, "type") == "array" => "csv".to_owned(),
            _ if explode.is_none() => return None,
            _ => if ["header", "path"].contains(&string(source, "in").as_str()) { "simple" } else { "form" }.to_owned(),
        };
        Some(match style.as_str() {
            "form" | "cookie" if explode == Some(false) => Self::Joined(','),
            "form" | "cookie" | "multi" => Self::Exploded,
            "simple" if explode == Some(true) => Self::Assigned,
            "simple" | "label" | "matrix" | "csv" => Self::Joined(','),
            "spaceDelimited" | "ssv" => unless_exploded(' '),
            "pipeDelimited" | "pipes" => unless_exploded('|'),
            "tsv" => Self::Joined('\t'),
            "deepObject" => Self::Deep,
            _ => return None,
        })
    }

    pub(super) fn usual(place: Place) -> Self {
        if matches!(place, Place::Query | Place::Cookie) { Self::Exploded } else { Self::Joined(',') }
    }

    /// The pairs that stand for `value`. Each name and item goes through `encode` and a joining comma does not, so
    /// that a comma inside an item stays apart from it. `null` is left out, and so is an empty list unless it is JSON.
    pub(crate) fn pairs(self, name: &str, value: Value, encode: &dyn Fn(&str) -> String) -> Vec<(String, String)> {
        let text = |value: Value| encode(&as_text(value));
        let one = |name: &str, value| (encode(name), text(value));
        let joined = |items: Vec<String>| {
            let separator = match self {
                Self::Joined(separator) if separator != ',' => encode(&separator.to_string()),
                _ => ",".to_owned(),
            };
            (!items.is_empty()).then(|| (encode(name), items.join(&separator))).into_iter().collect()
        };
        match (self, value) {
            (_, Value::Null) => Vec::new(),
            (Self::Exploded, Value::Array(items)) => items.into_iter().map(|item| one(name, item)).collect(),
            (Self::Exploded, Value::Object(fields)) => (fields.into_iter())
                .flat_map(|(key, field)| if field.is_object() { Self::Json } else { self }.pairs(&key, field, encode))
                .collect(),
            (Self::Joined(_) | Self::Assigned, Value::Array(items)) => joined(items.into_iter().map(text).collect()),
            (Self::Joined(_) | Self::Assigned, Value::Object(fields)) => {
                let fields = fields.into_iter().filter(|(_, field)| !field.is_null());
                let fields = fields.map(|(key, field)| [encode(&key), text(field)]);
                joined(match self {
                    Self::Assigned => fields.map(|field| field.join("=")).collect(),
                    _ => fields.flatten().collect(),
                })
            }
            (Self::Deep, Value::Object(fields)) => fields
                .into_iter()
                .flat_map(|(key, field)| self.pairs(&format!("{name}[{key}]"), field, encode))
                .collect(),
            (Self::Deep, Value::Array(items)) => (items.into_iter().enumerate())
                .flat_map(|(index, item)| {
                    let index = if item.is_object() || item.is_array() { index.to_string() } else { String::new() };
                    self.pairs(&format!("{name}[{index}]"), item, encode)
                })
                .collect(),
            (_, value) => vec![one(name, value)],
        }
    }

    /// As [`Self::pairs`], with nothing encoded.
    pub(crate) fn plain_pairs(self, name: &str, value: Value) -> Vec<(String, String)> {
        self.pairs(name, value, &str::to_owned)
    }
}

impl Catalogue {
    /// The style of a parameter that takes a list or an object. One that takes text has none, since JSON may be
    /// what that text holds.
    pub(crate) fn style(&self, operation: &Operation, place: Place, name: &str) -> Option<Style> {
        let is_named = |own: &str| own == name || (place == Place::Header && own.eq_ignore_ascii_case(name));
        let parameter = operation.parameters_in(place).find(|parameter| is_named(&parameter.name))?;
        let has_parts = match schema_type(&self.resolve(&parameter.schema)) {
            JsonKind::Array | JsonKind::Object => true,
            JsonKind::Unknown => parameter.style != Style::Exploded,
            _ => false,
        };
        has_parts.then_some(parameter.style)
    }
}
