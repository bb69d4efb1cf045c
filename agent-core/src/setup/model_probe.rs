//! Asks each configured model for one tool call among the project's real tools, and whether it qualifies as a reviewer.

use serde_json::json;

use super::SAY;
use super::finding::{Finding, Health};
use crate::agent::planner_tools;
use crate::llm::{Conversation, Model, ModelConfig, ModelError, Purpose, Tool};
use crate::phrases::Lang;
use crate::review::{Retake, qualification};
use crate::runner::Runner;
use crate::text::printable;

const TOOL: &str = "echo";
const WORD: &str = "ready";
const REVIEWER: &str = "model.reviewer";
const MOST_NAMES: usize = 30;

pub(super) async fn examine(runner: &Runner, lang: Lang) -> Vec<Finding> {
    let say = |key, name: &str| SAY.say(lang, key, &[("name", &name)]);
    let models =
        [("model", ModelConfig::main(runner.project())), ("model.fallback", ModelConfig::fallback(runner.project()))];
    let (mut findings, mut answering) = (Vec::new(), Vec::new());
    for (subject, config) in models {
        let problem = |error: ModelError| Finding::problem(subject, error.to_string(), say("fix_model", ""));
        findings.push(match config {
            Ok(None) if findings.is_empty() => Finding::ok(subject, say("model_none", "")),
            Ok(None) => continue,
            Ok(Some(config)) => match Model::new(&config, runner.handle()) {
                Ok(model) => {
                    let finding = probe(subject, &model, runner, lang).await;
                    answering.extend((finding.status != Health::Problem).then_some(config));
                    finding
                }
                Err(error) => problem(error),
            },
            Err(error) => problem(error),
        });
    }
    findings.extend(reviewer(&answering, runner, lang).await);
    findings
}

async fn probe(subject: &str, model: &Model, runner: &Runner, lang: Lang) -> Finding {
    let say = |key| SAY.say(lang, key, &[("name", &model.name())]);
    let error = match calls_tools(model, planner_tools(runner.project())).await {
        Ok(true) => return Finding::ok(subject, say("model_calls_tools")),
        Ok(false) | Err(ModelError::NoTools(_)) => {
            return Finding::warning(subject, say("model_no_tools"), say("fix_no_tools"));
        }
        Err(error) => error,
    };
    if matches!(error, ModelError::Refused(_) | ModelError::ContextFull(_))
        && calls_tools(model, Vec::new()).await.is_ok()
    {
        return Finding::problem(subject, format!("{}\n{error}", say("model_refuses_tools")), say("fix_no_tools"));
    }
    // Providers word a wrong name in too many ways, so the list decides.
    let mut names = model.listed().await;
    if names.is_empty() || names.iter().any(|name| name.trim_end_matches(":latest") == model.name()) {
        return Finding::problem(subject, error.to_string(), say("fix_model"));
    }
    let likeness = |name: &str| strsim::jaro_winkler(name, model.name());
    names.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
    let count = names.len();
    names.truncate(MOST_NAMES);
    names.extend((count > MOST_NAMES).then(|| "…".to_owned()));
    let listed = SAY.say(lang, "model_names", &[("count", &count), ("names", &printable(&names.join(", ")))]);
    Finding::problem(subject, format!("{error}\n{listed}"), say("fix_model_name"))
}

/// The first model that qualifies, or else a warning about all of them.
async fn reviewer(models: &[ModelConfig], runner: &Runner, lang: Lang) -> Option<Finding> {
    let mut failures = Vec::new();
    for config in models {
        match qualification(config, runner, Retake::IfFailed).await {
            Ok(result) => {
                let key = if result.passed { "model_qualifies" } else { "model_too_weak" };
                let said =
                    SAY.say(lang, key, &[("name", &config.name()), ("right", &result.right), ("asked", &result.asked)]);
                if result.passed {
                    return Some(Finding::ok(REVIEWER, said));
                }
                failures.push(said);
            }
            Err(error) => failures.push(error.to_string()),
        }
    }
    (!failures.is_empty()).then(|| Finding::warning(REVIEWER, failures.join("; "), SAY.say(lang, "fix_too_weak", &[])))
}

/// Offers one more tool beside `tools`, and asks for that one. No call is run.
async fn calls_tools(model: &Model, mut tools: Vec<Tool>) -> Result<bool, ModelError> {
    tools.retain(|tool| tool.name != TOOL);
    tools.push(Tool {
        name: TOOL.to_owned(),
        description: "Repeats a word.".to_owned(),
        parameters: json!({"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}),
    });
    let mut conversation = Conversation::new(include_str!("../../data/prompts/probe.txt").trim(), tools);
    conversation.user(&format!("Call the tool {TOOL} with the word \"{WORD}\"."));
    let reply = model.ask(Purpose::Probe, &mut conversation).await?;
    let has_word = |arguments: &serde_json::Value| arguments.get("word").is_some_and(|word| word == WORD);
    Ok(reply.calls.iter().any(|call| call.name == TOOL && call.arguments.as_ref().is_ok_and(has_word)))
}
