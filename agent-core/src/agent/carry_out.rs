//! Runs the accepted plan, and stops where its planner could mend a wrong guess before that becomes a verdict.

use super::session::{Session, Setback, Told};
use super::stop::Stop;
use crate::case::{Expectation, Repetition, Step};
use crate::outcome::{Basis, ErrorKind};
use crate::plan::{self, parts};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Planner {
    Listening,
    /// Nobody will mend anything, so a doubtful check is left untested.
    Gone,
}

/// Gives `None` at the end of the plan.
pub(super) async fn run(session: &mut Session, planner: Planner) -> Result<Option<Setback>, Stop> {
    let Some(plan) = session.accepted.as_ref().map(|accepted| accepted.plan.clone()) else { return Ok(None) };
    session.screen(&plan)?;
    session.progress.align(&plan);
    for (index, planned) in plan.steps.iter().enumerate() {
        session.fixed = Some(index.max(session.fixed.unwrap_or_default()));
        let step = &planned.step;
        let doubted = judge(session, index, step).await?;
        set_aside(session, index, &doubted);
        let is_open = planner == Planner::Listening && !session.progress.has_failed_check();
        let setback = if is_open { setback(session, index, doubted) } else { None };
        if !(matches!(setback, Some(Setback::Rejected(_))) && may_be_replaced(session, index)) {
            session.fixed = session.fixed.max(Some(index + 1));
        }
        if let (Some(_), Some(accepted)) = (&setback, &session.accepted) {
            session.draft = accepted.plan.clone();
            return Ok(setback);
        }
    }
    Ok(None)
}

/// What the reads that went ahead show to be wrong with the draft. Mending that first saves a review.
pub(super) fn before_review(session: &mut Session) -> Option<Setback> {
    if session.fixed.is_some() {
        return None;
    }
    (0..session.progress.shared_with(&session.draft).len()).find_map(|index| {
        let step = session.draft.steps.get(index)?.step.clone();
        let doubted = doubts(session, index, &step);
        if doubted.is_empty() {
            // A step that says how its call is to end is judged by that check, and is not the planner's to repair.
            let is_judged = step.checks.iter().any(|expectation| parts::names_result(&expectation.check));
            return if is_judged { None } else { rejection(session, index) };
        }
        session.draft.steps.get_mut(index)?.step.checks.retain(|expectation| !doubted.contains(expectation));
        Some(tell_doubts(session, index, &doubted))
    })
}

/// Sends the step and runs its checks, except for the doubtful ones, which it gives back.
async fn judge(session: &mut Session, index: usize, step: &Step) -> Result<Vec<Expectation>, Stop> {
    let has_run = |session: &Session, one: &Expectation| {
        session.progress.sent().get(index).is_some_and(|sent| sent.step.checks.iter().any(|old| old.check == one.check))
    };
    let is_sure = |one: &&Expectation| has_run(session, one) || !is_guess(session, step, one);
    let sure = step.checks.iter().filter(is_sure).cloned().collect();
    session.put(index, Step { checks: sure, ..step.clone() }).await?;

    let mut doubted = doubts(session, index, step);
    doubted.retain(|one| !has_run(session, one));
    let others = step.checks.iter().filter(|one| !doubted.contains(one)).cloned().collect();
    session.progress.amend(index, &Step { checks: others, ..step.clone() });
    // Once the verdict is settled, the saved case is better off whole.
    if session.progress.has_failed_check() {
        session.progress.amend(index, step);
        doubted.clear();
    }
    Ok(doubted)
}

/// Whether the check rests on a model's idea of the response. A loop has many responses, and is not looked into.
fn is_guess(session: &Session, step: &Step, expectation: &Expectation) -> bool {
    expectation.basis == Basis::Model
        && !matches!(step.repetition, Some(Repetition::Repeat(_) | Repetition::Each(_)))
        && !plan::is_in_spec(session.runner.project(), step, &expectation.check)
}

fn doubts(session: &Session, index: usize, step: &Step) -> Vec<Expectation> {
    let Some(sent) = session.progress.sent().get(index) else { return Vec::new() };
    let is_doubtful = |one: &&Expectation| {
        is_guess(session, step, one)
            && !session.told.contains(&Told::Doubt { step: sent.number, check: one.check.to_string() })
            && sent.shape().is_some_and(|shape| plan::is_doubtful(&one.check, shape, &session.task))
    };
    step.checks.iter().filter(is_doubtful).cloned().collect()
}

/// Until the planner puts them back, what they were for is not tested.
fn set_aside(session: &mut Session, index: usize, doubted: &[Expectation]) {
    let Some(accepted) = &mut session.accepted else { return };
    if let Some(planned) = accepted.plan.steps.get_mut(index) {
        planned.step.checks.retain(|expectation| !doubted.contains(expectation));
    }
    for quote in doubted.iter().filter_map(|expectation| expectation.clause.clone()) {
        accepted.uncovered.extend(Some(quote).filter(|quote| !accepted.uncovered.contains(quote)));
    }
}

fn setback(session: &mut Session, index: usize, doubted: Vec<Expectation>) -> Option<Setback> {
    if !doubted.is_empty() {
        return Some(tell_doubts(session, index, &doubted));
    }
    let sent = session.progress.sent().get(index)?;
    match sent.view.error? {
        ErrorKind::Capture => {
            let captures = sent.step.captures.iter().map(|one| (one.name.clone(), one.from.to_string())).collect();
            session
                .told
                .insert(Told::BrokenCapture { step: sent.number, captures })
                .then_some(Setback::BrokenCapture(index))
        }
        ErrorKind::InvalidRequest => rejection(session, index),
        // A step with checks is the test itself, and another try could hide the fault that it found.
        _ if sent.step.checks.is_empty() => rejection(session, index),
        _ => None,
    }
}

fn tell_doubts(session: &mut Session, index: usize, doubted: &[Expectation]) -> Setback {
    let number = session.progress.sent().get(index).map_or(0, |sent| sent.number);
    session.told.extend(doubted.iter().map(|one| Told::Doubt { step: number, check: one.check.to_string() }));
    Setback::Doubts(index, doubted.iter().map(|one| one.check.to_string()).collect())
}

/// The service turned the step down, or it could not be built. A fault of the service is nobody's to mend.
fn rejection(session: &mut Session, index: usize) -> Option<Setback> {
    let sent = session.progress.sent().get(index)?;
    let is_ours = match sent.view.error? {
        ErrorKind::HttpStatus | ErrorKind::Redirect => sent.view.failed_status.is_some_and(|status| status < 500),
        ErrorKind::Rejected | ErrorKind::InvalidRequest | ErrorKind::Pagination => true,
        _ => false,
    };
    let is_news = is_ours && session.told.insert(Told::Rejection { step: sent.number });
    (is_news && session.budget.spend_repair()).then_some(Setback::Rejected(index))
}

/// A write that was answered by a redirect has been made, so it is not sent again.
fn may_be_replaced(session: &Session, index: usize) -> bool {
    session.progress.sent().get(index).is_some_and(|sent| {
        sent.view.error != Some(ErrorKind::Redirect) || !parts::writes(session.runner.project(), &sent.step)
    })
}
