//! Judging a step again when a planner adds checks to it. Nothing is sent.

use std::time::Duration;

use hyper::header::HeaderMap;

use super::call::Purpose;
use super::exchange::Exchange;
use super::execution::Execution;
use super::journal::Place;
use super::judge::{Judged, judge, poll_of, unjudged};
use super::problems::misplaced_password;
use super::round::{Round, observe};
use super::secrets::is_secret_subject;
use super::view::StepView;
use crate::case::{Repetition, Step};
use crate::check::{Observation, Subject};
use crate::outcome::StepOutcome;
use crate::secret::MASK;
use crate::tools::http::{self, Outgoing};

impl Execution {
    /// Judges step `index` afresh against the response it got, now with `step`'s checks, captures and clean-up. Nothing
    /// is sent. A status that is now expected is no longer an error, and no longer holds up later steps.
    pub(crate) fn amend(&mut self, index: usize, step: &Step) -> StepView {
        let Some(done) = self.steps.get_mut(index).filter(|done| !done.is_retired()) else {
            return self.view(index, step);
        };
        done.captures = step.captures.iter().map(|capture| capture.name.clone()).collect();
        let mut rounds = std::mem::take(&mut done.rounds);
        for (number, round) in rounds.iter_mut().enumerate() {
            let place = Place { step: index, round: number, cleanup: None };
            if let Some(when) = round.outcome.unmet_when.take() {
                *round = self.skipped(step);
                round.outcome.unmet_when = Some(when);
            } else if round.outcome.skipped {
                *round = self.skipped(step);
                self.bind(step, round);
            } else if let Some(recalled) = self.recall_amendment(place, step) {
                *round = Round { locals: std::mem::take(&mut round.locals), ..recalled };
                self.apply(step, round);
            } else {
                self.judge_again(step, round);
                self.apply(step, round);
                self.save(place, step, round, true);
            }
        }
        if let Some(done) = self.steps.get_mut(index) {
            done.failed = rounds.iter().any(|round| round.outcome.went_wrong()).then(|| Box::new(step.clone()));
            done.rounds = rounds;
        }
        self.view(index, step)
    }

    fn judge_again(&mut self, step: &Step, round: &mut Round) {
        let runner = &self.runner;
        if let Some(problem) = misplaced_password(step) {
            return round.take(Judged {
                error: Some(runner.context().unbuildable(&problem)),
                ..unjudged(runner.context(), step, &self.state)
            });
        }
        let rebuilt = round.exchange.is_none().then(|| from_record(&round.outcome, step)).flatten();
        match round.exchange.as_deref().or(rebuilt.as_ref()) {
            Some(exchange) => round.take(judge(
                runner.context(),
                Some(runner.rounds().drift),
                step,
                exchange,
                &self.state,
                &round.locals,
                Purpose::Test,
            )),
            None => {
                // What was found before stands. The new checks are listed as not made.
                let known = &round.outcome.checks;
                let mut new = unjudged(runner.context(), step, &self.state).checks;
                new.retain(|check| known.iter().all(|old| old.check != check.check));
                round.outcome.checks.extend(new);
                if round.outcome.error.is_none() {
                    self.halted = Some(runner.context().say("lost_response", &[("name", &round.outcome.name)]));
                }
            }
        }
    }
}

/// The exchange as the journal holds it, if that is all that the step looks at: redaction must not change a result.
fn from_record(outcome: &StepOutcome, step: &Step) -> Option<Exchange> {
    let response = &outcome.response;
    let body = response.body.clone().filter(|body| !response.truncated && !body.is_string())?;
    let subjects = step.checks.iter().flat_map(|expectation| expectation.check.subjects());
    let is_kept = |subject: &Subject| match subject {
        Subject::Header(name) => {
            response.headers.iter().all(|(key, value)| !key.eq_ignore_ascii_case(name) || !value.contains(MASK))
        }
        Subject::Body | Subject::Cookie { .. } => false,
        other => !is_secret_subject(other),
    };
    let is_plain = poll_of(step).is_none() && !matches!(step.repetition, Some(Repetition::Paginate(_)));
    let duration = outcome.attempts.last().map_or(outcome.duration_ms, |attempt| attempt.duration_ms);
    let observation = observe(body, Duration::from_millis(duration));
    if !is_plain
        || observation.text.contains(MASK)
        || !subjects.chain(step.captures.iter().flat_map(|capture| capture.from.subjects())).all(is_kept)
    {
        return None;
    }
    let sent = outcome.request.method.parse().ok().zip(outcome.request.url.parse().ok());
    let sent = sent.map(|(method, url)| Outgoing {
        service: outcome.service.clone(),
        method,
        url,
        headers: HeaderMap::new(),
        payload: None,
        timeout: Duration::ZERO,
    });
    let observation = Observation { status: outcome.http_status, headers: response.headers.clone(), ..observation };
    // The record does not say whether a stream had ended, or whether `$` was made from something other than JSON.
    if !http::is_plain(&observation.headers) || step.request().is_some_and(|request| request.stream.is_some()) {
        return None;
    }
    Some(Exchange { sent, ..Exchange::of(Ok(observation)) })
}
