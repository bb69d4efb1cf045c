//! The steps of a plan that have been given to the runner so far.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::case::Step;
use crate::outcome::ErrorKind;
use crate::plan::{Plan, flows, parts};
use crate::project::Access;
use crate::runner::{Execution, Runner, StepView};
use crate::secret::Redacted;
use crate::shape::Shape;

/// Asks the user whether a write, given as `METHOD /path`, may be sent.
pub(crate) type Consent = Arc<dyn Fn(&Redacted<String>) -> bool + Send + Sync>;

pub(super) struct Progress {
    runner: Runner,
    /// `None` in a dry run.
    execution: Option<Execution>,
    consent: Option<Consent>,
    /// One for each of the plan's first steps.
    sent: Vec<Sent>,
}

pub(super) struct Sent {
    /// Its number in the execution.
    pub number: usize,
    /// With the checks that have run.
    pub step: Step,
    pub view: StepView,
}

impl Sent {
    /// The shape of its answer, if the call worked.
    pub(super) fn shape(&self) -> Option<&Shape> {
        self.view.shape.as_ref().filter(|_| matches!(self.view.error, None | Some(ErrorKind::Capture)))
    }
}

impl Progress {
    pub(super) fn new(runner: Runner, execution: Option<Execution>, consent: Option<Consent>) -> Self {
        Self { runner, execution, consent, sent: Vec::new() }
    }

    pub(super) fn is_dry(&self) -> bool {
        self.execution.is_none()
    }

    pub(super) fn has_failed_check(&self) -> bool {
        self.execution.as_ref().is_some_and(Execution::has_failed_check)
    }

    /// What the steps have captured so far.
    pub(super) fn variables(&self) -> Map<String, Value> {
        self.execution.as_ref().map(Execution::variables).unwrap_or_default()
    }

    pub(super) fn sent(&self) -> &[Sent] {
        &self.sent
    }

    /// The steps that were sent just as `plan` begins.
    pub(super) fn shared_with(&self, plan: &Plan) -> &[Sent] {
        let mut count = 0;
        for (sent, planned) in self.sent.iter().zip(&plan.steps) {
            if parts::request(&sent.step) != parts::request(&planned.step) {
                break;
            }
            count += 1;
            // The steps after it may have used a value that is now taken from elsewhere.
            let is_used = |name: &String| self.sent.iter().skip(count).any(|later| later.step.inputs().contains(name));
            if sent.step.captures.iter().any(|old| !planned.step.captures.contains(old) && is_used(&old.name)) {
                break;
            }
        }
        self.sent.get(..count).unwrap_or_default()
    }

    /// Sets aside the sent steps that `plan` does not begin with. They stay on the record, outside the verdict.
    pub(super) fn align(&mut self, plan: &Plan) {
        let shared = self.shared_with(plan).len();
        for stale in self.sent.drain(shared..) {
            self.execution.iter_mut().for_each(|execution| execution.retire(stale.number));
        }
    }

    pub(super) async fn send(&mut self, step: Step) {
        let mut is_allowed = false;
        for part in flows::spelt_out(self.runner.project(), &step) {
            is_allowed |= self.ask_consent(&part).await;
        }
        let Some(execution) = &mut self.execution else { return };
        if is_allowed {
            execution.permit_writes();
        }
        let (number, view) = execution.step(&step).await;
        self.sent.push(Sent { number, step, view });
    }

    /// Judges a sent step again if it has gained checks or captures. Nothing is sent.
    pub(super) fn amend(&mut self, index: usize, step: &Step) {
        let sent = self.sent.get_mut(index).filter(|sent| sent.step != *step);
        if let (Some(sent), Some(execution)) = (sent, &mut self.execution) {
            (sent.view, sent.step) = (execution.amend(sent.number, step), step.clone());
        }
    }

    pub(super) fn into_execution(self) -> Option<Execution> {
        self.execution
    }

    async fn ask_consent(&mut self, step: &Step) -> bool {
        let Some(request) = step.request().filter(|_| !self.is_dry()) else { return false };
        let needs_it = self.runner.project().access_of(request) == Access::NeedsPermission;
        let Some(consent) = self.consent.take_if(|_| needs_it) else { return false };
        let body = step.to_value().get("json").map(Value::to_string).unwrap_or_default();
        let write = crate::case::on_service(step.service(), format!("{} {} {body}", request.method, request.target));
        let write = self.runner.redactor().redact_line(&crate::text::printable(write.trim_end()));
        tokio::task::spawn_blocking(move || consent(&write)).await.unwrap_or(false)
    }
}
