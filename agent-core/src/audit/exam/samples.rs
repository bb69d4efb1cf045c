//! The values worth trying for what a check looks at: each side of every boundary.

use bigdecimal::BigDecimal;
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Value, json};

use super::world::FILE_CONTENT;
use crate::audit::draft::Draft;
use crate::audit::parts;
use crate::check::{Check, Comparison, Expr, Function, Subject, Test};
use crate::json;
use crate::project::Field;

const MOST_LISTED_VALUES: usize = 4;
const LONGEST_TEXT: u64 = 70_000;
const SOME_TIME: &str = "2025-03-04T10:20:30Z";
const OTHER_TIME: &str = "2025-03-05T10:20:30Z";
pub(super) const SOME_ID: &str = "A17";

/// One check in view of its clause.
pub(super) struct Source<'a> {
    pub draft: &'a Draft,
    pub check: &'a Check,
    /// The check's constants, then the clause's.
    pub values: Vec<Value>,
}

impl Source<'_> {
    pub(super) fn asks_presence(&self) -> bool {
        matches!(self.check.test, Test::Exists | Test::Missing)
    }

    pub(super) fn statuses(&self) -> Vec<Value> {
        let of_class = self.check.expressions().into_iter().filter_map(|expr| match expr {
            Expr::StatusClass(3) => Some(302),
            Expr::StatusClass(class) => Some(u64::from(*class) * 100),
            _ => None,
        });
        let stated = self.values.iter().filter_map(Value::as_u64).filter(|code| (100..600).contains(code));
        let mut codes: Vec<u64> = of_class.chain(stated).collect();
        // One status of each class that is not yet there: a near neighbour would only start an argument.
        let others: Vec<u64> =
            [200, 404, 500].into_iter().filter(|other| codes.iter().all(|code| code / 100 != other / 100)).collect();
        codes.extend(others);
        codes.into_iter().map(Value::from).collect()
    }

    pub(super) fn durations(&self) -> Vec<Value> {
        let limits = self.check.expressions().into_iter().filter_map(|expr| match expr {
            Expr::Duration(limit) => u64::try_from(limit.as_millis()).ok(),
            Expr::Literal(limit) => limit.as_u64(),
            _ => None,
        });
        limits.flat_map(|limit| [limit - limit / 10, limit.saturating_add(limit / 10 + 1)]).map(Value::from).collect()
    }

    pub(super) fn lengths(&self) -> Vec<u64> {
        let own: Vec<u64> = self.constants().into_iter().filter_map(Value::as_u64).collect();
        let own = if own.is_empty() { vec![3] } else { own };
        own.into_iter().flat_map(|n| [n, n.saturating_add(1), n.saturating_sub(1)]).collect()
    }

    pub(super) fn file_text(&self) -> Option<Value> {
        parts::subjects(self.check).any(|subject| matches!(subject, Subject::File(_))).then(|| FILE_CONTENT.into())
    }

    /// Strings that meet the check's own text in different ways.
    pub(super) fn texts(&self) -> Vec<Value> {
        let mut texts: Vec<String> = Vec::new();
        for value in self.values.iter().filter(|value| value.is_string() || value.is_number()) {
            let text = parts::scalar_text(value);
            let is_own = self.constants().contains(&value);
            match &self.check.test {
                Test::Matches { .. } if is_own => {
                    let example = regex_syntax::parse(&text).map(|pattern| example(&pattern)).unwrap_or_default();
                    texts.extend([format!("{example}01"), format!("01{example}"), example]);
                }
                // An order on texts accepts a whole side, which the examiner has to see.
                Test::Compare(comparison, _) if is_own && !matches!(comparison, Comparison::Eq | Comparison::Ne) => {
                    texts.extend([nudged(&text, -1), nudged(&text, 1), text]);
                }
                Test::Contains { .. } if is_own => texts.push(text),
                _ if text.parse::<u64>().is_ok() => {
                    texts.extend(around(&text.parse().unwrap_or_default()).iter().map(Value::to_string))
                }
                _ if is_own || self.check.test != Test::Missing => texts.push(text),
                _ => {}
            }
        }
        // A template stands for itself here, as it does in the requests that the examiner sees.
        texts.into_iter().map(Value::from).collect()
    }

    /// For the field of a JSON body, under the function `wrapper`.
    pub(super) fn scalars(&self, field: &Field, wrapper: Option<Function>, name: &str) -> Vec<Value> {
        let is_null_of_note = self.check.test == Test::Exists || self.constants().iter().any(|value| value.is_null());
        self.typed(field, wrapper, name).into_iter().chain(is_null_of_note.then_some(Value::Null)).collect()
    }

    fn typed(&self, field: &Field, wrapper: Option<Function>, name: &str) -> Vec<Value> {
        let (own, expressions) = (self.constants(), self.check.expressions());
        let is_time = is_time(name);
        match &self.check.test {
            Test::Is(_) => {
                let scalars = [json!(7), json!(7.5), json!("seven"), json!(SOME_TIME), json!(true), Value::Null];
                return scalars.into_iter().chain([json!([7]), json!({"n": 7})]).collect();
            }
            Test::Compare(_, Expr::Literal(whole @ (Value::Array(_) | Value::Object(_)))) => {
                return vec![whole.clone(), json!(["other"])];
            }
            Test::Matches { .. } if is_time => return vec![json!(SOME_TIME), json!("")],
            _ if wrapper == Some(Function::Length) && is_time => return vec![json!(SOME_TIME), json!("")],
            _ if wrapper == Some(Function::Length) => {
                let text =
                    |length: u64| "x".repeat(usize::try_from(length.min(LONGEST_TEXT)).unwrap_or_default()).into();
                return self.lengths().into_iter().map(text).collect();
            }
            _ => {}
        }
        let computes = expressions.iter().any(|expr| matches!(expr, Expr::Binary(..)));
        let stated = own.iter().find(|value| !value.is_null());
        match stated.map_or(field.kind.as_str(), |value| json::type_name(value)) {
            "number" if stated.is_some() && !computes => {
                let numbers = self.values.iter().filter_map(Value::as_number).filter_map(json::decimal);
                numbers.flat_map(|number| around(&number)).collect()
            }
            "number" => vec![json!(5), json!(8)],
            "boolean" => vec![json!(true), json!(false)],
            "array" => vec![json!([{}])],
            "object" => vec![json!({"id": 7})],
            _ if is_time && stated.is_none_or(|value| *value == "") => {
                [json!(SOME_TIME), json!(OTHER_TIME)].into_iter().chain(stated.copied().cloned()).collect()
            }
            "" | "null" if expressions.iter().any(|expr| matches!(expr, Expr::Call(..))) => vec![json!(5), json!(8)],
            _ => self.strings(field),
        }
    }

    fn strings(&self, field: &Field) -> Vec<Value> {
        let own = self.constants();
        let is_numeral = |value: &Value| value.as_str().is_some_and(|text| text.parse::<u64>().is_ok());
        let mut texts = self.texts();
        texts.retain(|text| !is_numeral(text) || own.iter().any(|value| is_numeral(value)));
        // Where the spec lists the values, those are the fairest others.
        if field.values.len() > 1 {
            return texts.into_iter().chain(field.values.iter().take(MOST_LISTED_VALUES).cloned()).collect();
        }
        texts.extend(self.others());
        texts
    }

    /// Texts that the check does not spell: two, if it spells none, so that two fields can differ.
    pub(super) fn others(&self) -> Vec<Value> {
        let own = self.constants();
        match own.iter().find_map(|value| value.as_str().filter(|text| !text.is_empty())) {
            Some(text) => vec![sibling(text).unwrap_or_else(|| "something-else".to_owned()).into()],
            None if self.values.iter().any(Value::is_string) => vec![json!("something-else")],
            None => vec![json!(SOME_ID), json!("B42")],
        }
    }

    fn constants(&self) -> Vec<&Value> {
        parts::constants(self.check)
    }
}

