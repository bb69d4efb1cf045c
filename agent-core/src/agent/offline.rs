//! The `offline` planner: the reader alone.

use super::session::{Proposal, Session};
use super::stop::Stop;
use crate::audit::{CheckProposal, Draft, StepProposal};
use crate::case::{Capture, Step};
use crate::check::Subject;
use crate::task::{Claim, Meaning};

/// Proposes all that the reader understood. A response's shape may let it understand more, so it goes round again.
pub(super) async fn plan(session: &mut Session) -> Result<(), Stop> {
    loop {
        let answers = session.submit(proposals(&session.draft)).await?;
        if session.is_settled() {
            return Ok(());
        }
        if !answers.iter().any(Result::is_ok) {
            return Err(Stop::NotUnderstood);
        }
    }
}

fn proposals(draft: &Draft) -> Vec<Proposal> {
    let reading = draft.reading();
    let mut proposals = Vec::new();
    let mut names: Vec<Option<String>> = Vec::new();
    let mut count = draft.step_count();
    for (index, call) in reading.calls.iter().enumerate() {
        // A write is made only on words that were understood; a read does no harm, and its shape may help.
        let is_meant = reading.clauses.iter().any(|clause| clause.meaning.is_some() && clause.calls.contains(&index));
        names.push(match draft.step_of_call(index) {
            Some(step) => Some(draft.step_name(step).to_owned()),
            None if is_meant || call.method == "GET" => {
                count += 1;
                let name = (count..).map(|n| format!("step{n}")).find(|name| !draft.has_step(name));
                let step = Step { name: name.clone(), ..call.step() };
                proposals.push(Proposal::Step(Box::new(StepProposal { step, clauses: Vec::new() }), None));
                name
            }
            None => None,
        });
    }
    let name_of = |call: usize| names.get(call).cloned().flatten();
    for clause in draft.open_clauses() {
        let Some(Meaning::Expectation(claims)) = reading.clauses.get(clause).and_then(|clause| clause.meaning.as_ref())
        else {
            continue;
        };
        for Claim { call, check, borrow, .. } in claims {
            proposals.extend(borrow.iter().filter(|borrow| !draft.has_variable(&borrow.variable)).map(|borrow| {
                let from = Subject::Path(borrow.path.clone()).into();
                Proposal::Capture(
                    name_of(borrow.call),
                    Capture { name: borrow.variable.clone(), from, regex: None, secret: false },
                )
            }));
            let (check, step) = (check.clone(), name_of(*call));
            proposals.push(Proposal::Check(CheckProposal { check, step, clause: Some(clause), from_rule: false }));
        }
    }
    proposals
}
