//! Takes the clauses that the reader left, one at a time.

use serde_json::json;

use super::ask::Asker;
use super::menu::Menu;
use super::{PROMPTS, subject};
use crate::agent::offline;
use crate::agent::session::{Examination, Proposal, Session};
use crate::agent::state::State;
use crate::agent::stop::Stop;
use crate::llm::{Model, Purpose};
use crate::task::Meaning;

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
    let mut latest = None;
    for clause in session.draft.open_clauses() {
        if session.is_settled() {
            break;
        }
        match session.draft.reading().clauses.get(clause).and_then(|clause| clause.meaning.clone()) {
            None if !session.draft.is_covered(clause) => cover(session, model, clause, &mut latest).await?,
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

/// `latest` is the step that the model last chose, which a clause that names nothing may go on speaking of.
async fn cover(session: &mut Session, model: &Model, clause: usize, latest: &mut Option<usize>) -> Result<(), Stop> {
    let Some(read) = session.draft.reading().clauses.get(clause).cloned() else { return Ok(()) };
    // Only reads are on offer, and no read carries out an order to do something.
    if read.cues.acts || read.cues.cleans {
        return Ok(());
    }
    session.budget.spend_round()?;
    State::Plan.enter(session.runner.journal(), session.planner);
    let steps = subject::steps(session, model, clause, latest).await?;
    if session.is_settled() || session.draft.is_covered(clause) {
        return Ok(());
    }
    let project = session.runner.project().clone();
    let mut menu = Menu::new(&project, &session.draft, &read, &steps);
    let mut asker = Asker { model, budget: &mut session.budget, purpose: Purpose::Plan };
    let statement = super::ask::one_line(&read.text);
    if menu.is_long() {
        let names = menu.field_names();
        let question = PROMPTS.text("fields", &[("statement", &statement), ("fields", &names.join(", "))]);
        let chosen = asker.several(&question, "fields", &names, menu.most()).await?;
        menu.keep_fields(&chosen.iter().filter_map(|&at| names.get(at)).collect::<Vec<_>>());
    }
    let none = PROMPTS.text("none", &[]);
    let mut labels = menu.labels();
    let mut chosen = Vec::new();
    if !labels.is_empty() {
        labels.push(none.clone());
        let question = PROMPTS.text("checks", &[("statement", &statement), ("fields", &menu.describe_fields())]);
        chosen = asker.several(&question, "checks", &labels, menu.most()).await?;
    }
    let chosen_labels: Vec<&String> = chosen.iter().filter_map(|&at| labels.get(at)).collect();
    let proposals = match menu.proposals(&session.draft, clause, &chosen) {
        Some(proposals) if !proposals.is_empty() => proposals,
        // The audit refuses this at once, unless nothing in the clause asks for anything.
        _ => vec![Proposal::Dismiss(clause)],
    };
    let is_dismissal = matches!(proposals.as_slice(), [Proposal::Dismiss(_)]);
    if !is_dismissal {
        session.budget.spend_tool_call()?;
    }
    let refusal = session.submit(proposals).await?.into_iter().find_map(Result::err);
    session.refused_calls += u64::from(refusal.is_some() && !is_dismissal);
    subject::note(session, "choose_checks", &json!({"clause": clause + 1, "checks": chosen_labels}), refusal);
    Ok(())
}
