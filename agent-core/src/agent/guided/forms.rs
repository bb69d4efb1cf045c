//! What can be said of one field with a clause's own values.

use indexmap::IndexSet;
use serde_json::Value;

use crate::json;
use crate::project::Field;
use crate::template;

pub(super) const SIGNS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
const MOST_LISTED_VALUES: usize = 12;
const USUAL_STATUSES: [u16; 7] = [200, 400, 401, 403, 404, 409, 422];

/// One thing to say of a subject: as the model reads it, and as the tests that follow the subject in checks.
pub(super) struct Form {
    pub label: String,
    pub tests: Vec<String>,
}

impl Form {
    fn new(label: impl Into<String>, test: impl Into<String>) -> Self {
        Self { label: label.into(), tests: vec![test.into()] }
    }

    fn plain(test: &str) -> Self {
        Self::new(test, test)
    }

    fn compare(sign: &str, value: &Value) -> Self {
        Self::new(format!("{sign} {}", shown(value)), format!("{sign} {}", template::escape_value(value)))
    }
}

/// Single quotes spare the model the escapes of a string inside a JSON string.
fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| format!("'{}'", super::ask::one_line(text)))
}

/// With values that the clause states for the field.
pub(super) fn with_values(field: &Field, values: &[&Value]) -> Vec<Form> {
    let mut forms = Vec::new();
    for value in values {
        let signs = if value.is_number() { SIGNS.as_slice() } else { &["==", "!="] };
        forms.extend(signs.iter().map(|sign| Form::compare(sign, value)));
        if let Some(text) = value.as_str().filter(|_| field.values.is_empty()) {
            forms.extend(parts(text));
        }
    }
    if values.len() > 1 {
        forms.extend(one_of(values));
    }
    for pair in values.windows(2) {
        if let [Value::Number(a), Value::Number(b)] = pair {
            let (low, high) = if json::compare(a, b).is_some_and(|order| order.is_gt()) { (b, a) } else { (a, b) };
            let range = |label: String, from: String, to: String| Form { label, tests: vec![from, to] };
            forms.push(range(format!("between {low} and {high}"), format!(">= {low}"), format!("<= {high}")));
            forms.push(range(
                format!("within {low} of {high}"),
                format!(">= {high} - {low}"),
                format!("<= {high} + {low}"),
            ));
        }
    }
    forms
}

/// With no value that the reader saw: the spec's own values, sign and presence.
pub(super) fn without_values(field: &Field, clause: &str) -> Vec<Form> {
    let mut forms = Vec::new();
    let listed: Vec<&Value> = field.values.iter().take(MOST_LISTED_VALUES).collect();
    forms.extend(listed.iter().flat_map(|value| [Form::compare("==", value), Form::compare("!=", value)]));
    match field.kind.as_str() {
        // A task may expect a state that the spec lacks, and only its own words can spell that.
        _ if !listed.is_empty() => {
            let words = clause.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let states =
                words.filter(|word| word.len() > 3 && word.chars().all(|c| c.is_ascii_lowercase() || c == '_'));
            let states: IndexSet<&str> = states.filter(|word| listed.iter().all(|value| value != word)).collect();
            let states = states.into_iter().take(MOST_LISTED_VALUES).map(Value::from);
            forms.extend(states.flat_map(|state| [Form::compare("==", &state), Form::compare("!=", &state)]));
        }
        "number" => {
            forms.extend(SIGNS.iter().map(|sign| Form::compare(sign, &0.into())).chain([Form::plain("is integer")]))
        }
        "boolean" => forms.extend([true, false].map(|value| Form::compare("==", &value.into()))),
        "string" => forms.extend([Form::new("is empty", "== \"\""), Form::new("is not empty", "!= \"\"")]),
        _ => {}
    }
    forms.extend(["exists", "missing", "== null", "!= null"].map(Form::plain));
    forms
}

/// Of an HTTP status: the codes that the clause states, or else the usual ones.
pub(super) fn of_status(codes: &[&Value]) -> Vec<Form> {
    if codes.is_empty() {
        return USUAL_STATUSES.iter().map(|&code| Form::compare("==", &code.into())).collect();
    }
    let mut forms: Vec<Form> =
        codes.iter().flat_map(|code| ["==", "!="].map(|sign| Form::compare(sign, code))).collect();
    if codes.len() > 1 {
        forms.extend(one_of(codes));
    }
    forms
}

/// Of the length of a list.
pub(super) fn of_count(numbers: &[&Value]) -> Vec<Form> {
    let zero = Value::from(0);
    if numbers.is_empty() {
        return vec![Form::compare("==", &zero), Form::compare(">", &zero)];
    }
    numbers.iter().flat_map(|number| SIGNS.map(|sign| Form::compare(sign, number))).collect()
}

fn one_of(values: &[&Value]) -> [Form; 2] {
    let label = values.iter().map(|value| shown(value)).collect::<Vec<_>>().join(", ");
    let list: Value = values.iter().map(|value| template::escape_value(value)).collect();
    ["in", "not in"].map(|word| Form::new(format!("{word} [{label}]"), format!("{word} {list}")))
}

fn parts(text: &str) -> [Form; 4] {
    let (label, escaped) = (shown(&text.into()), regex::escape(text));
    let quoted = |text: &str| Value::from(template::escape(text));
    [
        Form::new(format!("starts with {label}"), format!("matches {}", quoted(&format!("^{escaped}")))),
        Form::new(format!("ends with {label}"), format!("matches {}", quoted(&format!("{escaped}$")))),
        Form::new(format!("contains {label}"), format!("contains {}", quoted(text))),
        Form::new(format!("lacks {label}"), format!("not contains {}", quoted(text))),
    ]
}

pub(super) fn is_well_known_status(code: &Value) -> bool {
    USUAL_STATUSES.iter().chain(&[201, 204, 429, 500, 502, 503]).any(|known| code == known)
}
