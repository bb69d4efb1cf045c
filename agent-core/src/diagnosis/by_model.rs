//! The model's diagnosis: a conversation of its own, with its own budget. It may add to the code's answer or improve on
//! it; whatever goes wrong here, the code's answer stands.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::case_summary;
use super::failure::Failure;
use super::finding::SAY;
use super::log_search::LogSearch;
use super::model_tools::{CONCLUDE, SHOWN_LIMIT, ToolError, Toolbox, comparable, refusal};
use crate::llm::{Conversation, Model, ModelError, Purpose, Tool, ToolCall};
use crate::outcome::{Category, Diagnosis, Evidence};
use crate::phrases::fill;
use crate::runner::Runner;
use crate::tools::named::presentable;

const PROMPT: &str = include_str!("../../data/prompts/diagnose.md");
const MAX_ROUNDS: usize = 5;
const MAX_TOOL_CALLS: usize = 8;
const MAX_TOKENS: u64 = 40_000;
const TIME_LIMIT: Duration = Duration::from_secs(120);
const REPLY_TOKENS: u32 = 1500;
const MAX_QUOTATIONS: usize = 5;
const SUMMARY_LIMIT: usize = 600;

#[derive(Debug, thiserror::Error)]
enum Unfinished {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("it reached no conclusion within its budget")]
    Budget,
    #[error("it took longer than {TIME_LIMIT:?}")]
    Time,
}

#[derive(Deserialize)]
struct Conclusion {
    category: Category,
    summary: String,
    quotations: Vec<String>,
}

/// Revises `diagnosis`, and says whether the model is worth asking about another failure.
pub(super) async fn consult(
    runner: &Runner,
    model: &Model,
    failure: Failure<'_>,
    search: &LogSearch,
    diagnosis: &mut Diagnosis,
) -> bool {
    let mut toolbox = Toolbox::new(runner, failure, search);
    let record = case_summary::describe(failure.case, failure.step_index.unwrap_or_default(), SHOWN_LIMIT);
    let category = serde_json::json!(diagnosis.category);
    let mut briefing =
        format!("{}\n\nFirst answer: {category}. {}\n\n", runner.redactor().value(&record), diagnosis.summary);
    briefing.extend(diagnosis.evidence.iter().map(|evidence| toolbox.show(evidence)));
    briefing.extend(diagnosis.notes.iter().map(|note| format!("{note}\n")));

    let ended = tokio::time::timeout(TIME_LIMIT, converse(runner, model, &mut toolbox, &briefing)).await;
    let ended = ended.unwrap_or(Err(Unfinished::Time));
    let is_usable = matches!(ended, Ok(_) | Err(Unfinished::Budget));
    match ended {
        Ok(conclusion) => accept(runner, conclusion, &mut toolbox, diagnosis),
        Err(cause) => {
            toolbox.note("model_unfinished", &[("cause", &presentable(runner.redactor(), &cause.to_string(), 300))])
        }
    }
    diagnosis.notes.append(&mut toolbox.notes);
    is_usable
}

async fn converse(
    runner: &Runner,
    model: &Model,
    toolbox: &mut Toolbox<'_>,
    briefing: &str,
) -> Result<Conclusion, Unfinished> {
    let tools = toolbox.tools();
    let language = SAY.say(runner.lang(), "language", &[]);
    let mut conversation =
        Conversation::new(&fill(PROMPT, &[("rounds", &MAX_ROUNDS), ("language", &language)]), tools.clone());
    conversation.limit_reply(REPLY_TOKENS);
    conversation.user(briefing);
    let (model, mut calls, mut idle) = (&model.metered(), 0, false);
    for round in 1..=MAX_ROUNDS {
        let reply = model.ask(Purpose::Diagnose, &mut conversation).await?;
        for call in &reply.calls {
            calls += 1;
            let answer = match valid_arguments(&tools, call) {
                Err(reason) => refusal(reason),
                Ok(arguments) if call.name == CONCLUDE => match Conclusion::deserialize(arguments) {
                    Ok(conclusion) => return Ok(conclusion),
                    Err(reason) => refusal(reason),
                },
                Ok(_) if calls > MAX_TOOL_CALLS || round == MAX_ROUNDS => refusal("no tool calls are left"),
                Ok(arguments) => toolbox.apply(&call.name, arguments).await,
            };
            conversation.result(call, &answer);
        }
        if model.tokens_spent() > MAX_TOKENS || (idle && reply.calls.is_empty()) {
            break;
        }
        idle = reply.calls.is_empty();
        if idle || round + 1 == MAX_ROUNDS || calls >= MAX_TOOL_CALLS {
            conversation.user("Call `conclude` now.");
        }
    }
    Err(Unfinished::Budget)
}

fn valid_arguments<'a>(tools: &[Tool], call: &'a ToolCall) -> Result<&'a Value, ToolError> {
    let tool = tools.iter().find(|tool| tool.name == call.name).ok_or(ToolError::UnknownTool)?;
    let arguments = call.arguments.as_ref().map_err(|why| ToolError::Arguments(why.to_string()))?;
    let validator =
        jsonschema::validator_for(&tool.parameters).map_err(|error| ToolError::Arguments(error.to_string()))?;
    validator.validate(arguments).map_err(|error| ToolError::Arguments(error.to_string()))?;
    Ok(arguments)
}

fn accept(runner: &Runner, conclusion: Conclusion, toolbox: &mut Toolbox<'_>, diagnosis: &mut Diagnosis) {
    let (mut verified, mut invented) = (Vec::<Evidence>::new(), Vec::new());
    for quotation in conclusion.quotations.iter().take(MAX_QUOTATIONS) {
        match toolbox.verify(quotation) {
            Some(evidence) => verified.push(evidence),
            None => invented.push(comparable(quotation)),
        }
    }
    if !invented.is_empty() {
        toolbox.note("dropped", &[("n", &invented.len())]);
    }
    let summary = presentable(runner.redactor(), conclusion.summary.trim(), SUMMARY_LIMIT);
    let repeats_invention = invented.iter().any(|quotation| comparable(&summary).contains(quotation));
    if !verified.is_empty() && !repeats_invention && !summary.is_empty() && conclusion.category != Category::Unknown {
        (diagnosis.category, diagnosis.summary, diagnosis.by_model) = (conclusion.category, summary, true);
    }
    for evidence in verified {
        if !diagnosis.evidence.contains(&evidence) {
            diagnosis.evidence.push(evidence);
        }
    }
}
