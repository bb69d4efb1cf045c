//! The library `moment`: a date, and the time zone that it is written in.

use std::rc::Rc;

use super::Cond;
use super::compare::{equal, is_kind, ordered};
use super::dates::{self, DAY, Unit};
use super::operators::arithmetic;
use super::text::matches;
use crate::import::postman::value::{Ty, Val};

/// With the number of the first field that `startOf` resets.
const UNITS: [(&str, Unit, Option<usize>); 8] = [
    ("y year years", Unit::Months(12), Some(1)),
    ("M month months", Unit::Months(1), Some(2)),
    ("w week weeks", Unit::Millis(7 * DAY), None),
    ("d day days", Unit::Millis(DAY), Some(3)),
    ("h hour hours", Unit::Millis(3_600_000), Some(4)),
    ("m minute minutes", Unit::Millis(60_000), Some(5)),
    ("s second seconds", Unit::Millis(1000), Some(6)),
    ("ms millisecond milliseconds", Unit::Millis(1), None),
];
/// The fields of the first moment of a year, from the month on.
const NEW_YEAR: [u16; 6] = [1, 1, 0, 0, 0, 0];
const TOKENS: [(&str, &str); 20] = [
    ("YYYY", "%Y"),
    ("YY", "%y"),
    ("MMMM", "%B"),
    ("MMM", "%b"),
    ("MM", "%m"),
    ("M", "%-m"),
    ("DD", "%d"),
    ("D", "%-d"),
    ("dddd", "%A"),
    ("ddd", "%a"),
    ("HH", "%H"),
    ("H", "%-H"),
    ("hh", "%I"),
    ("mm", "%M"),
    ("ss", "%S"),
    ("SSS", "%3f"),
    ("A", "%p"),
    ("Z", "%:z"),
    ("ZZ", "%z"),
    ("X", "%s"),
];
/// The formats that a check reads by itself, each with the pattern that strict parsing asks for.
const READ: [(&str, &str); 2] =
    [("YYYY-MM-DD", r"^\d{4}-\d\d-\d\d$"), ("YYYY-MM-DD HH:mm:ss", r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$")];

#[derive(Clone)]
pub(in crate::import::postman) struct Moment {
    date: Rc<Val>,
    zone: Option<String>,
    is_valid: Cond,
}

impl Moment {
    /// `moment(…)`
    pub(super) fn of(arguments: &[Val], is_utc: bool) -> Option<Val> {
        let (date, is_valid) = match arguments {
            [] => (dates::now(), Cond::Always(true)),
            // With no offset, the text would be in UTC there and in the environment's time zone here.
            [text, ..] if is_utc && text.is_constant() => return None,
            [text, format @ ..] => {
                let date = if text.as_str().is_some() {
                    Val::applied("timestamp_ms", &[text], Ty::Date)
                } else {
                    dates::of(text)
                };
                let is_strict = matches!(format.get(1), Some(Val::Const(strict)) if *strict == true);
                let has_form = match format.first() {
                    None => Cond::Always(true),
                    Some(Val::Host(name)) if name == "moment.ISO_8601" => is_kind(text, "string"),
                    Some(format) => {
                        let (_, pattern) = READ.iter().find(|(own, _)| Some(*own) == format.as_str())?;
                        if is_strict { matches(text, &Val::text(*pattern)) } else { Cond::Always(true) }
                    }
                };
                let is_time = super::chai::not_a_number(&date.numeric()).not();
                (date, Cond::all([has_form, is_time]))
            }
        };
        Some(Val::Moment(Self { date: date.into(), zone: is_utc.then(|| "UTC".to_owned()), is_valid }))
    }

    pub(in crate::import::postman) fn date(&self) -> Val {
        Val::clone(&self.date)
    }

    /// The same moment after a method that changes it in place.
    pub(super) fn changed(&self, name: &str, arguments: &[Val]) -> Option<Val> {
        let (date, mut zone) = (&*self.date, self.zone.clone());
        let date = match (name, arguments) {
            ("utc", []) => {
                zone = Some("UTC".to_owned());
                date.clone()
            }
            ("utcOffset", [hours]) => {
                let hours = hours.as_f64().filter(|hours| hours.fract() == 0.0 && hours.abs() <= 12.0)?;
                // These zones have their signs the other way round.
                zone = Some(format!("Etc/GMT{:+}", -hours as i8));
                date.clone()
            }
            ("add", [amount, unit]) => dates::moved(date, &amount.numeric(), unit_of(unit)?.0),
            ("subtract", [amount, unit]) => {
                dates::moved(date, &arithmetic(&Val::number(0.0), "-", amount), unit_of(unit)?.0)
            }
            ("startOf", [unit]) => self.start_of(date, unit)?,
            ("endOf", [unit]) => {
                let next = dates::moved(&self.start_of(date, unit)?, &Val::number(1.0), unit_of(unit)?.0);
                dates::moved(&next, &Val::number(-1.0), Unit::Millis(1))
            }
            _ => return None,
        };
        Some(Val::Moment(Self { date: date.into(), zone, is_valid: self.is_valid.clone() }))
    }

    /// A method that leaves it as it is.
    pub(super) fn read(&self, name: &str, arguments: &[Val]) -> Option<Val> {
        let (date, zone) = (&*self.date, self.zone.as_deref());
        let compared = |sign, other: &Val| Val::from(ordered(date, sign, &dates::of(other), true));
        Some(match (name, arguments) {
            ("clone", []) => Val::Moment(self.clone()),
            ("toDate", []) => date.clone(),
            ("isValid", []) => self.is_valid.clone().into(),
            ("unix", []) => dates::seconds(date),
            ("valueOf", []) => date.numeric(),
            ("toISOString", []) => dates::iso(date),
            ("format", []) if zone == Some("UTC") => dates::written(date, "%Y-%m-%dT%H:%M:%SZ", zone),
            ("format", []) => dates::written(date, "%Y-%m-%dT%H:%M:%S%:z", zone),
            ("format", [format]) if format.as_str() == Some("x") => Val::joined([date.numeric()]),
            ("format", [format]) => dates::written(date, &strftime(format.as_str()?)?, zone),
            ("isBefore", [other]) => compared("<", other),
            ("isAfter", [other]) => compared(">", other),
            ("isSameOrBefore", [other]) => compared("<=", other),
            ("isSameOrAfter", [other]) => compared(">=", other),
            ("isSame", [other]) => equal(&date.numeric(), &dates::of(other).numeric()).into(),
            ("isSame", [other, unit]) => {
                equal(&self.start_of(date, unit)?.numeric(), &self.start_of(&dates::of(other), unit)?.numeric()).into()
            }
            ("diff", [other]) => arithmetic(date, "-", &dates::of(other)),
            ("diff", [other, unit]) => {
                let (Unit::Millis(length), _) = unit_of(unit)? else { return None };
                let exact = arithmetic(&arithmetic(date, "-", &dates::of(other)), "/", &Val::number(length as f64));
                Val::applied("trunc", &[&exact], Ty::Number)
            }
            _ => return None,
        })
    }

    fn start_of(&self, date: &Val, unit: &Val) -> Option<Val> {
        let first = unit_of(unit)?.1?;
        Some(dates::with_fields(date, first, NEW_YEAR.get(first - 1..)?, self.zone.as_deref()))
    }
}

fn unit_of(name: &Val) -> Option<(Unit, Option<usize>)> {
    let (_, unit, first) = UNITS.iter().find(|(names, ..)| names.split(' ').any(|own| Some(own) == name.as_str()))?;
    Some((*unit, *first))
}

/// `None` for a format with a token that is not known.
fn strftime(mut format: &str) -> Option<String> {
    let mut written = String::new();
    while let Some(first) = format.chars().next() {
        let (piece, rest) = match format.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some(literal) => {
                Some(literal).filter(|(text, _)| text.chars().all(|c| c.is_alphanumeric() || "+: ".contains(c)))?
            }
            None => {
                let rest = format.trim_start_matches(first);
                let token = format.strip_suffix(rest)?;
                let is_plain = "-/:._, T".contains(first) || first.is_ascii_digit() || !first.is_ascii();
                (if is_plain { token } else { TOKENS.iter().find(|(own, _)| *own == token)?.1 }, rest)
            }
        };
        written.push_str(piece);
        format = rest;
    }
    Some(written).filter(|written| written.contains('%'))
}
