//! The notations that people use inside a cell.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Map, Value};

use crate::import::address;

/// `{{name}}` and `#name#`.
static VARIABLE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\$?\{\{\s*([\w.-]+)\s*\}\}|#([A-Za-z_]\w*)#").ok());
/// A string in any quotes, or something outside strings that JSON spells otherwise.
static NOT_JSON: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r#"(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|“[^“”]*”|[：，]|\$\{[^{}]*\}|\b(?:True|False|None)\b|,\s*[}\]]"#,
    )
    .ok()
});

/// With each variable as `${name}`.
pub(super) fn template(cell: &str) -> String {
    let ours =
        |found: &Captures<'_>| format!("${{{}}}", found.get(1).or(found.get(2)).map_or("", |name| name.as_str()));
    VARIABLE.as_ref().map_or_else(|| cell.to_owned(), |pattern| pattern.replace_all(cell, ours).into_owned())
}

/// An object or a list, in JSON, as Python prints it, or with the marks that a Chinese keyboard gives. A variable may
/// stand without quotes.
pub(super) fn data(text: &str) -> Option<Value> {
    let respell = |found: &Captures<'_>| match found.get(0).map_or("", |whole| whole.as_str()) {
        "True" => "true".to_owned(),
        "False" => "false".to_owned(),
        "None" => "null".to_owned(),
        "：" => ":".to_owned(),
        "，" => ",".to_owned(),
        text if text.starts_with('“') => Value::from(text.trim_matches(['“', '”'])).to_string(),
        variable if variable.starts_with('$') => Value::from(variable).to_string(),
        other => match other.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
            Some(inner) => format!("\"{}\"", inner.replace("\\'", "'").replace("\\\"", "\"").replace('"', "\\\"")),
            None => other.trim_start_matches(',').to_owned(),
        },
    };
    let text = Some(text.trim()).filter(|text| text.starts_with(['{', '[']))?;
    crate::json::parse(&NOT_JSON.as_ref()?.replace_all(text, respell)).ok()
}

/// An object, `a=1&b=2`, or a line of `name: value` or `name=value` for each field.
pub(super) fn fields(text: &str) -> Option<Map<String, Value>> {
    if text.starts_with(['{', '[']) {
        return data(text)?.as_object().cloned();
    }
    if let Some(fields) = address::form(text).filter(|_| !text.contains('\n')) {
        return Some(fields);
    }
    let mut fields = Map::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (name, value) =
            line.split_once([':', '=', '：']).filter(|(name, _)| crate::template::is_name(name.trim()))?;
        address::add(&mut fields, name.trim().to_owned(), value.trim().to_owned());
    }
    Some(fields)
}
