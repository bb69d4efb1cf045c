//! The methods that make one text of another, or take it apart.

use serde_json::Value;

use super::random;
use crate::import::postman::value::{Form, Term, Ty, Val};

/// What people fill in digit by digit to make a UUID.
const UUID: &str = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";

pub(super) fn method(text: &Val, name: &str, arguments: &[Val]) -> Option<Val> {
    if !matches!(text, Val::Term(_) | Val::Const(Value::String(_))) {
        return None;
    }
    let is_place = |place: &Val| place.as_f64().is_some_and(|at| at >= 0.0 || name == "slice");
    let all: Vec<&Val> = [text].into_iter().chain(arguments).collect();
    let call = |function, parts: &[&Val]| Val::folded(function, parts, Ty::Text);
    // An array has these too.
    let is_text = text.ty() == Ty::Text;
    Some(match (name, arguments) {
        ("trim", []) => call("trim", &all),
        ("toLowerCase", []) => call("lower", &all),
        ("toUpperCase", []) => call("upper", &all),
        ("substring" | "slice", [_] | [_, _]) if arguments.iter().all(is_place) && (name != "slice" || is_text) => {
            call("substring", &all)
        }
        ("substr", [start]) if start.as_f64().is_some() => call("substring", &all),
        ("substr", [start, length]) if is_place(start) => {
            call("substring", &[text, start, &Val::number(start.as_f64()? + length.as_f64()?)])
        }
        ("charAt", [place]) => character(text, place),
        ("padStart", [width, fill @ ..]) => padded(text, width, fill.first().unwrap_or(&Val::text(" "))),
        ("repeat", [times]) => {
            let times = times.as_f64().filter(|times| (0.0..=1e5).contains(times))?;
            Val::text(text.as_str().filter(|own| text.is_constant() && own.len() <= 100)?.repeat(times as usize))
        }
        ("concat", _) if is_text => Val::joined(all.into_iter().cloned()),
        ("replace", [Val::Regex(..), Val::Function(_)]) if text.as_str() == Some(UUID) => {
            Term::drawn("uuid()", Ty::Text).into()
        }
        ("replace" | "replaceAll", [old, new]) => {
            let (pattern, is_for_all) = match old {
                Val::Regex(pattern, is_global) => (Val::clone(pattern), *is_global),
                _ => (Val::text(regex::escape(old.as_str().filter(|_| old.is_constant())?)), name == "replaceAll"),
            };
            let has_own_sign = |new: &str| ["$$", "$&", "$`", "$'", "$<"].iter().any(|sign| new.contains(sign));
            let new = Some(Val::joined([new.clone()])).filter(|new| !new.as_str().is_some_and(has_own_sign))?;
            let once = Val::number(1.0);
            call(
                "replace",
                &[text, &pattern, &new].into_iter().chain((!is_for_all).then_some(&once)).collect::<Vec<_>>(),
            )
        }
        ("split", [by]) if text.as_str().is_some() && by.as_str().is_some() => {
            Val::folded("split", &[&Val::text(text.as_str()?), by], Ty::Any).settled().clone()
        }
        ("split", [Val::Const(Value::String(_))]) => {
            let pieces = Val::applied("split", &all, Ty::Any);
            pieces.in_form(Form::Pieces(pieces.term()?.text.strip_prefix("split(")?.strip_suffix(')')?.to_owned()))
        }
        ("pop", []) => piece(text.term()?, -1)?,
        _ => return None,
    })
}

/// `decodeURIComponent`, which leaves a `+` as it is.
pub(super) fn uri_decoded(text: &Val) -> Val {
    let kept = Val::applied("replace", &[text, &Val::text("[+]"), &Val::text("%2B")], Ty::Text);
    Val::applied("url_decode", &[&kept], Ty::Text)
}

pub(super) fn character(text: &Val, place: &Val) -> Val {
    let drawn = text.as_str().filter(|_| text.is_constant()).and_then(|text| random::character_of(text, place));
    drawn.unwrap_or_else(|| Val::folded("at", &[text, place], Ty::Text))
}

/// A field of a date, such as its month, is written with two digits already.
fn padded(value: &Val, width: &Val, fill: &Val) -> Val {
    let parts = value.parts();
    let value = if let [only] = parts.as_slice() { only } else { value };
    let field = value.term().and_then(|term| Some((term, term.text.strip_prefix("number(")?.strip_suffix(')')?)));
    let is_two_digits =
        |text: &str| ["%m", "%d", "%H", "%M", "%S"].iter().any(|own| text.ends_with(&format!(", \"{own}\")")));
    match field.filter(|(_, text)| is_two_digits(text) && width.as_f64() == Some(2.0) && fill.as_str() == Some("0")) {
        Some((term, text)) => Term { text: text.to_owned(), ty: Ty::Text, ..Term::clone(term) }.into(),
        None => Val::folded("pad", &[value, width, fill], Ty::Text),
    }
}

/// One of the pieces that `split` gave.
pub(super) fn piece(pieces: &Term, index: i64) -> Option<Val> {
    let Form::Pieces(inside) = &pieces.form else { return None };
    Some(Term { text: format!("split({inside}, {index})"), ty: Ty::Text, form: Form::Member, ..pieces.clone() }.into())
}

/// `n < 10 ? "0" + n : n`, however its condition is written. `holds` tries that on a value of `n`.
pub(super) fn two_digits(ways: [&Val; 2], holds: impl Fn(&Term, u8) -> Option<bool>) -> Option<Val> {
    let is_padding = |(longer, plain, wanted): (&Val, &Val, bool)| {
        let (longer, plain) = (longer.parts(), plain.parts());
        let ([zero, number], [same]) = (longer.as_slice(), plain.as_slice()) else { return None };
        let term = number
            .term()
            .filter(|term| zero.as_str() == Some("0") && Some(&term.text) == same.term().map(|own| &own.text))?;
        let is_for_one_digit = (1..=60).all(|n| holds(term, n) == Some((n < 10) == wanted));
        is_for_one_digit.then(|| padded(number, &Val::number(2.0), &Val::text("0")))
    };
    let [then, otherwise] = ways;
    [(then, otherwise, true), (otherwise, then, false)].into_iter().find_map(is_padding)
}
