//! The functions that choose among numbers, cut one, or write one out.

use bigdecimal::RoundingMode;
use serde_json::Value;

use super::ast::Word;
use super::builtin::Builtin;
use super::compute::Evaluator;
use super::failure::{Computed, fail, listed};
use super::operand::Operand;
use crate::json;

impl<'a> Evaluator<'a> {
    pub(super) fn extreme(&self, builtin: Builtin, values: &[&Operand<'a>]) -> Computed<Value> {
        let numbers = values.iter().map(|value| self.decimal(value, builtin.name())).collect::<Computed<Vec<_>>>()?;
        match if builtin == Builtin::Min { numbers.iter().min() } else { numbers.iter().max() } {
            Some(number) => Ok(json::number(number)),
            None => fail(self.say("over_nothing", &[("user", &builtin.name())]), listed([])),
        }
    }

    /// `abs`, `trunc`, `decimals` and `to_base`.
    pub(super) fn of_number(&self, builtin: Builtin, values: &[&Operand<'a>]) -> Computed<Value> {
        let Some((first, rest)) = values.split_first() else { return Ok(Value::Null) };
        let number = self.decimal(first, builtin.name())?;
        Ok(match (builtin, rest) {
            (Builtin::Decimals, [places]) => {
                let places = self.within(builtin, places, 0..=100)? as i64;
                number.with_scale_round(places, RoundingMode::HalfUp).to_plain_string().into()
            }
            (Builtin::ToBase, [base]) => {
                let whole = bigdecimal::num_bigint::BigInt::from(self.whole_number(builtin, first)?);
                whole.to_str_radix(self.within(builtin, base, 2..=36)? as u32).into()
            }
            (Builtin::Abs, _) => json::number(&number.abs()),
            _ => json::number(&number.with_scale_round(0, RoundingMode::Down)),
        })
    }
}
