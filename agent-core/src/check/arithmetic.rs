//! `+ - * /` on exact numbers, durations and times.

use bigdecimal::{BigDecimal, One, Zero};

use super::ast::{Expr, Operator, Word};
use super::compute::Evaluator;
use super::failure::{Computed, Stop, fail};
use super::operand::Operand;
use super::scope::Unreadable;
use super::time::Time;
use crate::json;

enum Quantity {
    Amount(Fraction),
    Time(Time),
}

/// Division is put off to the end of a calculation, so that `1 / 3 * 3` is 1.
struct Fraction {
    above: BigDecimal,
    below: BigDecimal,
    is_duration: bool,
}

impl Fraction {
    fn whole(above: BigDecimal, is_duration: bool) -> Quantity {
        Quantity::Amount(Self { above, below: BigDecimal::one(), is_duration })
    }

    fn divided(self) -> BigDecimal {
        if self.below.is_one() { self.above } else { self.above / self.below }
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn calculate(&self, expr: &'a Expr) -> Computed<Operand<'a>> {
        let mut inputs = Vec::new();
        let result = match self.quantity(expr, "", &mut inputs)? {
            Quantity::Time(time) => Operand::Time(time),
            Quantity::Amount(amount) if amount.is_duration => Operand::Duration(amount.divided()),
            Quantity::Amount(amount) => Operand::owned(json::number(&amount.divided())),
        };
        self.pass_on_secrecy(&inputs.iter().map(|(expr, input)| (*expr, input)).collect::<Vec<_>>(), &result);
        Ok(result)
    }

    fn quantity(&self, expr: &'a Expr, user: &str, inputs: &mut Vec<(&'a Expr, Operand<'a>)>) -> Computed<Quantity> {
        let Expr::Binary(left, operator, right) = expr else {
            let input = self.value(expr)?;
            let is_number = input.json().is_some_and(|value| value.is_number());
            let quantity = match (&input, (!is_number).then(|| self.time(&input)).flatten()) {
                (Operand::Duration(millis), _) => Fraction::whole(millis.clone(), true),
                (_, Some(time)) => Quantity::Time(time),
                _ => Fraction::whole(self.decimal(&input, user)?, false),
            };
            inputs.push((expr, input));
            return Ok(quantity);
        };
        let (a, b) = (self.quantity(left, operator.name(), inputs)?, self.quantity(right, operator.name(), inputs)?);
        let moved = |time: Time, millis: BigDecimal| {
            time.plus(&millis).map(Quantity::Time).ok_or_else(|| refusal(expr, "leads outside the calendar"))
        };
        match (a, operator, b) {
            (Quantity::Amount(a), _, Quantity::Amount(b)) if *operator == Operator::Divide && b.above.is_zero() => {
                combined(a, *operator, b).ok_or_else(|| mixed(expr))?;
                fail(self.say("by_zero", &[("divisor", right)]), 0.into())
            }
            (Quantity::Amount(a), _, Quantity::Amount(b)) => {
                combined(a, *operator, b).map(Quantity::Amount).ok_or_else(|| mixed(expr))
            }
            (Quantity::Time(a), Operator::Subtract, Quantity::Time(b)) => Ok(Fraction::whole(a.since(&b), true)),
            (Quantity::Time(time), Operator::Subtract, Quantity::Amount(by)) if by.is_duration => {
                moved(time, -by.divided())
            }
            (Quantity::Time(time), Operator::Add, Quantity::Amount(by))
            | (Quantity::Amount(by), Operator::Add, Quantity::Time(time))
                if by.is_duration =>
            {
                moved(time, by.divided())
            }
            _ => Err(refusal(expr, "misuses a time; add or subtract a duration such as 5m or 1d, or subtract a time")),
        }
    }
}

/// `None` when the units do not go together.
fn combined(a: Fraction, operator: Operator, b: Fraction) -> Option<Fraction> {
    let is_duration = match (operator, a.is_duration, b.is_duration) {
        (_, false, false) | (Operator::Divide, true, true) => false,
        (Operator::Add | Operator::Subtract, true, true)
        | (Operator::Multiply | Operator::Divide, true, false)
        | (Operator::Multiply, false, true) => true,
        _ => return None,
    };
    let (above, below) = match operator {
        Operator::Add => (a.above * &b.below + b.above * &a.below, a.below * b.below),
        Operator::Subtract => (a.above * &b.below - b.above * &a.below, a.below * b.below),
        Operator::Multiply => (a.above * b.above, a.below * b.below),
        Operator::Divide => (a.above * b.below, a.below * b.above),
    };
    Some(Fraction { above, below, is_duration })
}

fn mixed(expr: &Expr) -> Stop {
    refusal(expr, "mixes durations and numbers; add a unit")
}

fn refusal(expr: &Expr, why: &str) -> Stop {
    Unreadable::Other(format!("`{expr}` {why}")).into()
}
