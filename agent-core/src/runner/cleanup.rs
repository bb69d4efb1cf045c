//! Undoing what a case did, last step first.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::call::Purpose;
use super::execution::{Execution, variables_of};
use super::identity::{ANONYMOUS, INVALID};
use super::journal::Place;
use super::round::Round;
use super::variables::round_count;
use crate::case::{Action, As, Step, Weight, on_service};
use crate::outcome::{CheckOutcome, ErrorKind, Role};
use crate::template;

/// A clean-up whose step may have taken effect.
pub(super) struct Pending {
    step: Step,
    /// The variables as they were then: the next round of a loop captures others under the same names.
    bound: Map<String, Value>,
    /// `DELETE /orders/7`, redacted.
    pub label: String,
    /// Why it cannot be sent.
    obstacle: Option<String>,
}

/// Why a clean-up left its data behind, in the words of the report.
struct NotUndone(String);

impl Execution {
    pub(super) fn pending(&self, of: &Step, round: &Round) -> Option<Arc<Pending>> {
        let mut step = Step::clone(of.cleanup.as_ref().filter(|_| round.effect)?);
        // If `anonymous` or `invalid` was wrongly allowed to create something, the case's own identity removes it.
        let is_stranger = |who: &&As| matches!(who, As::Named(name) if name == ANONYMOUS || name == INVALID);
        step.identity = step.identity.or_else(|| of.identity.as_ref().filter(|who| !is_stranger(who)).cloned());

        let used = variables_of(&step);
        let mut bound = round.locals.clone();
        let is_own_capture = |used: &&String| of.captures.iter().any(|capture| capture.name == **used);
        // A capture that was not due keeps an earlier step's value, which names something else.
        for name in used.iter().filter(|name| !is_own_capture(name) || round.captured.contains_key(*name)) {
            if let Some(value) = self.state.bindings.get(name).cloned().flatten() {
                bound.entry(name).or_insert(value);
            }
        }
        let missing = used.iter().filter(is_own_capture).find(|used| !bound.contains_key(*used));
        let runner = &self.runner;
        let label = runner.redactor().text(&match &step.action {
            Action::Request(request) => {
                let lookup = self.state.lookup(runner.project(), runner.redactor(), &bound);
                let target = template::fill_target(&request.target, &lookup).ok().filter(|_| missing.is_none());
                on_service(step.service(), format!("{} {}", request.method, target.as_ref().unwrap_or(&request.target)))
            }
            other => other.title(),
        });

        let name = &round.outcome.name;
        // A response that looks like a failure and gives no id is taken to have created nothing.
        if missing.is_some() && round.outcome.checks.iter().any(CheckOutcome::is_undecided) {
            return None;
        }
        // An envelope that reports an error with a 200 may mean "exists already", and then the thing is not ours.
        let is_doubtful = round.outcome.failed_checks().any(|check| check.automatic)
            && !used.iter().any(|used| used == "unique" || is_own_capture(&used));
        let has_held = |text: &str| round.outcome.checks.iter().any(|c| c.check == text && c.passed == Some(true));
        let is_unproven = of.checks.iter().any(|own| own.weight == Weight::Guard && !has_held(own.check.text()));
        let cause = self.obstacle(&step).or_else(|| match missing {
            Some(missing) => Some(runner.context().say("unknown_effect", &[("step", name), ("name", missing)])),
            None if is_unproven => Some(runner.context().say("unproven", &[("step", name)])),
            None => is_doubtful.then(|| runner.context().say("not_ours", &[("step", name)])),
        });
        Some(Arc::new(Pending { step, bound, label, obstacle: cause }))
    }

    /// Runs every registered clean-up, whatever becomes of the others. Gives their rounds, and lists what is left.
    pub(super) async fn clean_up(&mut self) -> Vec<Round> {
        let rounds = self.steps.iter().enumerate().flat_map(|(step, done)| {
            let rounds = done.rounds.iter().enumerate();
            rounds.filter_map(move |(round, of)| Some((Place { step, round, cleanup: None }, of.cleanup.clone()?)))
        });
        let mut done = Vec::new();
        for (place, pending) in rounds.collect::<Vec<_>>().into_iter().rev() {
            if let Err(NotUndone(cause)) = self.undo(place, &pending, &mut done).await {
                self.leave_behind(&pending.label, &cause);
            }
        }
        for label in self.trail.unreached_cleanups() {
            self.leave_behind(&label, &self.runner.context().say("unreached", &[]));
        }
        done
    }

