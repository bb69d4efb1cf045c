//! The checks and captures of a row. What is in no notation that is known here is prose, and is left for a planner.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::cells::{data, template};
use super::columns::{Column, Row};
use crate::case::{Capture, Expectation};
use crate::check::{Check, Expr};
use crate::import::source::{Call, Source, Uncovered};
use crate::import::{SAY, status};
use crate::phrases::Lang;
use crate::shape::child_path;
use crate::template::as_text;

/// `code = 0`, `$.data.total >= 1`, `200 == status_code`.
static COMPARISON: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^([^\s=!<>]+)\s*(==|=|!=|>=|<=|>|<)\s*(\S.*)$").ok());
static FIELD: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^[A-Za-z_][A-Za-z0-9_]*(?:\.[A-Za-z_][A-Za-z0-9_]*|\[[0-9]+\])*$").ok());
static NUMBERING: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"^[0-9]{1,2}[.、)）]\s*([^0-9].*)$").ok());

/// The names that test tools give each comparison.
const COMPARATORS: [(&str, &str); 7] = [
    ("==", "eq equal equals =="),
    ("!=", "ne neq not_eq not_equal !="),
    (">", "gt greater_than >"),
    (">=", "ge gte greater_or_equals >="),
    ("<", "lt less_than <"),
    ("<=", "le lte less_or_equals <="),
    ("contains", "contains"),
];

pub(super) fn add(row: &Row<'_>, call: &mut Call, source: &mut Source, lang: Lang) {
    let excluded: Vec<String> = match data(row.get(Column::Exclude)) {
        Some(Value::Array(names)) => names.into_iter().map(as_text).collect(),
        _ => row.get(Column::Exclude).split([',', '，', ';', '\n']).map(|name| name.trim().to_owned()).collect(),
    };
    let mut found = Found { excluded, ..Found::default() };
    for (name, cell) in row.all(Column::Status) {
        let codes: Option<Vec<String>> =
            cell.split(['/', '|', '或']).map(|code| Some(status(code.trim())?.to_string())).collect();
        match (status(cell), codes) {
            (Some(code), _) => found.check(&format!("http_status == {code}"), cell),
            (_, Some(codes)) => found.check(&format!("http_status in [{}]", codes.join(", ")), cell),
            _ => found.prose.push(format!("{name}: {cell}")),
        }
    }
    row.all(Column::Expected).for_each(|(_, cell)| found.cell(&template(cell)));
    for (name, cell) in row.all(Column::Headed) {
        match data(&template(cell)) {
            Some(_) if !name.to_lowercase().contains("header") && !name.contains('头') => found.cell(&template(cell)),
            _ => found.prose.push(format!("{name}: {cell}")),
        }
    }
    // A cell that is merged down says the same in each row.
    found.checks.retain(|check| call.step.checks.iter().all(|had| *had.check != *check));
    source.assertions += found.checks.len() + usize::from(!found.prose.is_empty());
    source.translated += found.checks.len();
    call.step.checks.extend(found.checks.into_iter().map(Expectation::new));
    if !found.prose.is_empty() {
        let (text, reason) = (found.prose.join("\n"), SAY.say(lang, "prose_left", &[]));
        call.uncovered.push(Uncovered { name: None, task: Some(text.clone()), text, reason });
    }
    let mut leave = |name: &str, text: &str, reason| {
        call.uncovered.push(Uncovered { name: Some(name.to_owned()), text: text.to_owned(), reason, task: None });
    };
    for (name, cell) in row.all(Column::Sql) {
        source.assertions += 1;
        leave(name, cell, SAY.say(lang, "sql_left", &[]));
    }
    let mut all = Vec::new();
    for (name, cell) in row.all(Column::Extract) {
        match captures(cell) {
            Some(captures) => all.extend(captures),
            None => leave(name, cell, SAY.say(lang, "extraction_left", &[])),
        }
    }
    all.retain(|capture| call.step.captures.iter().all(|had| had.name != capture.name));
    call.step.captures.extend(all);
}

/// Whether the cell would give a check, if it stood under `Expected`.
pub(super) fn reads_as_check(cell: &str) -> bool {
    let mut found = Found::default();
    found.cell(&template(cell));
    !found.checks.is_empty()
}

#[derive(Default)]
struct Found {
    /// The fields of an expected body that are not compared.
    excluded: Vec<String>,
    checks: Vec<Check>,
    prose: Vec<String>,
}

impl Found {
    fn check(&mut self, text: &str, written: &str) {
        match Check::parse(text) {
            Ok(check) => self.checks.push(check),
            Err(_) => self.prose.push(written.to_owned()),
        }
    }

