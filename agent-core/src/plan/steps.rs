//! The steps of a plan, each with the words that ask for it.

use crate::case::{Capture, Expectation, Step};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Plan {
    pub steps: Vec<Planned>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Planned {
    /// Named once it is in a plan. The `clause` of each check is its quote.
    pub step: Step,
    /// The words of the task that ask for the step, or that need it. A write must have them.
    pub quote: Option<String>,
}

impl Planned {
    pub(crate) fn name(&self) -> &str {
        self.step.name.as_deref().unwrap_or_default()
    }
}

impl Plan {
    pub(crate) fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub(crate) fn checks(&self) -> impl Iterator<Item = &Expectation> {
        self.steps.iter().flat_map(|planned| &planned.step.checks)
    }

    pub(crate) fn quotes(&self) -> impl Iterator<Item = &String> {
        let of_steps = self.steps.iter().filter_map(|planned| planned.quote.as_ref());
        of_steps.chain(self.checks().filter_map(|expectation| expectation.clause.as_ref()))
    }

    /// Whether the plans differ at most in their names, their quotes and the order of a step's checks.
    pub(crate) fn is_same_test(&self, other: &Self) -> bool {
        let bare = |planned: &Planned| {
            let mut checks: Vec<String> = planned.step.checks.iter().map(|one| one.check.to_string()).collect();
            checks.sort();
            (Step { name: None, checks: Vec::new(), ..planned.step.clone() }, checks)
        };
        self.steps.iter().map(bare).eq(other.steps.iter().map(bare))
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.steps.iter().position(|planned| planned.name() == name)
    }

    /// The step that captures `variable`, and how.
    pub(crate) fn capture(&self, variable: &str) -> Option<(usize, &Capture)> {
        self.steps.iter().enumerate().find_map(|(index, planned)| {
            Some((index, planned.step.captures.iter().find(|capture| capture.name == variable)?))
        })
    }

    pub(crate) fn into_steps(self) -> Vec<Step> {
        self.steps.into_iter().map(|planned| planned.step).collect()
    }
}
