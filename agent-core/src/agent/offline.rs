//! The reader's own plan: the `offline` planner, and what is left when a model cannot do better.

use super::second_reading;
use super::session::{Accepted, Session};
use super::stop::Stop;
use crate::outcome::ReadBy;
use crate::plan::{Plan, ReaderPlan, parts};

/// Runs all that the reader understands. A response's shape may let it understand more as it goes.
pub(super) async fn run(session: &mut Session) -> Result<(), Stop> {
    session.may_go_on()?;
    let mut read = ReaderPlan::of(&session.reading);
    session.screen(&read.plan)?;
    session.progress.align(&read.plan);
    let (mut index, mut result) = (0, Ok(()));
    while let Some(planned) = read.plan.steps.get(index).filter(|_| result.is_ok()) {
        result = session.put(index, planned.step.clone()).await;
        index += 1;
        let again = ReaderPlan::of(&session.reading);
        if keeps(&again.plan, &read.plan, index) && session.screen(&again.plan).is_ok() {
            read = again;
        }
        read.plan
            .steps
            .iter()
            .take(index)
            .enumerate()
            .for_each(|(at, planned)| session.progress.amend(at, &planned.step));
    }
    let read_by = (!read.plan.is_empty()).then_some(ReadBy::Reader);
    session.accepted = Some(Accepted { plan: read.plan, uncovered: read.uncovered, read_by, ..Accepted::default() });
    result
}

/// The same, after a model's plan came to nothing. If there is a reviewer, it decides whether the reader was right.
pub(super) async fn run_reviewed(session: &mut Session) -> Result<(), Stop> {
    let read = ReaderPlan::of(&session.reading);
    let writes = read.plan.steps.iter().any(|planned| parts::writes(session.runner.project(), &planned.step));
    let mut reviewed = None;
    if (writes || read.plan.checks().next().is_some())
        && let Ok(reviewer) = session.budget.in_time(session.models.reviewer()).await?
        && let Ok(review) = second_reading::review_of(session, &reviewer, &read.plan).await
    {
        if !review.is_sound() {
            // The reads that went ahead belong to no plan now, so they have no say in the verdict.
            session.progress.align(&Plan::default());
            return Err(second_reading::not_accepted(&review.findings));
        }
        reviewed = Some((reviewer.read_by(), second_reading::gaps(&review))).filter(|_| read.is_whole());
    }
    let result = run(session).await;
    if let (Some((read_by, gaps)), Some(accepted)) = (reviewed, &mut session.accepted) {
        accepted.read_by = Some(read_by);
        accepted.uncovered.extend(gaps);
    }
    result
}

/// Whether `new` has the first `count` steps of `old`, with all their checks.
fn keeps(new: &Plan, old: &Plan, count: usize) -> bool {
    new.steps.len() >= count
        && new.steps.iter().zip(&old.steps).take(count).all(|(new, old)| {
            parts::sent(&new.step) == parts::sent(&old.step)
                && old.step.checks.iter().all(|one| new.step.checks.iter().any(|other| other.check == one.check))
        })
}
