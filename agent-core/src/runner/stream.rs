//! What a stream means for its step: whether the awaited thing came, and what can be said of one that is still open.

use super::exchange::Exchange;
use super::judge::{Judge, all_checks};
use crate::case::Step;
use crate::check::{Check, Comparison, Expr, Function, Quantifier, Segment, Subject, Test};
use crate::outcome::{CheckOutcome, ErrorKind, StepError};
use crate::text::print_duration;

impl Judge<'_> {
    /// The outcome of the step's `until`. It never holds on nothing, and is not tried on a response that is a failure.
    pub(super) fn awaited(&self, until: &Check, exchange: &Exchange) -> (CheckOutcome, Option<StepError>) {
        if !self.is_success() {
            return (self.skipped(until), None);
        }
        let (mut outcome, error) = self.check(until);
        let is_empty = self.observation.text.trim().is_empty();
        if !is_empty && outcome.passed != Some(false) {
            return (outcome, error);
        }
        let key = if exchange.is_open { "stream_timeout" } else { "stream_ended" };
        let note = self.context.say(key, &[("limit", &limit(exchange))]);
        let note = outcome.note.take().into_iter().fold(note, |note, own| format!("{note}; {own}"));
        (CheckOutcome { passed: Some(false), note: Some(note), ..outcome }, None)
    }

    /// The error of a step that cannot be judged by the part of its stream that came in time.
    pub(super) fn unfinished(&self, step: &Step, exchange: &Exchange) -> Option<StepError> {
        if !exchange.is_open || step.stream_until().is_some() {
            return None;
        }
        let fault = |key, check: &dyn std::fmt::Display| {
            self.context.fault(ErrorKind::Timeout, key, &[("limit", &limit(exchange)), ("check", check)])
        };
        if self.observation.bytes.is_empty() {
            return Some(fault("stream_silent", &""));
        }
        let is_listening = step.request().is_some_and(|request| request.stream.is_some());
        let unsettled = all_checks(step).find(|check| !is_listening && !check.sides().iter().all(is_lasting))?;
        Some(fault("stream_open", &self.skipped(unsettled).check))
    }
}

fn limit(exchange: &Exchange) -> String {
    exchange.sent.as_ref().map(|sent| print_duration(sent.timeout)).unwrap_or_default()
}

/// Whether a check that holds now would hold whatever events came later.
fn is_lasting(check: &Check) -> bool {
    let grows = |subject: &Subject| match subject {
        Subject::Path(path) => !matches!(path.segments().as_deref(), Some([Segment::Name(_), Segment::Index(0..), ..])),
        other => matches!(other, Subject::Body | Subject::Form(_) | Subject::Duration),
    };
    let is_settled = |expr: &Expr| !expr.subjects().into_iter().any(grows);
    let only_gains = match (&check.quantifier, &check.left, &check.test) {
        (Some(quantifier), left, _) => *quantifier == Quantifier::Any && matches!(left, Expr::Subject(_)),
        (None, Expr::Subject(Subject::Body), Test::Contains { negated: false, .. })
        | (None, Expr::Call(Function::Count, _), Test::Compare(Comparison::Gt | Comparison::Ge, _)) => true,
        (None, left, test) => is_settled(left) && *test != Test::Missing,
    };
    only_gains && check.test.right().is_none_or(is_settled)
}
