//! Takes the clauses that the reader left, one at a time.

use serde_json::json;

use super::ask::Asker;
use super::menu::Menu;
use super::{PROMPTS, choose, controls, subject};
use crate::agent::offline;
use crate::agent::session::{Examination, Proposal, Session};
use crate::agent::state::State;
use crate::agent::stop::Stop;
use crate::audit::Refusal;
use crate::llm::{Model, Purpose};
use crate::task::Meaning;

#[derive(Default)]
struct SoFar {
    /// The step that the model last chose, which a clause that names nothing may go on speaking of.
    latest: Option<usize>,
    /// Whether the model passed the control questions, once they have been put.
    is_capable: Option<bool>,
}

/// Each clause gets one try: a second choice, made knowing that the first was refused, would be a guess.
pub(in crate::agent) async fn plan(session: &mut Session, model: &Model) -> Result<(), Stop> {
    session.examination = Examination::OneByOne;
    subject::replace_stray_step(session).await?;
    match offline::plan(session).await {
        Err(Stop::NotUnderstood) if session.draft.is_strict() => return Err(Stop::Strict),
        Err(Stop::NotUnderstood) => {}
        ended => return ended,
    }
    // The exams that another planner used up were of other proposals, put in another way.
    session.draft.forget_exams();
    let mut missing = None;
    let mut so_far = SoFar::default();
    let mut open = session.draft.open_clauses();
    // A lead-in that states no value comes after the clause that it leads to, whose check it may only repeat.
    open.sort_by_key(|&clause| {
        let read = session.draft.reading().clauses.get(clause);
        read.is_some_and(|read| !read.calls.is_empty() && read.cues.literals.iter().all(|literal| literal.names_call))
    });
    for clause in open {
        if session.is_settled() {
            break;
        }
        match session.draft.reading().clauses.get(clause).and_then(|clause| clause.meaning.clone()) {
            None if !session.draft.is_covered(clause) => cover(session, model, clause, &mut so_far).await?,
            Some(Meaning::Missing { parameter, .. }) => missing = missing.or(Some(parameter)),
            _ => {}
        }
    }
    // The shape of a step that was added may have let the reader understand more.
    match offline::plan(session).await {
        Err(Stop::NotUnderstood) => Err(missing.map_or(Stop::Stalled, Stop::Missing)),
        ended => ended,
    }
}

async fn cover(session: &mut Session, model: &Model, clause: usize, so_far: &mut SoFar) -> Result<(), Stop> {
    let Some(read) = session.draft.reading().clauses.get(clause).cloned() else { return Ok(()) };
    // Only reads are on offer, and no read carries out an order to do something.
    if read.cues.acts || read.cues.cleans {
        return Ok(());
    }
    session.budget.spend_round()?;
    State::Plan.enter(session.runner.journal(), session.planner);
    let steps = subject::steps(session, model, clause, &mut so_far.latest).await?;
    if session.is_settled() || session.draft.is_covered(clause) {
        return Ok(());
    }
    let is_capable = match so_far.is_capable {
        Some(known) => known,
        None => *so_far.is_capable.insert(vet(session, model).await?),
    };
    let project = session.runner.project().clone();
    let mut menu = Menu::new(&project, &session.draft, &read, &steps);
    let mut asker = Asker { model, budget: &mut session.budget, purpose: Purpose::Plan };
    let chosen = if is_capable {
        choose::freely(&mut asker, &mut menu, &read, &session.draft.reading().task).await?
    } else {
        choose::by_leaning(&mut asker, &menu, &read).await?
    };
    let Some(proposals) = menu.proposals(&session.draft, clause, &chosen).filter(|all| !all.is_empty()) else {
        // The audit refuses this at once, unless nothing in the clause asks for anything.
        return if is_capable { session.submit(vec![Proposal::Dismiss(clause)]).await.map(drop) } else { Ok(()) };
    };
    session.budget.spend_tool_call()?;
    let refusal = session.submit(proposals).await?.into_iter().find_map(Result::err);
    session.refused_calls += u64::from(refusal.is_some());
    let labels = menu.labels();
    let checks: Vec<&String> = chosen.iter().filter_map(|&at| labels.get(at)).collect();
    subject::note(session, "choose_checks", &json!({"clause": clause + 1, "checks": checks}), refusal);
    Ok(())
}

async fn vet(session: &mut Session, model: &Model) -> Result<bool, Stop> {
    let mut asker = Asker { model, budget: &mut session.budget, purpose: Purpose::CrossExamine };
    let is_capable = controls::are_passed(&mut asker).await?;
    if is_capable {
        session.examination = Examination::Sheet;
    }
    let refusal = (!is_capable).then(|| Refusal {
        code: "controls_failed",
        message: PROMPTS.text("controls_failed", &[]),
        stops_steps: false,
    });
    subject::note(session, "control_questions", &json!({}), refusal);
    Ok(is_capable)
}
