//! A value that is one of two, as from `a || b`. Whatever is done with it is done with each, under its condition.

use std::rc::Rc;

use serde_json::Value;

use super::compare::truthy;
use super::machine::Frame;
use super::rewriting::two_digits;
use super::{Cond, Machine};
use crate::import::postman::value::Val;

/// Each level doubles the work.
const MOST_LEVELS: usize = 4;

pub(in crate::import::postman) struct Choice {
    cond: Cond,
    pub(super) ways: [Val; 2],
    /// When it is truthy.
    pub(super) truth: Cond,
    levels: usize,
}

/// `cond ? then : otherwise`
pub(super) fn choose(cond: Cond, then: Val, otherwise: Val) -> Val {
    if let Some(padded) = two_digits([&then, &otherwise], |term, number| cond.holds_with(&term.text, number)) {
        return padded;
    }
    let truth = Cond::all([cond.clone().implies(truthy(&then)), cond.clone().not().implies(truthy(&otherwise))]);
    choose_with(cond, [then, otherwise], truth)
}

/// The same, given a shorter way to say when it is truthy.
pub(super) fn choose_with(cond: Cond, ways: [Val; 2], truth: Cond) -> Val {
    let levels = ways.iter().map(|way| if let Val::Choice(inner) = way { inner.levels + 1 } else { 1 }).max();
    match (&ways, levels.filter(|levels| *levels <= MOST_LEVELS)) {
        ([Val::Undefined, Val::Undefined], _) => Val::Undefined,
        _ if ways.iter().all(is_boolean) => truth.into(),
        _ if matches!(truth, Cond::Unknown) && ways.iter().any(|way| matches!(way, Val::Unknown)) => Val::Unknown,
        (_, Some(levels)) => Val::Choice(Rc::new(Choice { cond, ways, truth, levels })),
        (_, None) => Val::Truth(truth),
    }
}

pub(super) fn is_boolean(value: &Val) -> bool {
    matches!(value, Val::Cond(_) | Val::Const(Value::Bool(_)))
}

impl Machine {
    /// `work` on `values`, once for each way that the choices among them can go.
    pub(super) fn either_way(&mut self, values: &[Val], work: &mut dyn FnMut(&mut Self, &[Val]) -> Val) -> Val {
        let Some(choice) = values.iter().find_map(|value| if let Val::Choice(own) = value { Some(own) } else { None })
        else {
            return work(self, values);
        };
        let [then, otherwise] = [(choice.cond.clone(), 0), (choice.cond.clone().not(), 1)].map(|(cond, side)| {
            let taken = |value: &Val| match value {
                Val::Choice(own) if Rc::ptr_eq(own, choice) => own.ways.get(side).cloned().unwrap_or_default(),
                other => other.clone(),
            };
            let values: Vec<Val> = values.iter().map(taken).collect();
            self.deeper(|own| own.under(Frame::If(cond), |own| own.either_way(&values, work)).0)
        });
        choose(choice.cond.clone(), then, otherwise)
    }
}
