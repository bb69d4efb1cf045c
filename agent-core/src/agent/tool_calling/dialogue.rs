//! The agent loop: ask, audit, run, answer, until every clause is covered or something ends it.

use std::ops::Range;

use serde_json::{Value, json};

use super::intent::{self, Intent};
use super::registry::Registry;
use super::{PROMPTS, briefing};
use crate::agent::session::{Answer, Proposal, Session};
use crate::agent::state::State;
use crate::agent::stop::Stop;
use crate::audit::Refusal;
use crate::llm::{Conversation, Model, Purpose, ToolCall};

/// Replies in a row that bring nothing acceptable, before the model is given up on.
const PATIENCE: usize = 3;

/// How one tool call will be answered.
enum Pending {
    /// By the answers to these proposals.
    Proposed(Range<usize>),
    Ready(Result<Value, Refusal>),
}

pub(in crate::agent) async fn plan(session: &mut Session, model: &Model) -> Result<(), Stop> {
    let project = session.runner.project().clone();
    let registry = Registry::new(&project, session.draft.reading());
    let mut conversation = Conversation::new(&briefing::system(&project, &registry), registry.tools());
    conversation.user(&briefing::task(session, &registry));
    let mut history: Vec<(String, String)> = Vec::new();
    let mut fruitless = 0;
    while !session.is_settled() {
        if session.stuck().is_none()
            && !session.draft.open_clauses().into_iter().any(|clause| session.draft.is_coverable(clause))
        {
            return Err(if session.draft.is_strict() { Stop::Strict } else { Stop::Stalled });
        }
        if let Some(pattern) = repetition(&history) {
            return Err(Stop::Loop(pattern));
        }
        if fruitless == PATIENCE {
            return Err(Stop::Stalled);
        }
        session.budget.spend_round()?;
        State::Plan.enter(session.runner.journal(), session.planner);
        let reply = session.budget.afford(model, model.ask(Purpose::Plan, &mut conversation)).await?;
        if reply.calls.is_empty() {
            fruitless += 1;
            let nudge = PROMPTS.text(if reply.imitation { "imitation" } else { "only_text" }, &[]);
            conversation.user(&format!("{nudge}\n{}", briefing::standing(session)));
            continue;
        }
        history.extend(reply.calls.iter().map(|call| (call.name.clone(), format!("{:?}", call.arguments))));
        let was_useful = round(session, &registry, &mut conversation, &reply.calls).await?;
        fruitless = if was_useful { 0 } else { fruitless + 1 };
    }
    Ok(())
}

/// Deals with one reply, and tells whether any of it was accepted.
async fn round(
    session: &mut Session,
    registry: &Registry,
    conversation: &mut Conversation,
    calls: &[ToolCall],
) -> Result<bool, Stop> {
    let project = session.runner.project().clone();
    let mut proposals: Vec<Proposal> = Vec::new();
    let mut pending: Vec<Pending> = Vec::new();
    let mut stop = None;
    for call in calls {
        let intent = match session.budget.spend_tool_call() {
            Ok(()) => intent::of(call, registry, &project),
            Err(spent) => {
                stop = Some(spent);
                Err(Refusal::new("over_budget", &[]))
            }
        };
        pending.push(match intent {
            Ok(Intent::Propose(mut more)) => {
                let first = proposals.len();
                proposals.append(&mut more);
                Pending::Proposed(first..proposals.len())
            }
            Ok(Intent::Tell(text)) => Pending::Ready(Ok(json!({ "ok": true, "result": text }))),
            Ok(Intent::End(reason)) => {
                stop = stop.or(Some(reason));
                Pending::Ready(Ok(json!({ "ok": true })))
            }
            Err(refusal) => Pending::Ready(Err(refusal)),
        });
    }

    let submitted = session.submit(proposals).await;
    let answers = submitted.as_deref().unwrap_or_default();
    let mut was_useful = false;
    for (at, (call, pending)) in calls.iter().zip(pending).enumerate() {
        let result = match pending {
            Pending::Ready(result) => result,
            Pending::Proposed(range) => result_of(session, answers.get(range).unwrap_or_default()),
        };
        was_useful |= result.is_ok();
        session.refused_calls += u64::from(result.is_err());
        let arguments = call.arguments.clone().unwrap_or_default();
        let accepted = result.is_ok();
        let result = result.unwrap_or_else(|refusal| json!({ "ok": false, "error": error(&refusal) }));
        let note = json!({ "name": call.name, "arguments": arguments, "accepted": accepted, "result": result });
        session.runner.journal().note("tool", note);
        // Some providers refuse a user message straight after tool results, so the standing rides on the last one.
        let standing = if at + 1 == calls.len() { format!("\n{}", briefing::standing(session)) } else { String::new() };
        conversation.result(call, &format!("{result}{standing}"));
    }
    submitted?;
    match stop {
        Some(stop) if !session.is_settled() => Err(stop),
        _ => Ok(was_useful),
    }
}

/// The first answer is to the call itself; any others are to the checks that came with a step.
fn result_of(session: &Session, answers: &[Answer]) -> Result<Value, Refusal> {
    let Some((own, checks)) = answers.split_first() else { return Ok(json!({ "ok": false })) };
    let mut result = own.clone()?.map_or_else(|| json!({ "ok": true }), |step| briefing::step(session, step));
    let refused: Vec<Value> = checks
        .iter()
        .enumerate()
        .filter_map(|(at, answer)| Some(json!({ "check": at + 1, "error": error(answer.as_ref().err()?) })))
        .collect();
    if let Some(result) = result.as_object_mut().filter(|_| !refused.is_empty()) {
        result.insert("refused_checks".to_owned(), refused.into());
    }
    Ok(result)
}

fn error(refusal: &Refusal) -> Value {
    json!({ "code": refusal.code, "message": refusal.message })
}

/// The latest calls as a pattern, if they are A→A→A or A→B→A→B, or a longer run sent three times over.
fn repetition(history: &[(String, String)]) -> Option<String> {
    (1..=history.len() / 2).find_map(|period| {
        let times = if period == 2 { 2 } else { 3 };
        let tail = history.get(history.len().checked_sub(period * times)?..)?;
        let repeats = tail.iter().zip(tail.iter().skip(period)).all(|(a, b)| a == b);
        repeats.then(|| tail.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(" → "))
    })
}

#[cfg(test)]
mod tests {
    use super::repetition;

    fn pattern(calls: &str) -> Option<String> {
        repetition(&calls.chars().map(|c| (c.to_string(), String::new())).collect::<Vec<_>>())
    }

    #[test]
    fn loops_are_named_and_progress_is_not_one() {
        assert_eq!(pattern("xaaa").as_deref(), Some("a → a → a"));
        assert_eq!(pattern("xabab").as_deref(), Some("a → b → a → b"));
        assert!(pattern("abcabcabc").is_some());
        assert_eq!([pattern("aa"), pattern("aba"), pattern("abac"), pattern("abcabc")], [None, None, None, None]);
    }
}
