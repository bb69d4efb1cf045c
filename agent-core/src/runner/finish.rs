//! The end of a case: clean-up, the record and the verdict.

use super::execution::{Done, Ending, Execution};
use super::failed_reads::FailedRead;
use super::journal::Next;
use super::record;
use super::round::Round;
use crate::case::Repetition;
use crate::outcome::{CaseOutcome, CheckOutcome, ErrorKind, StepOutcome, Verdict};
use crate::secret::Redact;

impl Execution {
    /// Runs the clean-up (also when interrupted), decides the verdict and journals the case.
    pub(crate) async fn finish(self, ending: Ending) -> CaseOutcome {
        self.conclude(ending).await.0
    }

    /// Also says what a resumed run would do with the case.
    pub(super) async fn conclude(mut self, ending: Ending) -> (CaseOutcome, Next) {
        self.cut |= ending.stopped.is_some() && self.runner.monitor().interrupt.is_triggered();
        let cleanups = self.clean_up().await;
        let next = self.next(&cleanups);
        let stopped = self.halted.take().or(ending.stopped).or_else(|| self.shortfall());
        let restarted = self.trail.is_restart().then(|| self.runner.context().say("restarted", &[]));

        // The steps of its flow say all there is to say of a `use` that has no checks.
        let is_idle = |round: &Round| round.outcome.checks.is_empty() && round.outcome.error.is_none();
        self.steps.retain(|done| !(done.ends_flow && done.rounds.iter().all(is_idle)));
        let is_clean = |round: &Round| {
            !round.outcome.went_wrong() && round.outcome.attempts.len() <= 1 && round.outcome.tolerated.is_empty()
        };
        let all_well = self.steps.iter().flat_map(|done| &done.rounds).chain(&cleanups).all(is_clean);
        if !all_well {
            self.keep_failed_reads();
        }
        let Self { runner, mut outcome, steps, amendable, started, .. } = self;
        let redactor = runner.redactor();
        let mut rounds: Vec<_> = steps.into_iter().filter_map(|done| joined(done, &runner)).chain(cleanups).collect();
        outcome.steps = rounds.iter_mut().map(|round| std::mem::take(&mut round.outcome)).collect();
        outcome.steps.iter_mut().for_each(|step| record::redact(step, redactor));
        outcome.uncovered = ending.uncovered;
        outcome.background = ending.background;
        outcome.read_by = ending.read_by;
        outcome.stopped = stopped;
        outcome.error = ending.error;
        outcome.warnings.extend(ending.warnings.into_iter().chain(restarted));
        outcome.duration_ms = started.elapsed().as_millis() as u64;
        // The reason quotes parts of the record, and a secret that was cut could not be recognised.
        outcome.hide_secrets(redactor);
        outcome.decide(runner.lang());

        let is_detailed = runner.is_detailed() || amendable || !all_well || outcome.verdict != Verdict::Pass;
        for (step, round) in outcome.steps.iter_mut().zip(&rounds) {
            match &round.exchange {
                Some(exchange) if is_detailed => record::add_detail(step, exchange, redactor),
                None if !is_detailed => record::drop_detail(step),
                _ => {}
            }
        }
        let outcome = redactor.redact(outcome);
        runner.journal().case(&outcome, next);
        (outcome.into_inner(), next)
    }

    /// A loop that ended early for a reason that a planner has since made no fault, or an interruption.
    fn shortfall(&self) -> Option<String> {
        if self.cut {
            return Some(self.runner.context().say("interrupted", &[]));
        }
        self.steps.iter().filter(|done| done.rounds.len() < done.planned && !done.is_retired()).find_map(|done| {
            let last = &done.rounds.get(done.reported_round())?.outcome;
            let values: [(&str, &dyn std::fmt::Display); 3] =
                [("n", &done.rounds.len()), ("count", &done.planned), ("name", &last.name)];
            let says_why = last.went_wrong() || last.skipped || last.checks.iter().any(CheckOutcome::is_undecided);
            (!says_why).then(|| self.runner.context().say("rounds_missing", &values))
        })
    }

    /// An interrupted case goes on from where it stopped, unless its clean-up has undone the steps so far. It then
    /// starts again, provided that this repeats no write whose effect is still there.
    fn next(&self, cleanups: &[Round]) -> Next {
        let rounds = || self.steps.iter().filter(|done| !done.is_retired()).flat_map(|done| &done.rounds);
        if !self.cut || self.halted.is_some() {
            return Next::Finished;
        }
        if cleanups.is_empty() && self.outcome.left_behind.is_empty() {
            return Next::Continue;
        }
        let mut made = vec!["unique"];
        for done in self.steps.iter().filter(|done| done.rounds.iter().any(|round| round.wrote && round.effect)) {
            let is_undone = done.rounds.iter().any(|round| round.cleanup.is_some());
            if !is_undone && !done.inputs.iter().any(|name| made.contains(&name.as_str())) {
                return Next::Finished;
            }
            made.extend(done.captures.iter().map(String::as_str));
        }
        let has_finding =
            rounds().any(|round| round.outcome.went_wrong() && !round.outcome.has_error(ErrorKind::Interrupted));
        if has_finding || !self.outcome.left_behind.is_empty() { Next::Finished } else { Next::Restart }
    }

    /// After a write, and the clean-up that followed it, the same read would be asking about something else.
    fn keep_failed_reads(&mut self) {
        if self.steps.iter().flat_map(|done| &done.rounds).any(|round| round.wrote || round.cleanup.is_some()) {
            return;
        }
        for (index, done) in self.steps.iter_mut().enumerate().filter(|(_, done)| !done.changes) {
            let locals = done.rounds.get(done.reported_round()).map(|round| round.locals.clone()).unwrap_or_default();
            if let Some(step) = done.failed.take().filter(|step| !matches!(step.repetition, Some(Repetition::Poll(_))))
            {
                let read = FailedRead { step: *step, state: self.state.clone(), locals };
                self.runner.failed_reads().keep(&self.outcome, index, read);
            }
        }
    }
}

/// A loop is one step on the record: the round that went wrong, or else the last, with the effort of all.
fn joined(mut done: Done, runner: &super::Runner) -> Option<Round> {
    let at = done.reported_round();
    let mut round = (at < done.rounds.len()).then(|| done.rounds.remove(at))?;
    let outcome = &mut round.outcome;
    for other in done.rounds {
        let StepOutcome { requests, duration_ms, started_ms, attempts, tolerated, .. } = other.outcome;
        if outcome.tolerated.is_empty() {
            outcome.tolerated = tolerated;
        }
        outcome.requests += requests;
        outcome.duration_ms += duration_ms;
        outcome.started_ms = outcome.started_ms.min(started_ms);
        if outcome.attempts.len() <= 1 && attempts.len() > 1 && !outcome.went_wrong() {
            outcome.attempts = attempts;
        }
    }
    if done.planned > 1 && outcome.went_wrong() {
        outcome.name =
            runner.context().say("round", &[("name", &outcome.name), ("n", &(at + 1)), ("count", &done.planned)]);
    }
    Some(round)
}
