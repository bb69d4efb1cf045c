//! Asking again until something is so.

use std::time::{Duration, Instant};

use serde_json::{Map, Value};

use super::call::Purpose;
use super::context::Context;
use super::exchange::Exchange;
use super::judge::Judge;
use super::round::{Prepared, RoundRunner};
use super::variables::CaseState;
use crate::case::{Poll, Step};
use crate::outcome::{CheckOutcome, StepError};
use crate::text::print_duration;

/// The last request leaves when the time is up, and has this long to come back.
const LAST_ANSWER: Duration = Duration::from_secs(1);

impl RoundRunner<'_> {
    /// The last exchange, carrying the check that says how the wait ended.
    pub(super) async fn poll(
        &self,
        poll: &Poll,
        prepared: &Prepared,
        step: &Step,
        state: &mut CaseState,
        locals: &Map<String, Value>,
        purpose: Purpose,
    ) -> Exchange {
        let started = Instant::now();
        let mut earlier = None;
        loop {
            let mut exchange = self.perform(prepared, step, state, locals, purpose).await.after(earlier);
            let left = poll.timeout.saturating_sub(started.elapsed());
            match ending(self.context, poll, &exchange, step, state, locals, started.elapsed()) {
                Ok(None) => {}
                Ok(Some(check)) => return Exchange { checks: vec![check], ..exchange },
                Err(None) => return exchange,
                Err(Some(error)) => return Exchange { result: Err(error), ..exchange },
            }
            self.context.progress("polling", &[("check", &poll.until)]);
            if let Err(error) = self.context.pause(poll.every.min(left), purpose).await {
                exchange.result = Err(error);
                return exchange;
            }
            earlier = Some(exchange);
        }
    }
}

/// The check that ends the wait, if it is over. `Err(None)` when the exchange itself is the error.
fn ending(
    context: &Context,
    poll: &Poll,
    exchange: &Exchange,
    step: &Step,
    state: &CaseState,
    locals: &Map<String, Value>,
    waited: Duration,
) -> Result<Option<CheckOutcome>, Option<StepError>> {
    let out_of_time = waited >= poll.timeout;
    let observation = exchange.result.as_ref().map_err(|_| None)?;
    let judge = Judge::new(context, exchange, observation, state.lookup(context.project(), context.redactor(), locals));
    if !judge.is_left_to_checks(step) {
        return if judge.is_awaited(step) && !out_of_time { Ok(None) } else { Err(None) };
    }
    let fatal = poll.fail_if.as_ref().filter(|check| judge.holds(check));
    let (mut until, unreadable) = judge.check(&poll.until);
    until.line = step.line;
    let note = match (fatal, until.passed) {
        (Some(check), _) => context.say("poll_stopped", &[("check", check)]),
        (None, Some(true)) if waited > poll.timeout.saturating_add(LAST_ANSWER) => {
            context.say("poll_late", &[("limit", &print_duration(poll.timeout)), ("ms", &waited.as_millis())])
        }
        (None, Some(true)) => return Ok(Some(CheckOutcome { automatic: state.planned, ..until })),
        // A job that is still running may well answer with no body.
        (None, _) if !out_of_time => return Ok(None),
        (None, None) if until.is_undecided() => return Ok(Some(until)),
        (None, None) if judge.is_success() => return Err(unreadable),
        (None, _) => {
            context.say("poll_timeout", &[("limit", &print_duration(poll.timeout)), ("n", &exchange.requests)])
        }
    };
    let note = match judge.said().filter(|said| until.note.as_ref().is_none_or(|own| !own.contains(said))) {
        Some(said) => context.say("poll_saying", &[("note", &note), ("said", &said)]),
        None => note,
    };
    let note = until.note.take().into_iter().fold(note, |note, own| format!("{note}; {own}"));
    Ok(Some(CheckOutcome { passed: Some(false), note: Some(note), ..until }))
}
