//! `Date`. One is a term for its milliseconds since 1970.

use super::operators::arithmetic;
use crate::import::postman::value::{Term, Ty, Val};

pub(super) const DAY: i64 = 86_400_000;
const ISO: &str = "%Y-%m-%dT%H:%M:%S%.3fZ";
/// The fields of a time, largest first: the name in getters and setters, the format, and how it is written when constant.
const FIELDS: [(&str, &str, Unit); 7] = [
    ("FullYear", "%Y", Unit::Months(12)),
    ("Month", "%m", Unit::Months(1)),
    ("Date", "%d", Unit::Millis(DAY)),
    ("Hours", "%H", Unit::Millis(3_600_000)),
    ("Minutes", "%M", Unit::Millis(60_000)),
    ("Seconds", "%S", Unit::Millis(1000)),
    ("Milliseconds", "%3f", Unit::Millis(1)),
];

#[derive(Clone, Copy)]
pub(super) enum Unit {
    Months(i64),
    Millis(i64),
}

/// `None` for the environment's own time zone.
pub(super) type Zone<'a> = Option<&'a str>;

pub(super) fn now() -> Val {
    Term::drawn("timestamp_ms()", Ty::Date).into()
}

/// `new Date(value)`
pub(super) fn of(value: &Val) -> Val {
    // Older browsers read only `2024/05/01`, so scripts write that.
    let unslashed = value.term().and_then(|term| term.text.strip_prefix("replace(")?.strip_suffix(r#", "-", "/")"#));
    match (value, unslashed) {
        (Val::Moment(moment), _) => moment.date(),
        (Val::Term(term), Some(text)) => of(&Term { text: text.to_owned(), ..Term::clone(term) }.into()),
        (Val::Term(term), _) if matches!(term.ty, Ty::Number | Ty::Date) => {
            Term { ty: Ty::Date, ..Term::clone(term) }.into()
        }
        (Val::Const(text), _) if text.is_string() => {
            // A date alone is in UTC when it has hyphens.
            let text = text.as_str().unwrap_or_default();
            let text = if text.len() == 10 && text.contains('-') {
                format!("{text}T00:00:00Z")
            } else {
                text.replace('/', "-")
            };
            let time = Val::text(text);
            let is_time = Val::folded("timestamp_ms", &[&time], Ty::Number).is_constant();
            if is_time { Val::applied("timestamp_ms", &[&time], Ty::Date) } else { Val::Unknown }
        }
        _ => Val::applied("timestamp_ms", &[value], Ty::Date),
    }
}

/// As the functions on times take it.
fn time_in(date: &str) -> &str {
    match date.strip_prefix("timestamp_ms(").and_then(|inner| inner.strip_suffix(')')) {
        Some("") => "now()",
        inner => inner.unwrap_or(date),
    }
}

/// The expression that `write` makes of the time.
fn with_time(date: &Val, ty: Ty, write: impl FnOnce(&str) -> String) -> Val {
    Val::computed(&[date], ty, |date| write(time_in(&date.concat())))
}

pub(super) fn written(date: &Val, format: &str, zone: Zone<'_>) -> Val {
    let zone = zone.map(|zone| format!(", \"{zone}\"")).unwrap_or_default();
    with_time(date, Ty::Text, |time| format!("format_time({time}, \"{format}\"{zone})"))
}

pub(super) fn iso(date: &Val) -> Val {
    written(date, ISO, Some("UTC"))
}

pub(super) fn seconds(date: &Val) -> Val {
    with_time(date, Ty::Number, |time| format!("timestamp({time})"))
}

pub(super) fn moved(date: &Val, amount: &Val, unit: Unit) -> Val {
    let is_now = date.term().is_some_and(|term| time_in(&term.text).starts_with("now()"));
    let times = |length: i64| arithmetic(amount, "*", &Val::number(length as f64));
    match (unit, amount.as_f64().filter(|amount| amount.fract() == 0.0 && amount.abs() < 1e6)) {
        (Unit::Months(length), _) => Val::computed(&[date, &times(length)], Ty::Date, |sides| match sides {
            [date, months] => format!("timestamp_ms(add_months({}, {months}))", time_in(date)),
            _ => String::new(),
        }),
        (Unit::Millis(length), Some(amount)) if is_now && length >= 1000 => {
            let (sign, size) = (if amount < 0.0 { '-' } else { '+' }, amount.abs() as i64 * length);
            let size = if size % DAY == 0 && size / DAY < 60_000 {
                format!("{}d", size / DAY)
            } else {
                format!("{}s", size / 1000)
            };
            with_time(date, Ty::Date, |time| format!("timestamp_ms({time} {sign} {size})"))
        }
        (Unit::Millis(length), Some(amount)) if amount < 0.0 => {
            of(&arithmetic(&date.numeric(), "-", &Val::number(-amount * length as f64)))
        }
        (Unit::Millis(length), _) => of(&arithmetic(&date.numeric(), "+", &times(length))),
    }
}

/// The same time with `values` in the fields from number `first` on.
pub(super) fn with_fields(date: &Val, first: usize, values: &[u16], zone: Zone<'_>) -> Val {
    let field = |(at, ((_, format, _), before)): (usize, (&(_, &str, _), &str))| match at
        .checked_sub(first)
        .and_then(|at| values.get(at))
    {
        Some(value) => format!("{before}{value:0width$}", width = if *format == "%3f" { 3 } else { 2 }),
        None => format!("{before}{format}"),
    };
    let format: String = FIELDS.iter().zip(["", "-", "-", "T", ":", ":", "."]).enumerate().map(field).collect();
    of(&written(date, &(format + if zone.is_some() { "%:z" } else { "" }), zone))
}

/// The field that a name such as `getUTCHours` is about after `verb`.
fn field<'a>(name: &str, verb: &str) -> Option<(usize, Zone<'a>)> {
    let name = name.strip_prefix(verb)?;
    let (name, zone) = name.strip_prefix("UTC").map_or((name, None), |name| (name, Some("UTC")));
    Some((FIELDS.iter().position(|(own, ..)| *own == name)?, zone))
}

fn get(date: &Val, at: usize, zone: Zone<'_>) -> Option<Val> {
    let (name, format, _) = FIELDS.get(at)?;
    let number = written(date, format, zone).numeric();
    Some(if *name == "Month" { arithmetic(&number, "-", &Val::number(1.0)) } else { number })
}

pub(super) fn method(date: &Val, name: &str) -> Option<Val> {
    Some(match name {
        "toString" => date.clone(),
        "getTime" | "valueOf" => date.numeric(),
        "toISOString" | "toJSON" => iso(date),
        "toUTCString" | "toGMTString" => written(date, "%a, %d %b %Y %H:%M:%S GMT", Some("UTC")),
        "getDay" => written(date, "%w", None).numeric(),
        _ => return field(name, "get").and_then(|(at, zone)| get(date, at, zone)),
    })
}

/// Whether this is the source of the method that is passed from team to team, in which `hh` counts to 23.
pub(super) fn is_formatter(source: &str) -> bool {
    ["getFullYear()", "getMonth()", "getHours()", "RegExp", ".replace("].iter().all(|part| source.contains(part))
        && !source.contains('%')
}

/// What that method makes of `format`.
pub(super) fn formatted(date: &Val, format: &str) -> Option<Val> {
    let tokens = [("yyyy", "%Y"), ("MM", "%m"), ("dd", "%d"), ("hh", "%H"), ("HH", "%H"), ("mm", "%M"), ("ss", "%S")];
    let rest = tokens.iter().fold(format.to_owned(), |rest, (token, _)| rest.replace(token, ""));
    let is_plain = rest.chars().all(|c| "-/:._ T".contains(c) || !c.is_ascii());
    is_plain
        .then(|| written(date, &tokens.iter().fold(format.to_owned(), |own, (old, new)| own.replace(old, new)), None))
}

/// The date after a setter such as `setDate`.
pub(super) fn set(date: &Val, name: &str, arguments: &[Val]) -> Option<Val> {
    if let ("setTime", [millis]) = (name, arguments) {
        return Some(of(&millis.numeric()));
    }
    let (at, zone) = field(name, "set")?;
    let (own, _, unit) = FIELDS.get(at)?;
    let limits: &[f64] = if *own == "Hours" { &[23.0, 59.0, 59.0, 999.0] } else { &[] };
    let fits = |(value, limit): (&Val, &f64)| {
        value.as_f64().filter(|value| (0.0..=*limit).contains(value)).map(|value| value as u16)
    };
    let clock: Option<Vec<u16>> = arguments.iter().zip(limits).map(fits).collect();
    match (clock.filter(|clock| clock.len() == arguments.len()), arguments) {
        (Some(clock), [_, ..]) => Some(with_fields(date, at, &clock, zone)),
        (_, [wanted]) => Some(moved(date, &arithmetic(wanted, "-", &get(date, at, zone)?), *unit)),
        _ => None,
    }
}
