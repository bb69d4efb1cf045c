//! What guards may look at, and the order in which they are asked.

use super::refusal::{Code, Refusal, refuse};
use super::{checks, cleanup, flows, ids, sending};
use crate::case::{Capture, Repetition, Step};
use crate::plan::{self, Plan, Planned, Task, parts};
use crate::project::Project;

const MOST_STEPS: usize = 60;

pub(crate) struct Guards<'a> {
    pub project: &'a Project,
    pub task: &'a Task,
    /// The calls that the reader found in the task.
    pub calls: &'a [Step],
}

/// One step in its place.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub project: &'a Project,
    pub task: &'a Task,
    /// The steps whose captures it can use.
    pub before: &'a [Planned],
    pub step: &'a Step,
}

impl Guards<'_> {
    /// Each refused step's name, with the first reason.
    pub(crate) fn refusals(&self, plan: &Plan) -> Vec<(String, Refusal)> {
        let steps = plan.steps.iter().enumerate();
        steps.filter_map(|(index, planned)| Some((planned.name().to_owned(), self.step(plan, index).err()?))).collect()
    }

    fn step(&self, plan: &Plan, index: usize) -> Result<(), Refusal> {
        let Some((before, [planned, ..])) = plan.steps.split_at_checked(index) else { return Ok(()) };
        if index >= MOST_STEPS {
            return refuse(Code::TooManySteps, &[("most", &MOST_STEPS)]);
        }
        // The steps of a flow stand before the step that uses it, so that their captures are traced like any other.
        let open = |planned: &Planned| {
            plan::flows::spelt_out(self.project, &planned.step).into_iter().map(|step| Planned { step, quote: None })
        };
        let before: Vec<Planned> = before.iter().flat_map(open).collect();
        let with_own: Vec<Planned> = before.iter().cloned().chain(open(planned)).collect();
        let view = View { project: self.project, task: self.task, before: &before, step: &planned.step };
        if !self.calls.iter().any(|call| plan::is_call(self.project, view.step, call)) {
            sending::guard(view)?;
            ids::guard(view)?;
        }
        let with_flow = with_own.split_last().map_or(&[][..], |(_, rest)| rest);
        flows::guard(view, with_flow)?;
        let view = View { before: with_flow, ..view };
        sending::guard_captures(view)?;
        checks::guard(view)?;
        // A clean-up sees the captures of its own step too.
        cleanup::guard(View { before: &with_own, ..view })
    }
}

/// Each check and each write quotes the task. Only a plan that the reader reached too may do without.
pub(crate) fn missing_quote(project: &Project, plan: &Plan) -> Option<Refusal> {
    let writes = plan.steps.iter().filter(|planned| planned.quote.is_none() && parts::writes(project, &planned.step));
    let checks = plan.checks().filter(|expectation| expectation.clause.is_none());
    let bare: Vec<String> = (writes.map(|planned| format!("step `{}`", planned.name())))
        .chain(checks.map(|expectation| format!("`{}`", expectation.check)))
        .collect();
    (!bare.is_empty()).then(|| Refusal::new(Code::NoQuote, &[("what", &bare.join(", "))]))
}

impl<'a> View<'a> {
    /// Whether the variable has a value when the step begins.
    pub(super) fn defines(self, variable: &str) -> bool {
        self.project.vars.contains_key(variable)
            || self.task.earlier.variables.contains_key(variable)
            || self.capture(variable).is_some()
    }

    /// The last step before this one that captures `variable`, and how.
    pub(super) fn capture(self, variable: &str) -> Option<(Self, &'a Capture)> {
        self.before.iter().enumerate().rev().find_map(|(index, planned)| {
            let capture = planned.step.captures.iter().find(|capture| capture.name == variable)?;
            Some((Self { before: self.before.get(..index)?, step: &planned.step, ..self }, capture))
        })
    }

    /// The variables of the step's own loop.
    pub(super) fn loop_variables(self) -> Vec<&'a str> {
        match &self.step.repetition {
            Some(Repetition::Repeat(_)) => vec!["index"],
            Some(Repetition::Each(lists)) => lists.iter().map(|list| list.0.as_str()).chain(["index"]).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn writes(self) -> bool {
        parts::writes(self.project, self.step)
    }
}
