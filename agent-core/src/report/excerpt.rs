//! The part of a response that a failure is about.

use serde_json::Value;

use super::trace;
use super::words::Words;
use crate::check::{Check, Expr, Segment, Subject};
use crate::outcome::StepOutcome;
use crate::text::shorten;

const LIMIT: usize = 400;

/// A body, or a part of one, on one line.
pub(super) struct Excerpt {
    /// Where the part is, when it is not the whole.
    pub path: Option<String>,
    pub text: String,
}

impl Excerpt {
    pub(super) fn label(&self, words: Words) -> String {
        self.path.as_ref().map_or_else(|| words.get("received"), |at| words.say("received_at", &[("path", at)]))
    }
}

/// The whole body when it is short; otherwise the object or array around what the first failed check looked at.
pub(super) fn of_response(step: &StepOutcome) -> Option<Excerpt> {
    let body = step.response.body.as_ref()?;
    let whole = flat(body);
    if whole.trim().is_empty() {
        return None;
    }
    let segments = step.failed_checks().filter(|_| whole.len() > LIMIT).find_map(|check| first_path(&check.check));
    let (mut part, mut path) = (body, String::new());
    for segment in segments.unwrap_or_default() {
        let (inner, written) = match &segment {
            Segment::Name(name) => (part.get(name), format!(".{name}")),
            Segment::Index(index) => (usize::try_from(*index).ok().and_then(|at| part.get(at)), format!("[{index}]")),
            Segment::Wildcard => break,
        };
        let Some(inner) = inner.filter(|inner| inner.is_object() || inner.is_array()) else { break };
        part = inner;
        path += &written;
    }
    let path = (!path.is_empty()).then(|| format!("${path}"));
    Some(Excerpt { path, text: shorten(&flat(part), LIMIT).into_owned() })
}

pub(super) fn of_request(step: &StepOutcome) -> Option<String> {
    let body = step.request.body.as_ref().filter(|body| body.as_object().is_none_or(|fields| !fields.is_empty()))?;
    Some(shorten(&flat(body), LIMIT).into_owned())
}

/// A body as people read it: text as it came, JSON indented, a stack trace with a frame a line.
pub(super) fn pretty(body: &Value) -> String {
    trace::frames_apart(&body.as_str().map_or_else(|| format!("{body:#}"), str::to_owned))
}

/// A request or a response, much as it went over the wire.
pub(super) fn message(first_line: &str, headers: &[(String, String)], body: Option<&Value>) -> String {
    let headers: String = headers.iter().map(|(name, value)| format!("\n{name}: {value}")).collect();
    format!("{first_line}{headers}\n\n{}", body.map(pretty).unwrap_or_default())
}

fn flat(body: &Value) -> String {
    body.as_str().map_or_else(|| body.to_string(), |text| text.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn first_path(check: &str) -> Option<Vec<Segment>> {
    Check::parse(check).ok()?.expressions().into_iter().find_map(|expression| match expression {
        Expr::Subject(Subject::Path(path)) => path.segments(),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::outcome::samples::failing;

    #[test]
    fn a_long_body_is_cut_to_the_object_that_holds_the_checked_field() {
        let mut step = failing();
        step.response.body = Some(json!({"padding": "x".repeat(LIMIT), "data": {"amount": -20}}));
        let excerpt = of_response(&step).unwrap();
        assert_eq!((excerpt.path.as_deref(), excerpt.text.as_str()), (Some("$.data"), r#"{"amount":-20}"#));
    }
}
