//! A case's record as a model is shown it: redacted when it was recorded, and cut to size here.

use serde_json::{Map, Value, json};

use super::finding::body_text;
use crate::outcome::{CaseOutcome, CheckOutcome, StepOutcome};
use crate::text::{printable, shorten};

const MAX_STEPS: usize = 8;
const MAX_CHECKS: usize = 8;
const TEXT_LIMIT: usize = 300;

/// The steps up to `focus`, whose response alone is shown at length.
pub(super) fn describe(case: &CaseOutcome, focus: usize, body_limit: usize) -> Value {
    let shown = case.steps.iter().enumerate().take(focus + 1).skip((focus + 1).saturating_sub(MAX_STEPS));
    let steps =
        shown.map(|(index, step)| describe_step(index, step, if index == focus { body_limit } else { TEXT_LIMIT }));
    json!({
        "task": fit(case.task.as_ref().unwrap_or(&case.name), 1500),
        "verdict": case.verdict,
        "reason": fit(&case.reason, 2 * TEXT_LIMIT),
        "steps": steps.collect::<Vec<_>>(),
    })
}

pub(super) fn describe_step(index: usize, step: &StepOutcome, body_limit: usize) -> Value {
    let request = &step.request;
    let call = if request.url.is_empty() { step.tool.clone() } else { format!("{} {}", request.method, request.url) };
    let failed: Vec<Value> = step.failed_checks().take(MAX_CHECKS).map(describe_check).collect();
    let fields = [
        ("step", json!(index + 1)),
        ("call", json!(fit(&call, TEXT_LIMIT))),
        ("sent", json!(request.body.as_ref().map(|body| fit_body(body, TEXT_LIMIT)))),
        ("skipped", json!(step.skipped.then_some(true))),
        ("attempts", json!(Some(step.attempts.len()).filter(|count| *count > 1))),
        ("http_status", json!(step.http_status)),
        ("error", json!(step.error.as_ref().map(|error| fit(&error.message, 2 * TEXT_LIMIT)))),
        ("failed_checks", json!(Some(failed).filter(|failed| !failed.is_empty()))),
        ("response", json!(step.response.body.as_ref().map(|body| fit_body(body, body_limit)))),
    ];
    let present = fields.into_iter().filter(|(_, value)| !value.is_null());
    Value::Object(present.map(|(name, value)| (name.to_owned(), value)).collect::<Map<_, _>>())
}

fn describe_check(check: &CheckOutcome) -> Value {
    let actual = if check.absent { "(absent)".into() } else { fit_body(&check.actual, TEXT_LIMIT) };
    json!({ "check": fit(&check.check, TEXT_LIMIT), "actual": actual })
}

/// JSON that fits stays JSON, so that the model need not read it through a second layer of quotes.
fn fit_body(body: &Value, limit: usize) -> Value {
    let body = without_escapes(body);
    let text = body_text(&body);
    if text.len() <= limit { body } else { fit(&text, limit).into() }
}

fn fit(text: &str, limit: usize) -> String {
    shorten(&printable(text), limit).into_owned()
}

/// Inside JSON an escape code is spelt `\u001b`, which `printable` would let through.
pub(super) fn without_escapes(value: &Value) -> Value {
    match value {
        Value::String(text) => printable(text).into(),
        Value::Array(items) => items.iter().map(without_escapes).collect(),
        Value::Object(fields) => fields.iter().map(|(name, field)| (printable(name), without_escapes(field))).collect(),
        _ => value.clone(),
    }
}
