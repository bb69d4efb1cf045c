//! The checks that a recorded response suggests: status, outcome and shape. Ids and times differ on every run.

use std::collections::VecDeque;

use serde_json::{Map, Value};

use super::Answer;
use super::noise::WORDS;
use crate::case::Expectation;
use crate::check::{Check, Suspicion, Wrapping};
use crate::json::type_name;
use crate::outcome::Basis;
use crate::shape::child_path;
use crate::words::{is_id_name, split_words};

const MOST_FIELDS: usize = 12;
const DEEPEST: usize = 3;
const MOST_IN_OUTLINE: usize = 200;

pub(super) fn suggested(answer: &Answer) -> Vec<Expectation> {
    let mut checks = vec![match answer.status {
        // The browser's cache had it, and a case has no cache.
        304 => "http_status == 200".to_owned(),
        500.. => "http_status < 500".to_owned(),
        status => format!("http_status == {status}"),
    }];
    let is_success = (200..300).contains(&answer.status);
    match &answer.json {
        _ if answer.status >= 500 => {}
        Some(body) => {
            let is_refusal = Suspicion::of(body).is_some();
            checks.extend((is_success && !is_refusal).then(|| "outcome == \"ok\"".to_owned()));
            let code = Wrapping::of_body(body).and_then(|wrapping| body.as_object()?.get_key_value(&wrapping.code));
            // A long code beside no failure is the record's own, such as that of a coupon.
            let code = code.filter(|(_, code)| !code.is_null() && (is_refusal || code.to_string().len() <= 7));
            checks.extend(
                code.map(|(name, code)| {
                    format!("{} == {}", child_path("$", name), crate::template::escape_value(code))
                }),
            );
            checks.extend(shape(body, code.map(|(name, _)| name.as_str())));
        }
        None if is_success && answer.status != 204 && answer.media_type.contains('/') => {
            checks.push(format!("header.Content-Type contains {}", Value::from(answer.media_type.as_str())));
        }
        None => {}
    }
    let checks = checks.iter().filter_map(|text| Check::parse(text).ok());
    checks.map(|check| Expectation { basis: Basis::Recording, ..Expectation::new(check) }).collect()
}

/// The types of the outer fields. What a list holds depends on the data of the day.
fn shape(body: &Value, checked: Option<&str>) -> Vec<String> {
    let (mut checks, mut waiting) = (Vec::new(), VecDeque::from([("$".to_owned(), body, 0)]));
    while let Some((path, value, depth)) = waiting.pop_front().filter(|_| checks.len() < MOST_FIELDS) {
        let fields = value.as_object().into_iter().flatten().filter(|_| depth < DEEPEST);
        let fields =
            fields.filter(|(name, field)| is_steady(name, field) && (depth > 0 || checked != Some(name.as_str())));
        let before = waiting.len();
        waiting.extend(fields.map(|(name, field)| (child_path(&path, name), field, depth + 1)));
        if waiting.len() == before {
            checks.push(format!("{path} is {}", type_name(value)));
        }
    }
    checks
}

fn is_steady(name: &str, value: &Value) -> bool {
    let is_time = split_words(name).last().is_some_and(|word| WORDS.times.contains(word))
        || value.as_str().and_then(|text| text.get(..10)).is_some_and(|day| day.parse::<jiff::civil::Date>().is_ok());
    !value.is_null() && !is_time && !is_id_name(name) && is_field_name(name)
}

/// The keys of a map by id or by date are data.
fn is_field_name(name: &str) -> bool {
    name.chars().filter(char::is_ascii_digit).count() < 3
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && !name.contains(['$', '@'])
}

/// The body of a success with its values blanked, since a recording holds real people's data.
pub(super) fn outline(answer: &Answer) -> Option<Value> {
    let body = answer.json.as_ref().filter(|body| answer.status < 300 && Suspicion::of(body).is_none())?;
    Some(blank(body, &mut { MOST_IN_OUTLINE }))
}

fn blank(value: &Value, room: &mut usize) -> Value {
    *room = room.saturating_sub(1);
    match value {
        Value::Object(fields) => {
            let mut kept = Map::new();
            for (name, field) in fields.iter().filter(|(name, field)| is_field_name(name) && !field.is_null()) {
                kept.extend((*room > 0).then(|| (name.clone(), blank(field, room))));
            }
            kept.into()
        }
        Value::Array(items) => items.iter().take(1).map(|item| blank(item, room)).collect(),
        Value::Number(_) => 0.into(),
        Value::Bool(_) => false.into(),
        Value::String(_) | Value::Null => "".into(),
    }
}
