//! The functions that pick a part: of a text, or among numbers.

use serde_json::Value;

use super::ast::Word;
use super::builtin::Builtin;
use super::compute::Evaluator;
use super::failure::{Computed, fail, listed};
use super::operand::Operand;
use crate::json;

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
            None => fail(self.say("no_such_piece", &[("count", &pieces.len())]), whole.into()),
        }
    }

    pub(super) fn extreme(&self, builtin: Builtin, values: &[&Operand<'a>]) -> Computed<Value> {
        let numbers = values.iter().map(|value| self.decimal(value, builtin.name())).collect::<Computed<Vec<_>>>()?;
        match if builtin == Builtin::Min { numbers.iter().min() } else { numbers.iter().max() } {
            Some(number) => Ok(json::number(number)),
            None => fail(self.say("over_nothing", &[("user", &builtin.name())]), listed([])),
        }
    }
}
