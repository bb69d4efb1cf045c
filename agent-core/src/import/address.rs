//! The parts of a URL, as a call holds them.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use url::Url;

use super::source::{Credentials, Host};
use crate::case::{As, Request};
use crate::template::escape;

pub(super) fn host_of(url: &Url) -> Host {
    Host { name: None, url: Some(url.origin().ascii_serialization()) }
}

/// From `user:password@`.
pub(super) fn credentials_in(url: &Url) -> Credentials {
    let plain = |text: &str| escape(&percent_decode_str(text).decode_utf8_lossy());
    match url.username() {
        "" => Credentials::Unstated,
        user => {
            Credentials::Given(As::Basic { user: plain(user), password: plain(url.password().unwrap_or_default()) })
        }
    }
}

/// The first segment that says what a path is about: `orders` in `/api/v1/orders/7`.
pub(super) fn resource(path: &str) -> Option<String> {
    let is_telling = |segment: &&str| {
        segment.len() > 1
            && segment.chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c))
            && !["api", "rest"].contains(segment)
    };
    path.split('/').find(is_telling).map(str::to_owned)
}

/// A pair that a case would not encode the same way again stays in the target.
pub(super) fn add_query(request: &mut Request, query: &str) {
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        match decoded(pair) {
            Some((key, value)) => add(&mut request.query, key, value),
            None => request.target.extend([if request.target.contains('?') { "&" } else { "?" }, pair]),
        }
    }
}

/// The fields of `a=1&b=2`; `None` for any other text.
pub(super) fn form(text: &str) -> Option<Map<String, Value>> {
    let mut fields = Map::new();
    for pair in text.split('&') {
        let (key, value) = decoded(pair).filter(|(key, _)| !key.is_empty() && !key.contains(['{', '<', '"', ' ']))?;
        add(&mut fields, key, value);
    }
    Some(fields)
}

/// `text` is a template, and what was encoded in it stays text.
fn decoded(pair: &str) -> Option<(String, String)> {
    let decode = |text: &str| {
        let plain = |piece: &str| Some(escape(&percent_decode_str(&piece.replace('+', " ")).decode_utf8().ok()?));
        Some(text.split("${").map(plain).collect::<Option<Vec<_>>>()?.join("${"))
    };
    let (key, value) = pair.split_once('=')?;
    decode(key).zip(decode(value))
}

/// A key that is there already becomes a list.
pub(super) fn add(fields: &mut Map<String, Value>, key: String, text: String) {
    // `limit: 20` reads better than `limit: "20"`, and is sent the same way.
    let value = text.parse::<i32>().ok().filter(|number| number.to_string() == text).map_or(text.into(), Value::from);
    match fields.entry(key).or_insert(Value::Null) {
        Value::Array(values) => values.push(value),
        free @ Value::Null => *free = value,
        first => *first = Value::Array(vec![first.take(), value]),
    }
}
