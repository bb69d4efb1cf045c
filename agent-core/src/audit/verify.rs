//! Whether a proposed check says what the reader read.

use serde_json::Value;

use super::draft::Draft;
use super::refusal::Refusal;
use super::steps::describe_call;
use crate::check::{Check, Comparison, Expr, Test};
use crate::json;
use crate::task::{Claim, Meaning};

impl Draft {
    pub(super) fn claims(&self, clause: usize) -> &[Claim] {
        match self.reading.clauses.get(clause).and_then(|clause| clause.meaning.as_ref()) {
            Some(Meaning::Expectation(claims)) => claims,
            _ => &[],
        }
    }

    pub(super) fn is_met(&self, clause: usize, claim: usize) -> bool {
        self.entries(clause).any(|entry| entry.claim == Some(claim))
    }

    /// The claims of `clause` that `check` on `step` amounts to.
    pub(super) fn verified_claims(&self, clause: usize, step: usize, check: &Check) -> Vec<usize> {
        let Some(call) = self.steps.get(step).and_then(|planned| planned.call) else { return Vec::new() };
        let proposed = normal_form(check, call, &|name| {
            let (from, capture) = self.capture(name)?;
            let call = self.steps.get(from)?.call?;
            capture.regex.is_none().then(|| format!("{call}:{}", capture.from))
        });
        let agrees = |claim: &Claim| {
            let borrowed = |name: &str| {
                claim.borrow.as_ref().filter(|borrow| borrow.variable == name).map(|b| format!("{}:{}", b.call, b.path))
            };
            normal_form(&claim.check, claim.call, &borrowed) == proposed
        };
        self.claims(clause).iter().enumerate().filter(|(_, claim)| agrees(claim)).map(|(index, _)| index).collect()
    }

    /// Says what the clause needs, so that the next proposal can be right.
    pub(super) fn misread(&self, clause: usize) -> Refusal {
        let call = |index: usize| self.reading.calls.get(index).map(describe_call).unwrap_or_default();
        let open = self.claims(clause).iter().enumerate().filter(|(index, _)| !self.is_met(clause, *index));
        let needs: Vec<String> = open
            .map(|(_, claim)| {
                let borrow = claim.borrow.as_ref().map(|borrow| {
                    format!(", with `{}` captured from `{}` of {}", borrow.variable, borrow.path, call(borrow.call))
                });
                format!("`{}` on {}{}", claim.check, call(claim.call), borrow.unwrap_or_default())
            })
            .collect();
        if needs.is_empty() {
            return Refusal::new("needs_no_check", &[("clause", &(clause + 1))]);
        }
        Refusal::new("misread", &[("clause", &(clause + 1)), ("needs", &needs.join(" and "))])
    }
}

/// Equal for checks that differ only in the spelling of numbers, the order of sides or lists, or a variable's name.
fn normal_form(check: &Check, call: usize, captured: &dyn Fn(&str) -> Option<String>) -> String {
    let side = |expr: &Expr| match expr {
        Expr::Literal(value) => literal(value),
        Expr::Variable(name) => captured(name).unwrap_or_else(|| format!("${{{name}}}")),
        other => format!("{call}:{other}"),
    };
    let compare = |left: String, comparison: Comparison, right: String| {
        if left <= right || check.quantifier.is_some() {
            format!("{left} {comparison:?} {right}")
        } else {
            format!("{right} {:?} {left}", comparison.mirrored())
        }
    };
    let body = match &check.test {
        Test::Compare(comparison, right) => compare(side(&check.left), *comparison, side(right)),
        Test::In { negated, list: Expr::Literal(Value::Array(items)) } => {
            let mut items: Vec<String> = items.iter().map(literal).collect();
            items.sort();
            items.dedup();
            match items.as_slice() {
                [only] => {
                    compare(side(&check.left), if *negated { Comparison::Ne } else { Comparison::Eq }, only.clone())
                }
                _ => format!("{} in {negated} {items:?}", side(&check.left)),
            }
        }
        _ => format!("{call}:{check}"),
    };
    format!("{:?} {body}", check.quantifier)
}

fn literal(value: &Value) -> String {
    match value.as_number().and_then(json::decimal) {
        Some(number) => format!("={}", number.normalized()),
        None => format!("={value}"),
    }
}
