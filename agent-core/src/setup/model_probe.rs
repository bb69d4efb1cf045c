//! Asks each configured model for one tool call, and whether it qualifies as a reviewer.

use serde_json::json;

use super::SAY;
use super::finding::Finding;
use crate::llm::{Conversation, Model, ModelConfig, ModelError, Purpose, Tool};
use crate::phrases::Lang;
use crate::review::{Retake, qualification};
use crate::runner::Runner;

const TOOL: &str = "echo";
const WORD: &str = "ready";
const REVIEWER: &str = "model.reviewer";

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
            Ok(Some(config)) => match calls_tools(&config, runner).await {
                Ok(true) => {
                    answering.push(config.clone());
                    Finding::ok(subject, say("model_calls_tools", config.name()))
                }
                Ok(false) | Err(ModelError::NoTools(_)) => {
                    answering.push(config.clone());
                    Finding::warning(subject, say("model_no_tools", config.name()), say("fix_no_tools", ""))
                }
                Err(error) => problem(error),
            },
            Err(error) => problem(error),
        });
    }
    findings.extend(reviewer(&answering, runner, lang).await);
    findings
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

async fn calls_tools(config: &ModelConfig, runner: &Runner) -> Result<bool, ModelError> {
    let tool = Tool {
        name: TOOL.to_owned(),
        description: "Repeats a word.".to_owned(),
        parameters: json!({"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}),
    };
    let mut conversation = Conversation::new(include_str!("../../data/prompts/probe.txt").trim(), vec![tool]);
    conversation.user(&format!("Call the tool {TOOL} with the word \"{WORD}\"."));
    let reply = Model::new(config, runner.handle())?.ask(Purpose::Probe, &mut conversation).await?;
    let has_word = |arguments: &serde_json::Value| arguments.get("word").is_some_and(|word| word == WORD);
    Ok(reply.calls.iter().any(|call| call.name == TOOL && call.arguments.as_ref().is_ok_and(has_word)))
}
