//! The places of a request where a value from a response may stand.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::noise::WORDS;
use crate::case::{Body, Part, Request};
use crate::words::{is_id_name, singular, split_words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Path,
    Header,
    /// Here a value has a type.
    Json,
    /// A query, a form, or a word of a body of text.
    Text,
}

pub(super) struct Slot<'a> {
    pub place: Place,
    /// Empty in a path.
    pub name: &'a str,
    /// What kind of thing an id here would belong to: `order` for `orderId`, and for `/orders/7`.
    pub nouns: Vec<String>,
    pub value: &'a str,
    pub is_number: bool,
}

impl Slot<'_> {
    pub(super) fn is_id(&self) -> bool {
        match self.place {
            Place::Path => looks_like_id(self.value),
            Place::Header => false,
            Place::Json | Place::Text => is_id_name(self.name) && !["", "0"].contains(&self.value),
        }
    }
}

/// Gives what is to stand in the slot instead, if anything.
pub(super) type Visitor<'a> = dyn FnMut(&Slot<'_>) -> Option<String> + 'a;

/// `7` and `A1029`, but not `v1`, `oauth2` or `1.0.2`.
pub(super) fn looks_like_id(segment: &str) -> bool {
    let digits = segment.chars().filter(char::is_ascii_digit).count();
    digits > 0 && (digits == segment.len() || (digits >= 3 && !segment.contains('.')) || segment.len() >= 16)
}

pub(super) fn nouns(text: &str) -> Vec<String> {
    let words = split_words(text).into_iter().filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
    let is_filler = |word: &String| WORDS.filler.contains(word);
    words.filter(|word| !is_filler(word)).map(|word| singular(&word)).filter(|word| !is_filler(word)).collect()
}

/// Those after the last id but one: `/users/7/orders/3` is about orders.
pub(super) fn path_nouns(path: &str) -> Vec<String> {
    let segments = path.rsplit('/').skip_while(|segment| segment.is_empty() || looks_like_id(segment));
    segments.take_while(|segment| !looks_like_id(segment)).flat_map(nouns).collect()
}

/// The nouns of a field's name, or else those of what it stands in.
pub(super) fn nouns_within(name: &str, around: &[String]) -> Vec<String> {
    Some(nouns(name)).filter(|own| !own.is_empty()).unwrap_or_else(|| around.to_vec())
}

pub(super) fn visit(request: &mut Request, visitor: &mut Visitor<'_>) {
    let around = path_nouns(request.path());
    let (path, rest) = request.target.split_at(request.path().len());
    let (mut segments, mut before) = (Vec::new(), Vec::new());
    for segment in path.split('/') {
        let value = percent_decode_str(segment).decode_utf8_lossy();
        let slot = Slot { place: Place::Path, name: "", nouns: before.clone(), value: &value, is_number: false };
        segments.push(visitor(&slot).unwrap_or_else(|| segment.to_owned()));
        if looks_like_id(segment) { before.clear() } else { before.extend(nouns(segment)) }
    }
    request.target = segments.join("/") + rest;
    request.query.iter_mut().for_each(|(name, value)| field(Place::Text, name, &around, value, visitor));
    for (name, value) in &mut request.headers {
        let Value::String(text) = value else { continue };
        let mut ask =
            |value: &str| visitor(&Slot { place: Place::Header, name, nouns: Vec::new(), value, is_number: false });
        // `Bearer …` and the like.
        let new =
            ask(text).or_else(|| text.split_once(' ').and_then(|(word, rest)| Some(format!("{word} {}", ask(rest)?))));
        new.into_iter().for_each(|new| *text = new);
    }
    match &mut request.body {
        Some(Body::Json(value)) => field(Place::Json, "", &around, value, visitor),
        Some(Body::Form(fields)) => {
            fields.iter_mut().for_each(|(name, value)| field(Place::Text, name, &around, value, visitor));
        }
        Some(Body::Multipart(parts)) => {
            for (name, part) in parts {
                let Part::Text(text) = part else { continue };
                let slot = Slot {
                    place: Place::Text,
                    name,
                    nouns: nouns_within(name, &around),
                    value: text,
                    is_number: false,
                };
                visitor(&slot).into_iter().for_each(|new| *text = new);
            }
        }
        Some(Body::Text(text)) => {
            let is_apart = |c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c);
            let word = |piece: &str| {
                let (value, after) = piece.split_at(piece.trim_end_matches(is_apart).len());
                let slot = Slot { place: Place::Text, name: "", nouns: Vec::new(), value, is_number: false };
                visitor(&slot).unwrap_or_else(|| value.to_owned()) + after
            };
            *text = text.split_inclusive(is_apart).map(word).collect();
        }
        _ => {}
    }
}

fn field(place: Place, name: &str, around: &[String], value: &mut Value, visitor: &mut Visitor<'_>) {
    let text = match value {
        Value::Object(fields) => {
            let is_wrapper = ["variables", "input", "params"].contains(&name);
            let around = nouns_within(if is_wrapper { "" } else { name }, around);
            return fields.iter_mut().for_each(|(name, value)| field(place, name, &around, value, visitor));
        }
        Value::Array(items) => return items.iter_mut().for_each(|item| field(place, name, around, item, visitor)),
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::Bool(_) | Value::Null => return,
    };
    let slot = Slot { place, name, nouns: nouns_within(name, around), value: &text, is_number: value.is_number() };
    visitor(&slot).into_iter().for_each(|new| *value = new.into());
}
