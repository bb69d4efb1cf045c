//! Checks and steps taken apart: the subjects, constants and data that the audit weighs.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::case::Step;
use crate::check::{Check, Expr, JsonPath, Segment, Subject};

/// From this length on, a text is there for its length, which no model can be trusted to count.
pub(super) const LONG_TEXT: usize = 16;

/// `value` with each long run of one character written as `${text:N}`, as the planner wrote it.
pub(super) fn with_lengths(value: Value) -> Value {
    match value {
        Value::String(text) if text.len() >= LONG_TEXT && text.bytes().all(|byte| byte == b'x') => {
            format!("${{text:{}}}", text.len()).into()
        }
        Value::Array(items) => items.into_iter().map(with_lengths).collect(),
        Value::Object(map) => Value::Object(map.into_iter().map(|(name, value)| (name, with_lengths(value))).collect()),
        other => other,
    }
}

pub(super) fn subjects(check: &Check) -> impl Iterator<Item = &Subject> {
    check.expressions().into_iter().filter_map(|expr| match expr {
        Expr::Subject(subject) => Some(subject),
        _ => None,
    })
}

pub(super) fn paths(check: &Check) -> impl Iterator<Item = &JsonPath> {
    subjects(check).filter_map(|subject| match subject {
        Subject::Path(path) => Some(path),
        _ => None,
    })
}

pub(super) fn is_on_status(check: &Check) -> bool {
    subjects(check).any(|subject| *subject == Subject::HttpStatus)
}

/// The scalars that a check spells out.
pub(super) fn constants(check: &Check) -> Vec<&Value> {
    let literals = check.expressions().into_iter().filter_map(|expr| match expr {
        Expr::Literal(value) => Some(value),
        _ => None,
    });
    literals.flat_map(nodes).filter(|value| !value.is_array() && !value.is_object()).collect()
}

/// `value` and everything inside it.
pub(super) fn nodes(value: &Value) -> Vec<&Value> {
    let children: Vec<&Value> = match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(map) => map.values().collect(),
        _ => Vec::new(),
    };
    std::iter::once(value).chain(children.into_iter().flat_map(nodes)).collect()
}

/// What a step sends, in the keys of the case format: no name, checks or captures.
pub(super) fn sent(step: &Step) -> Value {
    Step { name: None, checks: Vec::new(), captures: Vec::new(), ..step.clone() }.to_value()
}

/// The one filter that the audit can reason about: `$.list[?@.key == VALUE].rest`.
pub(super) struct Pick {
    pub list: Vec<Segment>,
    pub key: String,
    /// JSON, or `${variable}` as text.
    pub value: Value,
    pub rest: Vec<Segment>,
}

pub(super) fn pick(path: &JsonPath) -> Option<Pick> {
    let text = path.to_string();
    let (list, rest) = text.split_once("[?@.")?;
    let (key, rest) = rest.split_once(" == ")?;
    let (value, rest) = rest.split_once(']')?;
    let value = if value.starts_with("${") && value.ends_with('}') && !value.contains(' ') {
        value.into()
    } else {
        crate::json::parse(&value.replace('\'', "\"")).ok()?
    };
    let plain = |path: &str| JsonPath::parse(path).ok()?.segments();
    let key = Some(key.to_owned()).filter(|key| key.chars().all(|c| c.is_alphanumeric() || c == '_'))?;
    Some(Pick { list: plain(list)?, key, value, rest: plain(&format!("${rest}"))? })
}

/// The path's segments, with a [`Pick`] as a wildcard; `None` for any other filter, a slice or `..`.
pub(super) fn route(path: &JsonPath) -> Option<Vec<Segment>> {
    path.segments().or_else(|| pick(path).map(|pick| [pick.list, vec![Segment::Wildcard], pick.rest].concat()))
}

pub(super) fn names(path: &JsonPath) -> Vec<String> {
    let names = route(path).unwrap_or_default().into_iter().filter_map(|segment| match segment {
        Segment::Name(name) => Some(name),
        _ => None,
    });
    names.collect()
}

/// The decoded segments of a request target's path.
pub(super) fn segments(target: &str) -> Vec<String> {
    let path = target.split('?').next().unwrap_or_default();
    let decode = |segment| percent_encoding::percent_decode_str(segment).decode_utf8_lossy().into_owned();
    path.split('/').filter(|segment| !segment.is_empty()).map(decode).collect()
}

pub(super) fn scalar_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Whether `word` stands in `text` as a whole: `1001` is not in `A1001`, nor `A1` in `A1-2`.
pub(super) fn holds_word(text: &str, word: &str) -> bool {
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
