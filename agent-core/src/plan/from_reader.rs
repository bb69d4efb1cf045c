//! The plan that the reader reaches by itself, with no model.

use super::steps::{Plan, Planned};
use crate::case::{Capture, Expectation, Step};
use crate::check::Subject;
use crate::outcome::Basis;
use crate::task::{Call, Claim, Clause, Meaning, Reading};

#[derive(Debug, Clone, Default)]
pub(crate) struct ReaderPlan {
    /// Step `n` makes call `n` of the reading.
    pub plan: Plan,
    /// The clauses that it does not carry out. With none, the reader understood the whole task.
    pub uncovered: Vec<String>,
}

impl ReaderPlan {
    pub(crate) fn of(reading: &Reading) -> Self {
        let quote = |call: usize| {
            let clause = reading.clauses.iter().find(|clause| clause.meaning.is_some() && clause.calls.contains(&call));
            clause.map(|clause| clause.text.clone())
        };
        // A read does no harm, and its shape may help. What comes after a write that is not made would mean nothing.
        let is_made =
            |(index, call): &(usize, &Call)| (call.method == "GET" && !call.may_write()) || quote(*index).is_some();
        let planned = |(index, call): (usize, &Call)| Planned {
            step: Step { name: Some(format!("step{}", index + 1)), ..call.step() },
            quote: quote(index),
        };
        let mut plan = Plan { steps: reading.calls.iter().enumerate().take_while(is_made).map(planned).collect() };
        let mut uncovered = Vec::new();
        for clause in &reading.clauses {
            if !carry_out(clause, &mut plan) {
                uncovered.push(clause.text.clone());
            }
        }
        Self { plan, uncovered }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.uncovered.is_empty()
    }
}

/// Adds the clause's checks, and tells whether the plan now does all that the clause says.
fn carry_out(clause: &Clause, plan: &mut Plan) -> bool {
    let count = plan.steps.len();
    match &clause.meaning {
        Some(Meaning::Directive) => true,
        Some(Meaning::Action) => clause.calls.iter().all(|call| *call < count),
        Some(Meaning::Expectation(claims)) if claims.iter().all(|claim| claim.call < count) => {
            claims.iter().for_each(|claim| add(claim, &clause.text, plan));
            !claims.is_empty()
        }
        _ => false,
    }
}

fn add(claim: &Claim, clause: &str, plan: &mut Plan) {
    if let Some(borrow) = claim.borrow.as_ref().filter(|borrow| plan.capture(&borrow.variable).is_none())
        && let Some(lender) = plan.steps.get_mut(borrow.call)
    {
        let (name, from) = (borrow.variable.clone(), Subject::Path(borrow.path.clone()).into());
        lender.step.captures.push(Capture {
            name,
            from,
            regex: None,
            secret: false,
            when: Vec::new(),
            optional: false,
        });
    }
    let Some(checks) = plan.steps.get_mut(claim.call).map(|planned| &mut planned.step.checks) else { return };
    if checks.iter().all(|known| *known.check != claim.check) {
        let basis = if claim.rule.is_some() { Basis::Rule } else { Basis::Verified };
        checks.push(Expectation { clause: Some(clause.to_owned()), basis, ..Expectation::new(claim.check.clone()) });
    }
}