    async fn undo(&mut self, of: Place, pending: &Pending, done: &mut Vec<Round>) -> Result<(), NotUndone> {
        let step = &pending.step;
        let was_sent = self.trail.holds(Place { cleanup: Some(0), ..of });
        if !was_sent
            && pending.obstacle.is_none()
            && !self.is_due(step, &pending.bound).map_err(|why| NotUndone(why.message))?
        {
            return Ok(());
        }
        if !was_sent && self.is_needless(of, pending) {
            return Ok(());
        }
        for number in 0..round_count(step) {
            let place = Place { cleanup: Some(number), ..of };
            let was_begun = self.trail.holds(place);
            let mut round = match (self.recall(place, step, Purpose::Cleanup), &pending.obstacle) {
                (Some(round), _) => round,
                (None, Some(obstacle)) => return Err(NotUndone(obstacle.clone())),
                (None, None) if was_begun => {
                    return Err(NotUndone(self.runner.context().say("changed", &[("name", &pending.label)])));
                }
                (None, None) => {
                    self.runner.progress(pending.label.clone());
                    let locals = self.locals(step, place, pending.bound.clone());
                    let mut round = self.send(place, step, &locals, Purpose::Cleanup).await;
                    round.locals = locals;
                    self.save(place, step, &round, false);
                    round
                }
            };
            if self.was_done_already(of, step, &round, done) {
                (round.outcome.error, round.outcome.success) = (None, true);
            }
            let failed = round.outcome.failed_checks().next();
            let cause = (round.outcome.error.as_ref().map(|error| error.message.clone()))
                .or_else(|| failed.map(|check| self.runner.context().say("check_failed", &[("check", &check.check)])));
            done.push(round);
            cause.map(NotUndone).map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// All that a DELETE with no body asks for, and who asks.
    pub(super) fn deletion(&self, step: &Step, locals: &Map<String, Value>) -> Option<String> {
        let request = step.request().filter(|request| request.method == "DELETE" && request.body.is_none())?;
        let lookup = self.state.lookup(self.runner.project(), self.runner.redactor(), locals);
        let target = template::fill_target(&request.target, &lookup).ok()?;
        let rest =
            [&request.query, &request.headers].map(|own| template::fill_value(&own.clone().into(), &lookup).ok());
        Some(format!("{:?}", (&step.identity, &request.service, target, rest)))
    }

    /// Whether the case's last write was this very deletion. The id may be somebody else's by now, since some databases
    /// give the number of a deleted row to the next one.
    fn is_needless(&self, of: Place, pending: &Pending) -> bool {
        let mut later = self.steps.iter().skip(of.step + 1).flat_map(|done| &done.rounds);
        let deleted = later.rfind(|round| round.wrote && round.effect).and_then(|round| round.deleted.as_ref());
        let is_plain = pending.step.checks.is_empty() && pending.step.repetition.is_none();
        is_plain && deleted.is_some() && deleted == self.deletion(&pending.step, &pending.bound).as_ref()
    }

    /// Whether the clean-up was refused only because a later step, or one of the clean-ups that are `done`, had made the
    /// same request: some services answer 403 for a thing that is gone, or 409 to a second cancellation.
    fn was_done_already(&self, of: Place, cleanup: &Step, refused: &Round, done: &[Round]) -> bool {
        let (outcome, request) = (&refused.outcome, &refused.outcome.request);
        let is_refusal = matches!(outcome.http_status, Some(400..500)) || outcome.has_error(ErrorKind::Rejected);
        // With a body, one URL can stand for many things.
        let body = |round: &Round| Some(round.exchange.as_ref()?.sent.as_ref()?.payload.as_ref()?.bytes.clone());
        let has_no_body = cleanup.request().is_some_and(|request| request.body.is_none());
        let is_same_thing = |write: &&Round| {
            write.outcome.request.url == request.url
                && (has_no_body || (body(write).is_some() && body(write) == body(refused)))
        };
        let has_worked = |write: &Round| {
            write.outcome.request.method == request.method
                && write.effect
                && write.outcome.success
                && matches!(write.outcome.http_status, Some(200..300))
        };
        let later = self.steps.iter().skip(of.step + 1).flat_map(|done| &done.rounds).chain(done);
        // A clean-up that was itself excused has changed nothing.
        let last = later
            .filter(|round| round.wrote && (round.effect || round.outcome.role == Role::Test))
            .rfind(is_same_thing);
        cleanup.checks.is_empty() && is_refusal && last.is_some_and(has_worked)
    }

    fn leave_behind(&mut self, label: &str, cause: &str) {
        let entry = self.runner.context().say("not_cleaned", &[("request", &label), ("cause", &cause)]);
        self.outcome.left_behind.push(entry);
    }
}
