//! The planner's loop: ask, guard, submit, answer, until a plan has run or something ends it.

use serde_json::{Value, json};

use super::intent::{self, Intent};
use super::registry::Registry;
use super::style::Style;
use super::{PROMPTS, briefing};
use crate::agent::second_reading;
use crate::agent::session::Session;
use crate::agent::state::State;
use crate::agent::stop::Stop;
use crate::guard::{Code, Refusal};
use crate::llm::{Model, ModelError, Reply, ToolCall};
use crate::plan::Edit;

/// Replies in a row that bring nothing acceptable, before the model is given up on.
const PATIENCE: usize = 3;

/// What became of one call.
#[derive(Default)]
struct Taken {
    refusals: Vec<Refusal>,
    /// The step that it added or changed.
    step: Option<String>,
    /// The answer to a question about the catalogue.
    told: Option<String>,
}

/// One reply, once it has been held to the tools and the guards.
#[derive(Default)]
struct Round {
    calls: Vec<Taken>,
    is_finished: bool,
    stop: Option<Stop>,
}

pub(in crate::agent) async fn plan(session: &mut Session, model: &Model, style: Style) -> Result<(), Stop> {
    session.planner = style.planner();
    session.budget.renew();
    session.clear_draft();
    let project = session.runner.project().clone();
    let registry = Registry::new(&project, &session.reading);
    let mut conversation = style.begin(&briefing::system(&project, &registry), registry.tools());
    conversation.user(&briefing::task(session, &registry));
    let (mut history, mut fruitless) = (Vec::new(), 0);
    while fruitless < PATIENCE {
        session.budget.spend_round()?;
        State::Plan.enter(session.runner.journal(), session.planner);
        let reply = match session.budget.afford(model, style.ask(model, &mut conversation)).await {
            Err(Stop::Model(ModelError::Unusable(_))) => break,
            reply => reply?,
        };
        // Many models end with a sentence in place of `finish`.
        if reply.calls.is_empty() && (reply.imitation || session.draft.is_empty()) {
            fruitless += 1;
            conversation.user(&PROMPTS.text(if reply.imitation { "imitation" } else { "only_text" }, &[]));
            continue;
        }
        let mut round = take(session, &registry, &reply.calls);
        let is_refused = round.calls.iter().any(|taken| !taken.refusals.is_empty());
        fruitless = if is_refused { fruitless + 1 } else { 0 };
        let next = match is_refused {
            true => round.stop.take().map_or_else(|| Ok(Some(PROMPTS.text("not_applied", &[]))), Err),
            false => go_on(session, &mut round, &reply).await,
        };
        let results = record(session, &reply.calls, &round.calls);
        let Some(message) = next? else { return Ok(()) };
        style.answer(&mut conversation, &results, &message);

        let name = reply.calls.first().map_or("text", |call| &call.name).to_owned();
        history.push((name, reply.calls.iter().map(|call| format!("{}{:?}", call.name, call.arguments)).collect()));
        if let Some(pattern) = repetition(&history) {
            return Err(Stop::Loop(pattern));
        }
    }
    Err(Stop::Stalled)
}

/// Makes the reply's changes to the draft: all of them, or none.
fn take(session: &mut Session, registry: &Registry, calls: &[ToolCall]) -> Round {
    let mut round = Round::default();
    let mut edits: Vec<(usize, Edit)> = Vec::new();
    for (at, call) in calls.iter().enumerate() {
        let intent = match session.budget.spend_tool_call() {
            Ok(()) => intent::of(call, registry, session.runner.project(), &session.task),
            Err(spent) => {
                round.stop = Some(spent);
                Err(Refusal::new(Code::OverBudget, &[]))
            }
        };
        let mut taken = Taken::default();
        match intent {
            Ok(Intent::Edit(edit)) => edits.push((at, *edit)),
            Ok(Intent::Tell(text)) => taken.told = Some(text),
            Ok(Intent::Finish) => round.is_finished = true,
            Ok(Intent::End(stop)) => round.stop = round.stop.take().or(Some(stop)),
            Err(refusal) => taken.refusals.push(refusal),
        }
        round.calls.push(taken);
    }
    let is_clean = |round: &Round| round.calls.iter().all(|taken| taken.refusals.is_empty());
    if !is_clean(&round) {
        return round;
    }
    let (owners, edits): (Vec<usize>, Vec<Edit>) = edits.into_iter().unzip();
    let mut draft = session.draft.clone();
    for (at, result) in owners.into_iter().zip(draft.apply(&edits, &session.history())) {
        match (round.calls.get_mut(at), result) {
            (Some(taken), Ok(step)) => taken.step = Some(step),
            (Some(taken), Err(error)) => taken.refusals.push(error.into()),
            (None, _) => {}
        }
    }
    for (step, refusal) in session.refusals(&draft) {
        let owner = round.calls.iter().position(|taken| taken.step.as_ref() == Some(&step));
        let refusal = Refusal { message: format!("Step `{step}`: {}", refusal.message), ..refusal };
        if let Some(taken) = round.calls.get_mut(owner.unwrap_or_default()) {
            taken.refusals.push(refusal);
        }
    }
    if is_clean(&round) {
        session.draft = draft;
    }
    round
}

/// Acts on a reply that was taken. Gives what to tell the planner, or `None` when its plan has run.
async fn go_on(session: &mut Session, round: &mut Round, reply: &Reply) -> Result<Option<String>, Stop> {
    if let Some(stop) = round.stop.take() {
        if let Stop::Declined(reason) = &stop {
            second_reading::submit_part(session, reason).await?;
        }
        return Err(stop);
    }
    // A model that goes one call at a time may have more to say, even where it has matched the reader so far.
    let is_all_at_once = reply.calls.len() > 1 && session.draft.checks().next().is_some();
    let is_whole =
        round.is_finished || reply.calls.is_empty() || (is_all_at_once && second_reading::agreed(session).is_some());
    if !is_whole {
        session.explore().await?;
        return Ok(Some(PROMPTS.text("go_on", &[])));
    }
    if session.draft.is_empty() {
        return Ok(Some(PROMPTS.text("nothing_planned", &[])));
    }
    Ok(second_reading::submit(session).await?.map(|setback| briefing::setback(session, &setback)))
}

/// The result of each call, which goes to the journal too.
fn record<'a>(session: &mut Session, calls: &'a [ToolCall], taken: &[Taken]) -> Vec<(&'a ToolCall, Value)> {
    let is_kept = taken.iter().all(|taken| taken.refusals.is_empty());
    let mut shown: Vec<&String> = Vec::new();
    let mut results = Vec::new();
    for (call, taken) in calls.iter().zip(taken) {
        let messages: Vec<&str> = taken.refusals.iter().map(|refusal| refusal.message.as_str()).collect();
        let result = match (taken.refusals.first(), &taken.told, &taken.step) {
            (Some(first), ..) => json!({ "ok": false, "error": { "code": first.code, "message": messages.join(" ") } }),
            (None, Some(text), _) => json!({ "ok": true, "result": text }),
            (None, None, Some(step)) if is_kept && !shown.contains(&step) => {
                shown.push(step);
                briefing::step(session, step)
            }
            _ => json!({ "ok": is_kept }),
        };
        session.refused_calls += u64::from(!messages.is_empty());
        let arguments = call.arguments.clone().unwrap_or_default();
        let note = json!({ "name": call.name, "arguments": arguments, "accepted": is_kept, "result": result });
        session.runner.journal().note("tool", note);
        results.push((call, result));
    }
    results
}

/// The latest replies as a pattern, if they are A→A→A or A→B→A→B, or a longer run sent three times over.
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
