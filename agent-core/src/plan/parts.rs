//! Checks and steps taken apart: the subjects and data that guards and readings weigh.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::case::{Action, Method, Repetition, Step};
use crate::check::{Check, Expr};
use crate::project::{Access, Operation, Project};
use crate::words::sounds_like_a_write;

/// From this length on, a text is there for its length, which no model can be trusted to count.
const LONG_TEXT: usize = 16;

/// `value` with each long run of one character written as `${text:N}`, as the planner wrote it.
pub(crate) fn with_lengths(value: Value) -> Value {
    match value {
        Value::String(text) if text.len() >= LONG_TEXT && text.bytes().all(|byte| byte == b'x') => {
            format!("${{text:{}}}", text.len()).into()
        }
        Value::Array(items) => items.into_iter().map(with_lengths).collect(),
        Value::Object(map) => Value::Object(map.into_iter().map(|(name, value)| (name, with_lengths(value))).collect()),
        other => other,
    }
}

/// Whether a check of the step says that the call is turned down.
pub(crate) fn expects_refusal(step: &Step) -> bool {
    let is_success = |expr: &Expr| match expr {
        Expr::StatusClass(class) => *class == 2,
        Expr::Literal(value) => nodes(value).iter().any(|code| *code == "ok" || code.to_string().starts_with('2')),
        _ => false,
    };
    let mut checks = step.checks.iter().map(|expectation| &expectation.check);
    checks.any(|check| {
        check.rules_out_success() || (names_result(check) && !check.expressions().into_iter().any(is_success))
    })
}

/// Whether the check says how the call is to end, as opposed to what its answer holds.
pub(crate) fn names_result(check: &Check) -> bool {
    check.names_status() || check.names_outcome() || check.rules_out_success()
}

pub(crate) fn operation<'a>(project: &'a Project, step: &Step) -> Option<&'a Operation> {
    let request = step.request()?;
    Some(project.catalogue.find_request(request)?.0)
}

/// Whether the step may change something. A named command may do anything.
pub(crate) fn writes(project: &Project, step: &Step) -> bool {
    match &step.action {
        Action::Request(request) if [Method::GET, Method::HEAD, Method::OPTIONS].contains(&request.method) => {
            let by_path = || sounds_like_a_write(&segments(&request.target).join("/"));
            operation(project, step).map_or_else(by_path, Operation::sounds_like_a_write)
        }
        Action::Request(request) => project.access_of(request) != Access::Read,
        Action::Tool(tool) => tool.kind.traits().may_write,
        Action::Flow(_) => super::flows::steps_of(project, step)
            .iter()
            .any(|inner| inner.cleanup.is_some() || (inner.flow().is_none() && writes(project, inner))),
    }
}

/// Whether the steps count on data that is not their own staying as it is: a product's stock from before their write,
/// or a list from one page to the next. Another case that ran meanwhile could change it.
pub(crate) fn watches_shared_data(project: &Project, steps: &[Step]) -> bool {
    let (writing, reading): (Vec<&Step>, Vec<&Step>) = steps.iter().partition(|step| writes(project, step));
    let own: Vec<&String> = writing.iter().flat_map(|step| &step.captures).map(|capture| &capture.name).collect();
    let is_shared = |step: &&&Step| !step.inputs().iter().any(|name| name == "unique" || own.contains(&name));
    let compared: Vec<String> =
        steps.iter().flat_map(|step| &step.checks).flat_map(|it| it.check.variables()).collect();
    reading.iter().filter(is_shared).any(|step| {
        matches!(step.repetition, Some(Repetition::Paginate(_)))
            || (!writing.is_empty() && step.captures.iter().any(|capture| compared.contains(&capture.name)))
    })
}

/// `value` and everything inside it.
pub(crate) fn nodes(value: &Value) -> Vec<&Value> {
    let children: Vec<&Value> = match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(map) => map.values().collect(),
        _ => Vec::new(),
    };
    std::iter::once(value).chain(children.into_iter().flat_map(nodes)).collect()
}

/// What a step sends, in the keys of the case format: no name, checks or captures.
pub(crate) fn sent(step: &Step) -> Value {
    Step { name: None, checks: Vec::new(), captures: Vec::new(), ..step.clone() }.to_value()
}

/// The same without the clean-up.
pub(crate) fn request(step: &Step) -> Value {
    sent(&Step { cleanup: None, ..step.clone() })
}

/// The decoded segments of a request target's path.
pub(crate) fn segments(target: &str) -> Vec<String> {
    let path = target.split('?').next().unwrap_or_default();
    path.split('/').filter(|segment| !segment.is_empty()).map(decode).collect()
}

pub(crate) fn decode(segment: &str) -> String {
    percent_encoding::percent_decode_str(segment).decode_utf8_lossy().into_owned()
}

/// Whether `word` stands in `text` as a whole: `1001` is not in `A1001`, nor `A1` in `A1-2`.
pub(crate) fn holds_word(text: &str, word: &str) -> bool {
    let (text, word): (String, String) = (text.nfkc().collect(), word.nfkc().collect());
    let inside = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let continues = |mut rest: &mut dyn Iterator<Item = char>| match (&mut rest).next() {
        Some('-') => rest.next().is_some_and(inside),
        next => next.is_some_and(inside),
    };
    !word.is_empty()
        && text.match_indices(&word).any(|(at, _)| {
            let (before, after) = (text.get(..at).unwrap_or_default(), text.get(at + word.len()..).unwrap_or_default());
            let runs_back = word.starts_with(inside) && continues(&mut before.chars().rev());
            let runs_on = word.ends_with(inside) && continues(&mut after.chars());
            !runs_back && !runs_on
        })
}

#[cfg(test)]
mod tests {
    use super::holds_word;

    #[test]
    fn a_part_of_an_id_is_not_the_id() {
        assert!(holds_word("订单Ａ1001的金额", "A1001"));
        assert!(!holds_word("item A1001", "A100"));
        assert!(!holds_word("item A1001", "1001"));
        assert!(!holds_word("item A1-2", "A1"));
    }
}