    fn cell(&mut self, text: &str) {
        let before = self.checks.len() + self.prose.len();
        match (data(text), status(text)) {
            (Some(value), _) => self.data(&value),
            (_, Some(code)) => {
                self.check(&format!("http_status == {code}"), text);
                // It may as well be the code in an envelope, whose failures all come in a 200.
                if code == 200 {
                    self.check("outcome == \"ok\"", text);
                }
            }
            _ if text.starts_with(['{', '[']) => {}
            _ => text.lines().map(str::trim).filter(|line| !line.is_empty()).for_each(|line| self.line(line)),
        }
        if self.checks.len() + self.prose.len() == before {
            self.prose.push(text.to_owned());
        }
    }

    fn line(&mut self, line: &str) {
        let bare =
            NUMBERING.as_ref().and_then(|pattern| pattern.captures(line)?.get(1)).map_or(line, |rest| rest.as_str());
        let each =
            || bare.split([';', '；', ',', '，']).filter(|part| !part.trim().is_empty()).map(statement).collect();
        match statement(bare).map(|check| vec![check]).or_else(each) {
            Some(checks) => self.checks.extend(checks),
            None => self.prose.push(bare.to_owned()),
        }
    }

    /// A list of assertions, assertions by name, or the body itself.
    fn data(&mut self, value: &Value) {
        let is_assertion = |value: &Value| value.as_object().is_some_and(is_assertion);
        match value {
            Value::Object(fields) if is_assertion(value) => {
                self.check(&assertion(fields).unwrap_or_default(), &value.to_string());
            }
            Value::Object(fields) if fields.values().any(is_assertion) => {
                for (name, field) in fields {
                    if is_assertion(field) { self.data(field) } else { self.prose.push(format!("{name}: {field}")) }
                }
            }
            Value::Object(fields) => {
                let kept: Vec<_> = fields.iter().filter(|(name, _)| !self.excluded.contains(*name)).collect();
                for (name, field) in kept {
                    let is_subject =
                        name.starts_with('$') || (is_status(name) && status(&as_text(field.clone())).is_some());
                    let path = subject(name).filter(|_| is_subject).unwrap_or_else(|| child_path("$", name));
                    self.body(&path, field);
                }
            }
            Value::Array(items) if items.iter().any(is_assertion) => items.iter().for_each(|item| self.data(item)),
            Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_string) => {
                items.iter().filter_map(Value::as_str).for_each(|line| self.line(line));
            }
            Value::String(line) => self.line(line),
            _ => self.body("$", value),
        }
    }

    /// A check for each value that the cell gives. The response may have more fields.
    fn body(&mut self, path: &str, value: &Value) {
        match value {
            Value::Object(fields) if !fields.is_empty() => {
                let kept: Vec<_> = fields.iter().filter(|(name, _)| !self.excluded.contains(*name)).collect();
                kept.into_iter().for_each(|(name, field)| self.body(&child_path(path, name), field));
            }
            Value::Array(items) if items.iter().any(Value::is_object) => {
                self.check(&format!("count({path}) == {}", items.len()), path);
                items.iter().enumerate().for_each(|(index, item)| self.body(&format!("{path}[{index}]"), item));
            }
            _ => self.check(&format!("{path} == {}", literal(path, value)), &format!("{path}: {value}")),
        }
    }
}

fn is_status(name: &str) -> bool {
    let name = name.rsplit_once(".get(").map_or(name, |(_, key)| key.trim_matches(['\'', '"', ')']));
    let name = name.trim_start_matches("$.");
    let name = ["r.", "res.", "resp.", "response."].iter().find_map(|own| name.strip_prefix(own)).unwrap_or(name);
    ["status_code", "http_status", "http_code", "HTTP状态码", "http状态码"].contains(&name)
}

/// What a name such as `data.id`, `body.code`, `r.json()["code"]` or `status_code` reads.
fn subject(name: &str) -> Option<String> {
    if is_status(name) {
        return Some("http_status".to_owned());
    } else if name.starts_with('$') {
        return Some(name.to_owned());
    } else if let Some(header) = name.strip_prefix("headers.") {
        return Some(format!("header.{header}"));
    } else if let Some((_, keys)) = name.split_once(".json()").filter(|(_, keys)| keys.starts_with('[')) {
        return Some(format!("${keys}"));
    }
    let field = ["body.", "content.", "json."].iter().find_map(|own| name.strip_prefix(own)).unwrap_or(name);
    FIELD.as_ref()?.is_match(field).then(|| format!("$.{field}"))
}

