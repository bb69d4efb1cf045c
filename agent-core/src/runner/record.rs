//! What goes on the record of a step: redacted first, and only then cut to size.

use serde_json::Value;

use super::exchange::Exchange;
use crate::outcome::{CheckOutcome, StepOutcome};
use crate::secret::Redactor;
use crate::template::as_text;
use crate::text::shorten;
use crate::tools::http::{self, Manner, curl};

const BODY_LIMIT: usize = 64 * 1024;
/// A report or a journal nests a body further, and must still be readable.
const DEPTH_LIMIT: usize = 64;
const VALUE_LIMIT: usize = 2000;
/// Redacted beyond a cut and then dropped, so that no secret can lie across it. None is longer than this.
const OVERLAP: usize = 32 * 1024;

/// Hides what a step records under secret names, and cuts its values to size.
pub(super) fn redact(outcome: &mut StepOutcome, redactor: &Redactor) {
    outcome.request.url = redactor.text(&outcome.request.url);
    outcome.request.body = outcome.request.body.take().map(|body| fit(&body, BODY_LIMIT, redactor).0);
    if let Some(error) = &mut outcome.error {
        error.message = redactor.text(&error.message);
    }
    for CheckOutcome { expected, actual, .. } in outcome.checks.iter_mut().chain(&mut outcome.tolerated) {
        for value in [expected, actual] {
            if redactor.is_secret_number(value) || !matches!(value, Value::Number(_) | Value::Bool(_) | Value::Null) {
                *value = fit(value, VALUE_LIMIT, redactor).0;
            }
        }
    }
}

/// Adds the headers, the bodies and the `curl` line, which the passing cases of a suite do without.
pub(super) fn add_detail(outcome: &mut StepOutcome, exchange: &Exchange, redactor: &Redactor) {
    let header = |name: &str, value: &str| (name.to_owned(), redactor.header(name, value));
    if let Some(sent) = &exchange.sent {
        let request = &mut outcome.request;
        let headers = sent.headers.iter();
        request.headers =
            headers.map(|(name, value)| header(name.as_str(), &String::from_utf8_lossy(value.as_bytes()))).collect();
        request.body = sent.payload.as_ref().map(|payload| fit(&payload.shown(redactor), BODY_LIMIT, redactor).0);
        let note = exchange.signature_note.as_ref().map(|note| format!("  # {note}")).unwrap_or_default();
        let tls = exchange.tls.as_deref();
        // `curl -X DELETE -L` would also delete what we only read.
        let followed_redirects =
            exchange.landed.as_ref().is_some_and(|last| sent.method == "POST" || last.method == sent.method);
        request.curl =
            Some(curl(sent, Manner { followed_redirects, was_open: exchange.is_open, tls }, redactor) + &note);
    }
    if let Ok(observation) = &exchange.result {
        let response = &mut outcome.response;
        response.headers = observation.headers.iter().map(|(name, value)| header(name, value)).collect();
        (response.body, response.truncated) = if exchange.shed {
            let (text, json) = http::read_body(&observation.bytes, &observation.headers);
            body(&text, json.as_ref().ok(), redactor)
        } else {
            body(&observation.text, observation.json.as_ref().ok(), redactor)
        };
    }
}

pub(super) fn drop_detail(outcome: &mut StepOutcome) {
    let StepOutcome { request, response, .. } = outcome;
    (request.headers, request.body, request.curl) = Default::default();
    (response.headers, response.body, response.truncated) = Default::default();
}

fn body(text: &str, json: Option<&Value>, redactor: &Redactor) -> (Option<Value>, bool) {
    let (body, truncated) = match json {
        Some(json) => fit(json, BODY_LIMIT, redactor),
        None if text.is_empty() => return (None, false),
        None if text.contains('\0') => return (None, true),
        None => fit_text(text, BODY_LIMIT, redactor),
    };
    (Some(body), truncated)
}

