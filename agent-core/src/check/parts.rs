//! The functions that take a text or a value apart.

use serde_json::Value;

use super::ast::Word;
use super::builtin::{Builtin, DIGITS};
use super::compute::Evaluator;
use super::failure::{Computed, Failure, Stop, fail};
use super::make::refusal;
use super::operand::Operand;
use super::pattern;
use crate::json;
use crate::template::as_text;

/// A replacement can square the length of a text.
const LONGEST_TEXT: usize = 16 << 20;

impl<'a> Evaluator<'a> {
    /// `split` and `substring`. A place below zero counts from the end.
    pub(super) fn part_of_text(&self, builtin: Builtin, values: &[&Operand<'a>]) -> Computed<Value> {
        let name = builtin.name();
        let text = |value: &Operand<'_>| {
            value.text().map_or_else(|| self.wrong_type(name, "string", value), |text| Ok(text.to_owned()))
        };
        let place = |value: &Operand<'_>, length: usize| match value.json().and_then(Value::as_i64) {
            Some(at) if at < 0 => Ok(usize::try_from(at.unsigned_abs()).ok().and_then(|back| length.checked_sub(back))),
            Some(at) => Ok(usize::try_from(at).ok()),
            None => self.wrong_type(name, "integer", value),
        };
        let [whole, second, rest @ ..] = values else { return Ok(Value::Null) };
        let whole = text(whole)?;
        if builtin == Builtin::Substring {
            let length = whole.chars().count();
            let end = rest.first().map_or(Ok(Some(length)), |end| place(end, length))?.unwrap_or_default();
            return Ok(whole
                .chars()
                .take(end)
                .skip(place(second, length)?.unwrap_or_default())
                .collect::<String>()
                .into());
        }
        let separator = text(second)?;
        let pieces: Vec<Value> = whole
            .split(&separator)
            .filter(|piece| !(separator.is_empty() && piece.is_empty()))
            .map(Value::from)
            .collect();
        let Some(index) = rest.first() else { return Ok(pieces.into()) };
        match place(index, pieces.len())?.and_then(|index| pieces.get(index)) {
            Some(piece) => Ok(piece.clone()),
            None => Err(lacking(self.say("no_such_piece", &[("count", &pieces.len())]), whole.into(), true)),
        }
    }

    /// `replace`, `extract` and `pad`.
    pub(super) fn rewritten(&self, builtin: Builtin, values: &[&Operand<'a>]) -> Computed<String> {
        let [whole, second, rest @ ..] = values else { return Ok(String::new()) };
        let text = self.text_of(builtin, whole)?;
        let count = |value: &Operand<'_>| self.within(builtin, value, 0..=*DIGITS.end());
        if let (Builtin::Pad, [fill]) = (builtin, rest) {
            let lack = count(second)?.saturating_sub(text.chars().count());
            return Ok(self.text_of(builtin, fill)?.chars().cycle().take(lack).chain(text.chars()).collect());
        }
        let regex = pattern::regex(&self.text_of(builtin, second)?).map_err(|why| refusal(&why.to_string()))?;
        let (Builtin::Replace, [with, most @ ..]) = (builtin, rest) else {
            let group = rest.first().map_or(Ok(usize::from(regex.captures_len() > 1)), |group| count(group))?;
            return match regex.captures(&text).and_then(|groups| groups.get(group)) {
                Some(found) => Ok(found.as_str().to_owned()),
                None => fail(self.say("no_match", &[]), whole.shown()),
            };
        };
        let (with, most) = (self.text_of(builtin, with)?, most.first().map(|most| count(most)).transpose()?);
        if most == Some(0) {
            return Ok(text);
        }
        let mut length = text.len();
        let replaced = regex.replacen(&text, most.unwrap_or_default(), |groups: &regex::Captures<'_>| {
            let filled = if length > LONGEST_TEXT { String::new() } else { with_groups(&with, groups) };
            length += filled.len();
            filled
        });
        if length > LONGEST_TEXT {
            Err(refusal("`replace` gives over 16 MiB").into())
        } else {
            Ok(replaced.into_owned())
        }
    }

    /// `parse_json`, `at`, `keys` and `list`.
    pub(super) fn of_structure(&self, builtin: Builtin, values: &[&Operand<'a>]) -> Computed<Value> {
        match (builtin, values) {
            (Builtin::ParseJson, [text]) => {
                json::parse(&self.text_of(builtin, text)?).or_else(|_| fail(self.say("not_json", &[]), text.shown()))
            }
            (Builtin::Keys, [object]) => match object.json().and_then(Value::as_object) {
                Some(fields) => Ok(fields.keys().map(String::as_str).collect()),
                None => self.wrong_type(builtin.name(), "object", object),
            },
            (Builtin::At, [whole, keys @ ..]) => (1..).zip(keys).try_fold(whole.shown(), |whole, (number, key)| {
                let is_last = number == keys.len() && (whole.is_object() || (whole.is_array() && key.shown().is_i64()));
                part_at(&whole, &key.shown()).ok_or_else(|| lacking(self.say("no_such_part", &[]), whole, is_last))
            }),
            _ => Ok(values.iter().map(|value| value.shown()).collect()),
        }
    }
}

/// `is_last` says that only the part itself is lacking, and what should hold it is there.
fn lacking(note: String, whole: Value, is_last: bool) -> Stop {
    Failure { note: Some(note), actual: Some(whole), near_miss: None, cleanly_absent: is_last }.into()
}

/// A field, an element or a character.
fn part_at(whole: &Value, key: &Value) -> Option<Value> {
    let place = |length: usize| {
        let at = key.as_i64()?;
        usize::try_from(if at < 0 { at.checked_add(i64::try_from(length).ok()?)? } else { at }).ok()
    };
    match whole {
        Value::Object(fields) => fields.get(&as_text(key.clone())).cloned(),
        Value::Array(items) => items.get(place(items.len())?).cloned(),
        Value::String(text) => text.chars().nth(place(text.chars().count())?).map(|c| c.to_string().into()),
        _ => None,
    }
}

/// `with`, in which `$1` to `$9` stand for the groups that the pattern has. Any other `$` is itself.
fn with_groups(with: &str, groups: &regex::Captures<'_>) -> String {
    let mut pieces = with.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |filled, piece| {
        let group = piece.get(..1).and_then(|digit| digit.parse().ok()).filter(|n| (1..groups.len()).contains(n));
        match group {
            _ if filled.len() > LONGEST_TEXT => filled,
            Some(n) => filled + groups.get(n).map_or("", |found| found.as_str()) + piece.get(1..).unwrap_or_default(),
            None => filled + "$" + piece,
        }
    })
}
