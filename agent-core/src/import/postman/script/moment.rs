//! The library `moment`, as far as it is used to write a time some way from now.

use crate::import::postman::value::{Term, Ty, Val};

const DAY: i64 = 86_400;
/// Months and years differ in length, and a check has no duration for them.
const UNITS: [(&str, i64); 5] = [
    ("s second seconds", 1),
    ("m minute minutes", 60),
    ("h hour hours", 3600),
    ("d day days", DAY),
    ("w week weeks", 7 * DAY),
];
const TOKENS: [(&str, &str); 9] = [
    ("YYYY", "%Y"),
    ("YY", "%y"),
    ("MM", "%m"),
    ("DD", "%d"),
    ("HH", "%H"),
    ("mm", "%M"),
    ("ss", "%S"),
    ("SSS", "%3f"),
    ("Z", "%:z"),
];

#[derive(Clone, Copy, Default)]
pub(in crate::import::postman) struct Moment {
    seconds_from_now: i64,
    is_utc: bool,
}

impl Moment {
    pub(super) fn now(is_utc: bool) -> Val {
        Val::Moment(Self { is_utc, ..Self::default() })
    }

    pub(super) fn method(self, name: &str, arguments: &[Val]) -> Option<Val> {
        Some(match (name, arguments) {
            ("utc", []) => Val::Moment(Self { is_utc: true, ..self }),
            ("add" | "subtract", [amount, unit]) => {
                let (_, length) =
                    UNITS.iter().find(|(names, _)| names.split(' ').any(|own| Some(own) == unit.as_str()))?;
                let amount =
                    amount.numeric().as_f64().filter(|amount| amount.fract() == 0.0 && amount.abs() < 1e6)? as i64;
                let shift = if name == "add" { amount * length } else { -amount * length };
                Val::Moment(Self { seconds_from_now: self.seconds_from_now.checked_add(shift)?, ..self })
            }
            ("unix", []) => Term::drawn(format!("timestamp({})", self.time()), Ty::Number).into(),
            ("valueOf", []) => Term::drawn(format!("timestamp_ms({})", self.time()), Ty::Number).into(),
            ("toISOString", []) => Self { is_utc: true, ..self }.written("%Y-%m-%dT%H:%M:%S%.3fZ"),
            ("format", []) => self.written(if self.is_utc { "%Y-%m-%dT%H:%M:%SZ" } else { "%Y-%m-%dT%H:%M:%S%:z" }),
            ("format", [format]) => self.written(&strftime(format.as_str()?)?),
            _ => return None,
        })
    }

    fn time(self) -> String {
        let (sign, size) = (if self.seconds_from_now < 0 { '-' } else { '+' }, self.seconds_from_now.saturating_abs());
        match size {
            0 => "now()".to_owned(),
            _ if size % DAY == 0 => format!("now() {sign} {}d", size / DAY),
            _ => format!("now() {sign} {size}s"),
        }
    }

    fn written(self, format: &str) -> Val {
        let zone = if self.is_utc { ", \"UTC\"" } else { "" };
        Term::drawn(format!("format_time({}, \"{format}\"{zone})", self.time()), Ty::Text).into()
    }
}

/// `None` for a format with a token that is not known.
fn strftime(mut format: &str) -> Option<String> {
    let mut written = String::new();
    while let Some(first) = format.chars().next() {
        let rest = format.trim_start_matches(first);
        let token = format.strip_suffix(rest)?;
        let is_plain = "-/:._, T".contains(first) || !first.is_ascii();
        written.push_str(if is_plain { token } else { TOKENS.iter().find(|(own, _)| *own == token)?.1 });
        format = rest;
    }
    Some(written).filter(|written| written.contains('%'))
}
