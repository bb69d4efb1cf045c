//! Asks each configured model for one tool call.

use serde_json::json;

use super::SAY;
use super::finding::Finding;
use crate::llm::{Conversation, Model, ModelConfig, ModelError, Purpose, Tool};
use crate::phrases::Lang;
use crate::runner::Runner;

const TOOL: &str = "echo";
const WORD: &str = "ready";

pub(super) async fn examine(runner: &Runner, lang: Lang) -> Vec<Finding> {
    let say = |key, name: &str| SAY.say(lang, key, &[("name", &name)]);
    let models =
        [("model", ModelConfig::main(runner.project())), ("model.fallback", ModelConfig::fallback(runner.project()))];
    let mut findings = Vec::new();
    for (subject, config) in models {
        let problem = |error: ModelError| Finding::problem(subject, error.to_string(), say("fix_model", ""));
        findings.push(match config {
            Ok(None) if findings.is_empty() => Finding::ok(subject, say("model_none", "")),
            Ok(None) => continue,
            Ok(Some(config)) => match calls_tools(&config, runner).await {
                Ok(true) => Finding::ok(subject, say("model_calls_tools", config.name())),
                Ok(false) | Err(ModelError::NoTools(_)) => {
                    Finding::warning(subject, say("model_no_tools", config.name()), say("fix_no_tools", ""))
                }
                Err(error) => problem(error),
            },
            Err(error) => problem(error),
        });
    }
    findings
}

async fn calls_tools(config: &ModelConfig, runner: &Runner) -> Result<bool, ModelError> {
    let tool = Tool {
        name: TOOL.to_owned(),
        description: "Repeats a word.".to_owned(),
        parameters: json!({"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}),
    };
    let mut conversation = Conversation::new(include_str!("../../data/prompts/probe.txt").trim(), vec![tool]);
    conversation.user(&format!("Call the tool {TOOL} with the word \"{WORD}\"."));
    let reply = Model::new(config, runner)?.ask(Purpose::Probe, &mut conversation).await?;
    let has_word = |arguments: &serde_json::Value| arguments.get("word").is_some_and(|word| word == WORD);
    Ok(reply.calls.iter().any(|call| call.name == TOOL && call.arguments.as_ref().is_ok_and(has_word)))
}