fn literal(subject: &str, value: &Value) -> String {
    match value.as_str() {
        Some(text) if crate::template::is_one_placeholder(text) || subject == "http_status" => text.to_owned(),
        _ => value.to_string(),
    }
}

/// One of our own checks, or a comparison of a field with a value.
fn statement(text: &str) -> Option<Check> {
    let text = text.trim();
    let text = text.strip_prefix("assert ").unwrap_or(text);
    let compared = || {
        let (_, [left, sign, right]) = COMPARISON.as_ref()?.captures(text)?.extract();
        let sign = if sign == "=" { "==" } else { sign };
        let (left, right) =
            if sign == "==" && crate::json::scalar(left).is_some() { (right, left) } else { (left, right) };
        // A bare `status` with a number that HTTP has could mean either.
        let subject = subject(left).filter(|_| left != "status" || status(right).is_none())?;
        let is_word = right.chars().all(|c| c.is_ascii_lowercase() || c == '_')
            || right.chars().all(|c| c.is_ascii_uppercase() || c == '_');
        let is_about_presence =
            ["null", "empty", "none", "any", "exist"].iter().any(|word| right.to_lowercase().contains(word));
        let value = match crate::json::scalar(right) {
            Some(_) => right.to_owned(),
            None if is_word && !is_about_presence && subject != "http_status" => Value::from(right).to_string(),
            None => Some(right).filter(|right| right.starts_with(['"', '\'', '$']))?.to_owned(),
        };
        Check::parse(&format!("{subject} {sign} {value}")).ok()
    };
    compared().or_else(|| Check::parse(text).ok())
}

fn comparator(name: &str) -> Option<&'static str> {
    COMPARATORS.iter().find(|(_, names)| names.split(' ').any(|own| own == name)).map(|(sign, _)| *sign)
}

/// `{"jsonpath": "$.a", "type": "eq", "value": 1}`, `{"check": "a", "comparator": "eq", "expect": 1}` or `{"eq": ["a", 1]}`.
fn is_assertion(fields: &Map<String, Value>) -> bool {
    let is_pair = |(name, value): (&String, &Value)| {
        let Some([Value::String(read), _]) = value.as_array().map(Vec::as_slice) else { return false };
        let mut known = COMPARATORS.iter().flat_map(|(_, names)| names.split(' '));
        known.any(|own| name.ends_with(own) && (name == own || name.contains('_')))
            || ["$.", "body.", "content.", "headers.", "status_code"].iter().any(|start| read.starts_with(start))
    };
    fields.contains_key("jsonpath")
        || (fields.contains_key("check") && fields.contains_key("expect"))
        || (fields.len() == 1 && fields.iter().all(is_pair))
}

fn assertion(fields: &Map<String, Value>) -> Option<String> {
    let of = |names: [&str; 3]| names.into_iter().find_map(|name| fields.get(name));
    let (name, sign, value) = match of(["jsonpath", "check", "check"]) {
        Some(name) => {
            let sign = of(["type", "comparator", "assert"]).map_or(Some("eq"), Value::as_str)?;
            (name, sign, of(["value", "expect", "expected"])?)
        }
        None => fields.iter().next().and_then(|(sign, pair)| Some((pair.get(0)?, sign.as_str(), pair.get(1)?)))?,
    };
    let subject = subject(name.as_str()?)?;
    Some(format!("{subject} {} {}", comparator(sign)?, literal(&subject, value)))
}

/// `{"token": "$.data.token"}`, or `token=$.data.token` on each line. A path alone names its variable.
fn captures(cell: &str) -> Option<Vec<Capture>> {
    let pairs: Vec<(String, String)> = match data(cell) {
        Some(value) => value.as_object()?.iter().map(|(name, from)| (name.clone(), as_text(from.clone()))).collect(),
        None => (cell.split(['\n', ';', '；']).map(str::trim).filter(|line| !line.is_empty()))
            .map(|line| match line.split_once(['=', ':', '：']).filter(|_| !line.starts_with("$.")) {
                Some((name, from)) => (name.trim().to_owned(), from.trim().to_owned()),
                None => (line.rsplit('.').next().unwrap_or(line).to_owned(), line.to_owned()),
            })
            .collect(),
    };
    let capture = |(name, from): (String, String)| {
        let from = Expr::parse_capture(&subject(&from)?).ok().filter(|_| crate::template::is_name(&name))?;
        Some(Capture::new(name, from))
    };
    pairs.into_iter().map(capture).collect()
}
