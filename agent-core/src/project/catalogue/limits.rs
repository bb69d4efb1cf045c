//! Limits as tools export them: `2.0` and `"2"` both mean 2. They are rewritten once, as a file is read.

use serde_json::Value;

use crate::json;

pub(super) const COUNTS: [&str; 8] =
    ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains"];
const NUMBERS: [&str; 5] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
/// Under these stands data, where `"maximum": "2"` is no limit.
const DATA: [&str; 6] = ["example", "examples", "x-example", "default", "enum", "const"];
/// The keys under these are names, so there `default` is no keyword.
const NAMED: [&str; 7] =
    ["properties", "patternProperties", "responses", "schemas", "definitions", "$defs", "parameters"];

pub(super) fn normalise(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(normalise),
        Value::Object(members) => {
            for (key, member) in members.iter_mut().filter(|(key, _)| !DATA.contains(&key.as_str())) {
                match member {
                    Value::Object(named) if NAMED.contains(&key.as_str()) => named.values_mut().for_each(normalise),
                    Value::Object(_) | Value::Array(_) => normalise(member),
                    _ => limit(key, member).into_iter().for_each(|meant| *member = meant),
                }
            }
        }
        _ => {}
    }
}

pub(super) fn is_limit(keyword: &str) -> bool {
    COUNTS.contains(&keyword) || NUMBERS.contains(&keyword) || keyword == "uniqueItems"
}

fn limit(keyword: &str, written: &Value) -> Option<Value> {
    if !is_limit(keyword) {
        return None;
    }
    let value = written.as_str().map_or_else(|| Some(written.clone()), |text| json::scalar(text.trim()))?;
    if !COUNTS.contains(&keyword) {
        return Some(value);
    }
    let count = json::decimal(value.as_number()?).filter(bigdecimal::BigDecimal::is_integer)?;
    Some(json::number(&count.with_scale(0)))
}
