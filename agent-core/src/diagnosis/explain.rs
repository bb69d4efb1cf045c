//! One short call for the model's own words under a result.

use std::time::Duration;

use super::case_summary;
use super::failure::Failure;
use super::finding::SAY;
use crate::llm::{Conversation, Model, Purpose};
use crate::outcome::{CaseOutcome, Role, Verdict};
use crate::phrases::fill;
use crate::runner::Runner;
use crate::tools::named::presentable;

const PROMPT: &str = include_str!("../../data/prompts/explain.md");
const BODY_LIMIT: usize = 4000;
const REPLY_TOKENS: u32 = 400;
const EXPLANATION_LIMIT: usize = 800;
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Sets `explanation` on a case that did not pass, or answers a look-up there. Call it after `diagnose`. It asks nothing
/// when no step ran, when the model itself failed or has already given a diagnosis, and it ignores a failed call.
pub(crate) async fn explain(runner: &Runner, model: &Model, case: &mut CaseOutcome) {
    let is_explained = case.diagnosis.as_ref().is_some_and(|diagnosis| diagnosis.by_model);
    let is_open = !matches!(case.verdict, Verdict::Pass | Verdict::Skipped) && case.error.is_none() && !is_explained;
    let last_run = case.steps.iter().rposition(|step| step.role == Role::Test && !step.skipped);
    let focus = Failure::of(0, case).and_then(|failure| failure.step_index).or(last_run);
    let Some(focus) = focus.filter(|_| is_open && !runner.monitor().interrupt.is_triggered()) else { return };

    let mut record = case_summary::describe(case, focus, BODY_LIMIT);
    if let (Some(record), Some(diagnosis)) = (record.as_object_mut(), &case.diagnosis) {
        record.insert("diagnosis".into(), diagnosis.summary.as_str().into());
    }
    let language = SAY.say(runner.lang(), "language", &[]);
    let mut conversation = Conversation::new(&fill(PROMPT, &[("language", &language)]), Vec::new());
    conversation.limit_reply(REPLY_TOKENS);
    conversation.user(&runner.redactor().value(&record).to_string());
    if let Ok(Ok(reply)) = tokio::time::timeout(TIME_LIMIT, model.ask(Purpose::Explain, &mut conversation)).await {
        let words = presentable(runner.redactor(), reply.text.trim(), EXPLANATION_LIMIT);
        case.explanation = (!words.is_empty() && !reply.imitation).then_some(words);
    }
}
