//! No plan counts on one reading. The reader must have reached the same one, or a reviewer must accept it.

use super::carry_out::{self, Planner};
use super::models::Reviewer;
use super::session::{Accepted, Session, Setback};
use super::stop::Stop;
use crate::guard;
use crate::llm::ModelError;
use crate::outcome::ReadBy;
use crate::plan::{self, Plan, ReaderPlan};
use crate::review::{self, Finding, Review, ReviewRequest};

/// The planner says that its draft is whole. Gives `None` once it has run to its end.
pub(super) async fn submit(session: &mut Session) -> Result<Option<Setback>, Stop> {
    if agreed(session).is_none() {
        session.explore().await?;
    }
    if let Some(plan) = agreed(session) {
        session.accepted = Some(Accepted { plan, read_by: Some(ReadBy::Agreement), ..Accepted::default() });
        return carry_out::run(session, Planner::Gone).await;
    }
    let reviewer = reviewer(session).await?;
    if let Some(refusal) = guard::missing_quote(session.runner.project(), &session.draft) {
        return Ok(Some(Setback::Refused(refusal)));
    }
    if let Some(setback) = carry_out::before_review(session) {
        return Ok(Some(setback));
    }
    let is_repeated = known_review(session, &session.draft).is_some();
    let review = accept(session, &reviewer).await?;
    if review.findings.is_empty() {
        return carry_out::run(session, Planner::Listening).await;
    }
    if is_repeated || !session.budget.spend_rejection() {
        return Err(if review.is_sound() { Stop::Incomplete } else { not_accepted(&review.findings) });
    }
    session.clear_draft();
    Ok(Some(Setback::Findings(review.findings)))
}

/// The planner can plan no more than its draft. That part is kept if it is sound, and can never pass.
pub(super) async fn submit_part(session: &mut Session, reason: &str) -> Result<(), Stop> {
    let has_check = session.draft.checks().next().is_some();
    if !has_check || session.strict || guard::missing_quote(session.runner.project(), &session.draft).is_some() {
        return Ok(());
    }
    let reviewer = reviewer(session).await?;
    let review = accept(session, &reviewer).await?;
    if let Some(accepted) = session.accepted.as_mut().filter(|_| review.findings.is_empty()) {
        accepted.uncovered.push(crate::text::one_line(&crate::text::printable(reason)));
    }
    Ok(())
}

/// The draft with the reader's clauses, if the reader reached it too. Once a reviewer has spoken, only it decides:
/// the reader may have missed the very words that it found untested.
pub(super) fn agreed(session: &Session) -> Option<Plan> {
    if session.fixed.is_some() || session.last_review.is_some() {
        return None;
    }
    plan::agreed(session.runner.project(), &session.draft, &ReaderPlan::of(&session.reading))
}

async fn reviewer(session: &Session) -> Result<Reviewer, Stop> {
    if session.strict {
        return Err(Stop::Strict);
    }
    session.budget.in_time(session.models.reviewer()).await?
}

/// Has the draft reviewed, and makes it the accepted plan if it is sound.
async fn accept(session: &mut Session, reviewer: &Reviewer) -> Result<Review, Stop> {
    let plan = session.draft.clone();
    let review = review_of(session, reviewer, &plan).await?;
    if review.is_sound() {
        let background = session.task.background(review.quotes.iter().chain(plan.quotes()));
        session.accepted =
            Some(Accepted { plan, uncovered: gaps(&review), background, read_by: Some(reviewer.read_by()) });
    }
    Ok(review)
}

pub(super) async fn review_of(session: &mut Session, reviewer: &Reviewer, plan: &Plan) -> Result<Review, Stop> {
    if let Some(known) = known_review(session, plan) {
        return Ok(known.clone());
    }
    let shapes: Vec<_> = session.progress.shared_with(plan).iter().map(|sent| sent.shape()).collect();
    let request = ReviewRequest::new(session.runner.project(), &session.task, plan, &shapes);
    let review = match session.budget.afford(&reviewer.model, review::review(&reviewer.model, &request)).await {
        Err(Stop::Model(ModelError::Unusable(problem))) => return Err(Stop::NoReview(problem)),
        answer => answer?,
    };
    let findings: Vec<String> = review.findings.iter().map(Finding::to_string).collect();
    session
        .runner
        .journal()
        .note("review", serde_json::json!({ "model": reviewer.model.name(), "findings": findings }));
    session.last_review = Some((plan.clone(), review.clone()));
    Ok(review)
}

/// Asking again about the same plan would only be fishing for another answer.
fn known_review<'a>(session: &'a Session, plan: &Plan) -> Option<&'a Review> {
    let (known, review) = session.last_review.as_ref()?;
    known.is_same_test(plan).then_some(review)
}

pub(super) fn gaps(review: &Review) -> Vec<String> {
    let gaps = review.findings.iter().filter(|finding| finding.is_gap).map(|finding| finding.about.clone());
    gaps.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

pub(super) fn not_accepted(findings: &[Finding]) -> Stop {
    let faults: Vec<String> = findings.iter().filter(|finding| !finding.is_gap).map(Finding::to_string).collect();
    Stop::NotAccepted(faults.join("; "))
}
