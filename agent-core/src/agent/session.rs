//! One task while it is being planned: the planner's draft, the plan that counts, and what has been sent.

use std::collections::HashSet;

use super::budget::Budget;
use super::models::Connected;
use super::progress::Progress;
use super::state::{PlannedBy, State};
use super::stop::Stop;
use crate::case::{Repetition, Step};
use crate::guard::{Guards, Refusal};
use crate::outcome::ReadBy;
use crate::plan::{self, History, Plan, Task, parts};
use crate::review::{Finding, Review};
use crate::runner::Runner;
use crate::task::{Call, Reading};

pub(super) struct Session {
    pub runner: Runner,
    pub models: Connected,
    pub strict: bool,
    pub task: Task,
    pub reading: Reading,
    pub budget: Budget,
    pub progress: Progress,
    pub planner: PlannedBy,
    pub refused_calls: u64,
    /// What the planner has proposed so far. The guards have passed it, and nobody else.
    pub draft: Plan,
    pub accepted: Option<Accepted>,
    /// How many steps of the accepted plan have been carried out for good; `None` until it has begun.
    pub fixed: Option<usize>,
    pub last_review: Option<(Plan, Review)>,
    /// The setbacks that the planner has been told of. Each is told once, so it can insist.
    pub told: HashSet<Told>,
}

/// A setback, by the number of the sent step that it is about.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Told {
    Doubt {
        step: usize,
        check: String,
    },
    /// Each capture is its name and its source, so that one which was mended and fails again is news.
    BrokenCapture {
        step: usize,
        captures: Vec<(String, String)>,
    },
    Rejection {
        step: usize,
    },
}

/// A plan that may run.
#[derive(Debug, Clone, Default)]
pub(super) struct Accepted {
    pub plan: Plan,
    pub uncovered: Vec<String>,
    pub background: Vec<String>,
    pub read_by: Option<ReadBy>,
}

/// Why a plan goes back to its planner.
pub(super) enum Setback {
    Refused(Refusal),
    /// The draft has been cleared.
    Findings(Vec<Finding>),
    /// These checks of the draft's step do not fit its shape, and have been taken off it.
    Doubts(usize, Vec<String>),
    BrokenCapture(usize),
    Rejected(usize),
}

impl Session {
    /// Clears the draft of all that has not been carried out.
    pub(super) fn clear_draft(&mut self) {
        self.draft = Plan { steps: self.history().fixed };
    }

    pub(super) fn history(&self) -> History {
        let (Some(accepted), Some(fixed)) = (&self.accepted, self.fixed) else { return History::default() };
        let name = |planned: &plan::Planned| planned.name().to_owned();
        let fixed: Vec<_> = accepted.plan.steps.iter().take(fixed).cloned().collect();
        let writes = fixed.iter().filter(|planned| parts::writes(self.runner.project(), &planned.step)).map(name);
        let set = self.progress.variables();
        let captures = fixed.iter().flat_map(|planned| &planned.step.captures).map(|capture| capture.name.clone());
        History {
            writes: writes.collect(),
            accepted: accepted.plan.steps.iter().map(name).collect(),
            unset: captures.filter(|name| !set.contains_key(name)).collect(),
            fixed,
        }
    }

    /// What the guards refuse in `plan`, by the step's name.
    pub(super) fn refusals(&self, plan: &Plan) -> Vec<(String, Refusal)> {
        let calls: Vec<Step> = self.reading.calls.iter().map(Call::step).collect();
        Guards { project: self.runner.project(), task: &self.task, calls: &calls }.refusals(plan)
    }

    /// Sends the plain reads that the draft begins with, for their shapes. No check runs, since none counts yet.
    pub(super) async fn explore(&mut self) -> Result<(), Stop> {
        if self.fixed.is_some() || self.progress.is_dry() {
            return Ok(());
        }
        self.screen(&self.draft)?;
        self.progress.align(&self.draft);
        for (index, planned) in self.draft.clone().steps.into_iter().enumerate() {
            // Without its check, a refusal that the step expects would be retried.
            let is_plain = matches!(planned.step.repetition, None | Some(Repetition::Paginate(_)))
                && planned.step.when.is_none()
                && planned.step.stream_until().is_none()
                && planned.step.flow().is_none()
                && !parts::expects_refusal(&planned.step);
            let has_stopped = self.progress.sent().iter().take(index).any(|sent| sent.view.error.is_some());
            if has_stopped || !is_plain || parts::writes(self.runner.project(), &planned.step) {
                break;
            }
            self.put(index, Step { checks: Vec::new(), ..planned.step }).await?;
        }
        Ok(())
    }

    /// Sends step `index`, or amends it if it has been sent. The reader learns its shape.
    pub(super) async fn put(&mut self, index: usize, step: Step) -> Result<(), Stop> {
        if index < self.progress.sent().len() {
            self.progress.amend(index, &step);
        } else if !self.progress.is_dry() {
            self.may_go_on()?;
            if index == 0 {
                State::Execute.enter(self.runner.journal(), self.planner);
            }
            self.progress.send(step).await;
        }
        let (project, sent) = (self.runner.project(), self.progress.sent().get(index));
        if let Some((sent, shape)) = sent.and_then(|sent| Some((sent, sent.shape()?)))
            && let Some(call) =
                self.reading.calls.iter().position(|call| plan::is_call(project, &sent.step, &call.step()))
        {
            self.reading.learn(project, call, shape);
        }
        Ok(())
    }

    /// Whoever made the plan, it does no more than the task's author may.
    pub(super) fn screen(&self, plan: &Plan) -> Result<(), Stop> {
        let project = self.runner.project();
        let objection = project.screen.and_then(|screen| screen(project, plan.clone().into_steps()));
        objection.map_or(Ok(()), |objection| Err(Stop::Screened(objection)))
    }

    pub(super) fn may_go_on(&self) -> Result<(), Stop> {
        if self.runner.monitor().interrupt.is_triggered() { Err(Stop::Interrupted) } else { self.budget.has_time() }
    }
}