pub(super) fn is_time(field: &str) -> bool {
    ["_at", "At", "time", "Time", "date", "Date"].iter().any(|end| field.ends_with(end))
}

/// The number, and its neighbours in its last digit.
pub(super) fn around(number: &BigDecimal) -> [Value; 3] {
    let step = BigDecimal::new(1.into(), number.normalized().fractional_digit_count().max(0));
    [json::number(number), json::number(&(number + &step)), json::number(&(number - &step))]
}

/// The text with its last character one place earlier or later.
fn nudged(text: &str, by: i32) -> String {
    let mut chars: Vec<char> = text.chars().collect();
    let last = chars.pop().and_then(|last| char::from_u32(u32::from(last).checked_add_signed(by)?));
    chars.into_iter().chain(last).collect()
}

/// Another id of the same build: `U002` for `U001`.
fn sibling(id: &str) -> Option<String> {
    let stem = id.strip_suffix(|c: char| c.is_ascii_digit())?;
    Some(format!("{stem}{}", if id.ends_with('7') { 8 } else { 7 }))
}

/// A short text that the pattern matches.
fn example(pattern: &Hir) -> String {
    match pattern.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Class(Class::Unicode(class)) => {
            let holds = |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
            ['a', 'A', '1']
                .into_iter()
                .find(holds)
                .or(class.iter().next().map(|range| range.start()))
                .into_iter()
                .collect()
        }
        HirKind::Repetition(repetition) => {
            example(&repetition.sub).repeat(usize::try_from(repetition.min.min(256)).unwrap_or(0))
        }
        HirKind::Capture(group) => example(&group.sub),
        HirKind::Concat(parts) => parts.iter().map(example).collect(),
        HirKind::Alternation(choices) => choices.first().map(example).unwrap_or_default(),
        _ => String::new(),
    }
}