/// `value`, redacted, with about `limit` bytes at most; and whether that left anything out. JSON stays JSON.
fn fit(value: &Value, limit: usize, redactor: &Redactor) -> (Value, bool) {
    if let Value::String(text) = value {
        return fit_text(text, limit, redactor);
    }
    let mut pruning = Pruning { left: limit, cut: false, redactor };
    let pruned = pruning.prune(value, 0);
    (redactor.value(&pruned), pruning.cut)
}

fn fit_text(text: &str, limit: usize, redactor: &Redactor) -> (Value, bool) {
    let window = text.get(..text.floor_char_boundary(limit + 2 * OVERLAP)).unwrap_or_default();
    let mut hidden = redactor.string(window);
    if window.len() < text.len() {
        hidden.truncate(hidden.floor_char_boundary(hidden.len().saturating_sub(OVERLAP)));
    }
    let cut = window.len() < text.len() || hidden.len() > limit && hidden.chars().count() > limit;
    (if cut { shorten(&(hidden + "…"), limit).into_owned().into() } else { hidden.into() }, cut)
}

/// Keeps the beginning of a document.
struct Pruning<'a> {
    left: usize,
    cut: bool,
    redactor: &'a Redactor,
}

impl Pruning<'_> {
    fn prune(&mut self, value: &Value, depth: usize) -> Value {
        const PUNCTUATION: usize = 4;
        match value {
            Value::Array(_) | Value::Object(_) if depth == DEPTH_LIMIT => {
                self.cut = true;
                "…".into()
            }
            Value::Array(items) => {
                items.iter().map_while(|item| self.spend(1).then(|| self.prune(item, depth + 1))).collect()
            }
            Value::Object(fields) => (fields.iter())
                .map_while(|(name, field)| {
                    self.spend(name.len() + PUNCTUATION).then(|| (storable(name), self.prune(field, depth + 1)))
                })
                .collect(),
            Value::String(text) if self.spend(text.len()) => value.clone(),
            Value::Number(number) if self.spend(number.as_str().len()) => value.clone(),
            Value::String(_) | Value::Number(_) => {
                // Half of what is left, so that the fields after a long text are still there.
                self.left /= 2;
                let text = value.as_str().map_or_else(|| as_text(value.clone()).into(), std::borrow::Cow::Borrowed);
                fit_text(&text, self.left.max(PUNCTUATION), self.redactor).0
            }
            Value::Bool(_) | Value::Null => {
                self.left = self.left.saturating_sub(PUNCTUATION);
                value.clone()
            }
        }
    }

    fn spend(&mut self, bytes: usize) -> bool {
        let rest = self.left.checked_sub(bytes);
        self.left = rest.unwrap_or(self.left);
        self.cut |= rest.is_none();
        rest.is_some()
    }
}

/// serde_json gives these names a meaning of its own, and could not read back a record that has one.
fn storable(name: &str) -> String {
    name.replacen("$serde_json::private::", "$serde_json:private:", 1)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_secret_that_lies_across_the_cut_is_still_hidden() {
        let redactor = Redactor::default();
        redactor.learn("hunter2-hunter2");
        for lead in 85..100 {
            let text = format!("{}hunter2-hunter2{}", "x".repeat(lead), "y".repeat(200_000));
            for value in [json!(text), json!({"a": text})] {
                let (shown, cut) = fit(&value, if value.is_string() { 100 } else { 205 }, &redactor);
                assert!(cut && !shown.to_string().contains("hu"), "{shown}");
            }
        }
    }

    #[test]
    fn a_long_document_keeps_its_beginning_as_json() {
        let (shown, cut) = fit(&json!({"id": 7, "items": vec![12345; 1000]}), 40, &Redactor::default());
        assert_eq!((&shown["id"], &shown["items"][0], cut), (&json!(7), &json!(12345), true));
        assert!(shown.to_string().len() < 60, "{shown}");
    }
}
