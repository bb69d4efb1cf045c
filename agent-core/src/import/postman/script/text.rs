//! JavaScript's tests on text.

use serde_json::Value;

use super::Cond;
use super::compare::{equal, filter, in_filter};
use super::cond::Atom;
use crate::import::postman::value::{Form, Term, Ty, Val};

/// A pattern that finds one of these may be meant for a number, which JavaScript first turns into text.
const NUMBERS: [&str; 9] = ["1", "12", "200", "2024", "123456", "1.5", "19.99", "1700000000", "13800138000"];

/// A part of a string, or an element of an array.
pub(super) fn includes(whole: &Val, part: &Val) -> Cond {
    match (whole, part) {
        (Val::List(list), _) => list.has(part),
        // Only a word is spelt the same in the body and in what `JSON.stringify` makes of it.
        (Val::Json(json), _) if json.term().is_some_and(|term| term.text == "$") => match part.as_str() {
            Some(word) if word.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) => {
                includes(&Term::of_response("body", Ty::Text, Form::Computed).into(), part)
            }
            _ => Cond::Unknown,
        },
        (Val::Host(name), _) if name == "response.status" => status_named(part),
        (Val::Term(list), Val::Term(term)) if list.ty == Ty::List => {
            term.test(&format!("in {}", list.text), &format!("not in {}", list.text)).into()
        }
        // `[null, ""]` is said of numbers too, which `not in` would refuse to compare.
        (Val::Array(_), Val::Term(term))
            if whole.operand().is_some_and(|list| list != "[]" && !list.contains("\"\"")) =>
        {
            let filters = whole
                .items()
                .unwrap_or_default()
                .iter()
                .map(|item| filter(part, "==", item))
                .collect::<Option<Vec<_>>>();
            let filter = filters.map(|filters| format!("({})", filters.join(" || ")));
            whole.operand().map_or(Cond::Unknown, |list| {
                Atom { filter, ..term.test(&format!("in {list}"), &format!("not in {list}")) }.into()
            })
        }
        (Val::Array(_), _) => {
            whole.items().map_or(Cond::Unknown, |items| Cond::any(items.iter().map(|item| equal(item, part))))
        }
        _ if whole.as_str().is_some() && part.as_str().is_some() => {
            Cond::Always(whole.as_str().zip(part.as_str()).is_some_and(|(whole, part)| whole.contains(part)))
        }
        (Val::Term(_) | Val::Const(Value::String(_)), _) => {
            // In quotes, a variable is text beside text and keeps its type beside an array.
            let quoted = part.term().filter(|term| term.name().is_some()).map(|term| format!("\"{}\"", term.text));
            let part =
                if whole.ty() == Ty::Text && quoted.is_none() { Val::joined([part.clone()]) } else { part.clone() };
            let filter = in_filter(whole).zip(part.as_str().filter(|_| part.is_constant())).and_then(|(path, text)| {
                let [pattern, element] = [regex::escape(text), text.to_owned()].map(|own| Val::text(own).operand());
                Some(format!("(search({path}, {}) || {path}[?@ == {}])", pattern?, element?))
            });
            match whole.operand().zip(quoted.or(part.operand())) {
                Some((whole, part)) => {
                    let (holds, fails) =
                        (vec![format!("{whole} contains {part}")], vec![format!("{whole} not contains {part}")]);
                    Atom { holds, fails, filter, ..Atom::default() }.into()
                }
                None => Cond::Unknown,
            }
        }
        _ => Cond::Unknown,
    }
}

pub(super) fn matches(value: &Val, pattern: &Val) -> Cond {
    let Val::Const(Value::String(fixed)) = pattern else { return found_in(value, pattern.operand(), None) };
    let Ok(regex) = crate::check::regex(fixed) else { return Cond::Unknown };
    if let Some(text) = Val::joined([value.clone()]).as_str() {
        return Cond::Always(regex.is_match(text));
    }
    let is_for_numbers = value.ty() == Ty::Number || NUMBERS.iter().any(|number| regex.is_match(number));
    let text = if is_for_numbers { Val::joined([value.clone()]) } else { value.clone() };
    found_in(&text, pattern.operand(), in_filter(value))
}

/// `startsWith` or `endsWith`.
pub(super) fn bounded_by(value: &Val, part: &Val, at_start: bool) -> Cond {
    let part = Val::joined([part.clone()]);
    if let Val::Const(Value::String(text)) = &part {
        let text = regex::escape(text);
        let pattern = Val::text(if at_start { format!("^{text}") } else { format!("{text}$") });
        return found_in(value, pattern.operand(), in_filter(value));
    }
    let end = Val::computed(&[value, &part], Ty::Text, |sides| match sides {
        [whole, part] if at_start => format!("substring({whole}, 0, length({part}))"),
        [whole, part] => format!("substring({whole}, 0 - length({part}))"),
        _ => String::new(),
    });
    equal(&end, &part)
}

fn found_in(value: &Val, pattern: Option<String>, in_filter: Option<String>) -> Cond {
    let (Some(term), Some(pattern)) = (value.term(), pattern) else { return Cond::Unknown };
    let filter = in_filter.map(|path| format!("search({path}, {pattern})"));
    Atom { filter, ..term.test(&format!("matches {pattern}"), &format!("not matches {pattern}")) }.into()
}

/// The status whose usual reason phrase is `reason`.
pub(super) fn status_named(reason: &Val) -> Cond {
    let phrase = |code: &u16| hyper::StatusCode::from_u16(*code).ok().and_then(|status| status.canonical_reason());
    match (100..600).find(|code| phrase(code).is_some() && phrase(code) == reason.as_str()) {
        Some(code) => Cond::of(format!("http_status == {code}"), [format!("http_status != {code}")]),
        None => Cond::Unknown,
    }
}
