//! `when`: whether a step is to be sent at all.

use serde_json::{Map, Value};

use super::call::Purpose;
use super::execution::Execution;
use super::round::Round;
use super::secrets::hide_in_check;
use crate::case::Step;
use crate::outcome::{CheckOutcome, ErrorKind, StepError};

impl Execution {
    pub(super) fn is_due(&self, step: &Step, locals: &Map<String, Value>) -> Result<bool, StepError> {
        let (Some(when), runner) = (&step.when, &self.runner) else { return Ok(true) };
        let lookup = self.state.lookup(runner.project(), runner.redactor(), locals);
        when.decide(&lookup, runner.lang()).map_err(|why| {
            runner.context().fault(
                ErrorKind::InvalidRequest,
                "when_unclear",
                &[("check", &self.shown_when(step)), ("why", &why)],
            )
        })
    }

    /// The round of a step that is not sent, because its `when` does not hold or cannot be decided.
    pub(super) fn not_due(&self, step: &Step) -> Option<Round> {
        match self.is_due(step, &self.frame.inputs) {
            Ok(true) => None,
            Ok(false) => {
                let mut round = self.skipped(step);
                round.outcome.unmet_when = Some(self.shown_when(step));
                Some(round)
            }
            Err(error) => Some(self.unsent(step, Purpose::Test, error)),
        }
    }

    fn shown_when(&self, step: &Step) -> String {
        let Some(when) = &step.when else { return String::new() };
        let mut shown = CheckOutcome { check: when.to_string(), ..CheckOutcome::default() };
        hide_in_check(when, &mut shown, self.runner.redactor());
        shown.check
    }
}
