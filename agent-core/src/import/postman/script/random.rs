//! Random numbers, and the texts that scripts draw with them.

use crate::import::postman::value::{Form, Term, Ty, Val};

/// The most characters that `random_text` draws.
const LONGEST: usize = 1000;
pub(super) const COIN: &str = "at([true, false], random_int(0, 1))";
const DIGITS: &str = "0123456789abcdefghijklmnopqrstuvwxyz";

impl Val {
    pub(super) fn between(low: i64, high: i64) -> Self {
        Term { form: Form::Between(low, high), ..Term::drawn(format!("random_int({low}, {high})"), Ty::Number) }.into()
    }

    pub(super) fn drawn_from(count: usize, characters: &str) -> Self {
        let Some(from) = Self::text(characters).operand().filter(|_| count <= LONGEST) else { return Self::Unknown };
        let text = if characters == "0123456789" {
            format!("random_digits({count})")
        } else {
            format!("random_text({count}, {from})")
        };
        Term { form: Form::Drawn(count, characters.to_owned()), ..Term::drawn(text, Ty::Text) }.into()
    }

    /// One draw for both, if `next` is drawn from the same characters.
    pub(in crate::import::postman) fn drawn_on(&self, next: &Self) -> Option<Self> {
        let ((count, from), (more, same)) = (self.as_drawn()?, next.as_drawn()?);
        (from == same && count + more <= LONGEST).then(|| Self::drawn_from(count + more, from))
    }

    pub(super) fn is_drawn_text(&self) -> bool {
        self.as_drawn().is_some()
    }

    fn as_drawn(&self) -> Option<(usize, &str)> {
        match self.form()? {
            Form::Drawn(count, from) => Some((*count, from)),
            Form::Between(0, 9) => Some((1, DIGITS.get(..10)?)),
            _ => None,
        }
    }
}

/// The character of `text` at a place that is drawn.
pub(super) fn character_of(text: &str, place: &Val) -> Option<Val> {
    let Form::Between(low, high) = place.form()? else { return None };
    let all: Vec<char> = text.chars().collect();
    let from: String = all.get(usize::try_from(*low).ok()?..=usize::try_from(*high).ok()?)?.iter().collect();
    Some(Val::drawn_from(1, &from))
}

/// `String.fromCharCode`
pub(super) fn character_numbered(code: &Val) -> Option<Val> {
    character_of(&(0..128).map(char::from).collect::<String>(), code)
}

/// `toString(base)`
pub(super) fn in_base(number: &Val, base: &Val) -> Val {
    let digit = base.as_f64().and_then(|base| character_of(DIGITS.get(..base as usize)?, number));
    digit.unwrap_or_else(|| Val::folded("to_base", &[number, base], Ty::Text))
}

/// `Math.floor` or the like of `Math.random() * scale + offset`.
pub(super) fn rounded(function: &str, scale: f64, offset: f64) -> Val {
    let low = offset.floor() + f64::from(u8::from(function == "ceil"));
    if scale >= 1.0 { Val::between(low as i64, (low + scale.ceil() - 1.0) as i64) } else { Val::Unknown }
}

/// The same as a number with so many decimals.
pub(super) fn with_decimals(scale: f64, offset: f64, places: f64) -> Val {
    let unit = 10_f64.powf(places.clamp(0.0, 6.0));
    super::operators::arithmetic(&rounded("floor", scale * unit, offset * unit), "/", &Val::number(unit))
}

/// A part of `Math.random().toString(base)`, which is `0.` and about eleven digits.
pub(super) fn part_of_fraction(base: &str, method: &str, arguments: &[Val]) -> Option<Val> {
    let (start, end) = (arguments.first()?.as_f64()?, arguments.get(1).map_or(Some(13.0), Val::as_f64)?);
    let length = match method {
        "substring" | "slice" | "substr" if start < 0.0 => -start,
        "substr" => end,
        "substring" | "slice" => end - start,
        _ => return None,
    };
    Some(Val::drawn_from(length.clamp(1.0, 11.0) as usize, DIGITS.get(..base.parse().ok()?)?))
}
