//! Executes cases and keeps the journal. Never the model.

use std::sync::Arc;

use serde_json::Value;

use crate::case::{Case, Problem, Step};
use crate::monitor::Monitor;
use crate::outcome::{CaseOutcome, ErrorKind, RunKind, RunOutcome, StepError};
use crate::phrases::Lang;
use crate::project::Project;
use crate::secret::Redactor;
use crate::shape::Shape;
use crate::tools::logs::Marks;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct RunnerError(String);

/// One run: its journal, client, log-ins and secrets. Clones share them.
#[derive(Clone)]
pub(crate) struct Runner {}

impl Runner {
    /// Begins a run with a new journal. `request` is whatever `resume` needs to make the same run again.
    pub(crate) fn begin(
        project: Arc<Project>,
        kind: RunKind,
        request: Value,
        lang: Lang,
        monitor: Monitor,
    ) -> Result<Self, RunnerError> {
        todo!()
    }

    /// A runner that journals nothing and leaves no folder: for `--dry-run`, `doctor` and `generate`.
    pub(crate) fn unrecorded(project: Arc<Project>, lang: Lang, monitor: Monitor) -> Result<Self, RunnerError> {
        todo!()
    }

    pub(crate) fn project(&self) -> &Arc<Project> {
        todo!()
    }
    pub(crate) fn redactor(&self) -> &Redactor {
        todo!()
    }
    pub(crate) fn journal(&self) -> &Journal {
        todo!()
    }
    pub(crate) fn monitor(&self) -> &Monitor {
        todo!()
    }
    pub(crate) fn marks(&self) -> &Marks {
        todo!()
    }
    pub(crate) fn lang(&self) -> Lang {
        todo!()
    }

    /// What would stop the case before it sends anything: an undefined variable, an unknown identity or query.
    pub(crate) fn problems(project: &Project, case: &Case) -> Vec<Problem> {
        todo!()
    }

    /// Starts a case from its heading (name, task, identity, variables); its steps follow one by one.
    /// In a resumed run, the steps that the journal holds for this `position` are replayed and not sent again.
    pub(crate) fn start(&self, heading: &Case, position: usize) -> Execution {
        todo!()
    }

    /// `start`, each `step`, `finish`.
    pub(crate) async fn run(&self, case: &Case, position: usize) -> CaseOutcome {
        todo!()
    }

    /// Sends a failed step's request once more, if it is a read; for diagnosis. `None` when it is not safe.
    pub(crate) async fn again(&self, case: &CaseOutcome, step: usize) -> Option<crate::outcome::StepOutcome> {
        todo!()
    }

    /// The outcome of the run around these cases: id, times, base URL, interruption, grouped drift warning.
    pub(crate) fn outcome(&self, cases: Vec<CaseOutcome>) -> RunOutcome {
        todo!()
    }

    /// Journals the final outcome, with its diagnoses. The run is then finished, unless it was interrupted.
    pub(crate) fn end(&self, outcome: &mut RunOutcome) {
        todo!()
    }
}

/// A case in progress. Steps are numbered from 0 in the order given.
pub(crate) struct Execution {}

/// All that a planner learns of a step: no value, and not whether its checks held.
#[derive(Debug, Clone, Default)]
pub(crate) struct StepView {
    /// It was not sent. After a failed check or a broken call, only reads that depend on nothing before them are.
    pub skipped: bool,
    pub error: Option<ErrorKind>,
    /// Only when the status is what made the call fail.
    pub failed_status: Option<u16>,
    /// Our own words when nothing was sent, or a capture found nothing. Never text from the response.
    pub problem: Option<String>,
    pub shape: Option<Shape>,
}

impl Execution {
    /// Keeps responses so that [`Execution::amend`] can judge them again. Replay does not need that.
    pub(crate) fn amendable(self) -> Self {
        todo!()
    }

    /// The user said yes to writes that are `Access::NeedsPermission`, from now on in this case.
    pub(crate) fn permit_writes(&mut self) {
        todo!()
    }

    pub(crate) async fn step(&mut self, step: &Step) -> StepView {
        todo!()
    }

    /// Judges step `index` afresh against the response it got, now with `step`'s checks, captures and clean-up. Nothing
    /// is sent. A status that is now expected is no longer an error, and no longer holds up later steps.
    pub(crate) fn amend(&mut self, index: usize, step: &Step) -> StepView {
        todo!()
    }

    /// Marks a rejected step `Role::Repaired`, so that it holds up nothing and stays out of the verdict.
    pub(crate) fn retire(&mut self, index: usize) {
        todo!()
    }

    /// Runs the clean-up (also when interrupted), decides the verdict and journals the case.
    pub(crate) async fn finish(self, ending: Ending) -> CaseOutcome {
        todo!()
    }
}

/// What only the planner or the case file knows; see the fields of `CaseOutcome`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Ending {
    pub uncovered: Vec<String>,
    pub stopped: Option<String>,
    pub error: Option<StepError>,
    pub warnings: Vec<String>,
}

/// Append-only JSON lines, redacted on the way in. Clones share the file.
#[derive(Clone, Default)]
pub(crate) struct Journal {}

impl Journal {
    /// An entry from above the runner. `show` renders these kinds:
    /// `task` {task, clauses: [text]}, `state` {state, planner}, `model` {purpose, key, message, usage},
    /// `tool` {name, arguments, accepted, result}, `turn` {input, response, tool_calls: [{name, arguments}]}.
    pub(crate) fn note(&self, kind: &str, data: Value) {
        todo!()
    }

    /// In a resumed run, the notes of that kind from before the interruption.
    pub(crate) fn earlier(&self, kind: &str) -> Vec<Value> {
        todo!()
    }
}
