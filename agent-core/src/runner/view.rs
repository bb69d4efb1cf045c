//! What a planner is told of a step that has run.

use super::context::Context;
use super::execution::Execution;
use super::judge::poll_of;
use crate::case::Step;
use crate::outcome::ErrorKind;
use crate::project::{Access, Project};
use crate::shape::Shape;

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
    pub(super) fn view(&self, index: usize, step: &Step) -> StepView {
        let Some(round) = self.steps.get(index).and_then(|done| done.rounds.get(done.reported_round())) else {
            return StepView { skipped: true, ..StepView::default() };
        };
        let outcome = &round.outcome;
        let error = outcome.error.as_ref();
        let problem = error.and_then(|error| match error.kind {
            // The message quotes the filled path, which may hold values from a response.
            ErrorKind::Refused => Some(refusal(step, self.runner.project())),
            ErrorKind::InvalidRequest | ErrorKind::Journal if outcome.requests == 0 => Some(error.message.clone()),
            ErrorKind::Capture => Some(error.message.clone()),
            _ => None,
        });
        let by_status = error.is_some_and(|error| matches!(error.kind, ErrorKind::HttpStatus | ErrorKind::Redirect));
        StepView {
            skipped: outcome.skipped,
            error: error.map(|error| error.kind),
            failed_status: outcome.http_status.filter(|status| by_status && *status >= 300),
            problem,
            shape: round.shape.clone(),
        }
    }
}

/// A name in a response can be a secret too: a map of sessions, say.
pub(super) fn shape(context: &Context, seen: &crate::check::Observation) -> Shape {
    let mut shape = Shape::of(seen.json.as_ref().ok(), &seen.text, &seen.headers);
    shape.fields.retain(|field| context.redactor().known(&field.path) == field.path);
    shape
}

fn refusal(step: &Step, project: &Project) -> String {
    match step.request().map(|request| project.access_of(request)) {
        Some(Access::Denied(reason)) => reason,
        Some(Access::Write) if poll_of(step).is_some() => "a write cannot be polled".to_owned(),
        Some(Access::NeedsPermission) => "it changes data, and writes are not allowed".to_owned(),
        _ => "its URL is not on the target's origin, or the project does not allow it".to_owned(),
    }
}
