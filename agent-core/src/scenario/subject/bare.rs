//! A model with a system prompt and stubbed tools, whose results the scenario supplies.

use serde_json::json;

use super::TurnError;
use super::error::SetupError;
use crate::llm::{Conversation, Model, ModelConfig, ModelError, Purpose, Tool};
use crate::outcome::{ErrorKind, ToolUse};
use crate::project::{BareSettings, StubbedTool, SystemPrompt};
use crate::runner::Runner;
use crate::scenario::file::Turn;
use crate::scenario::reply::Reply;
use crate::{template, text};

const PROMPT_LIMIT: u64 = 1 << 20;

pub(in crate::scenario) struct Bare {
    pub(super) model: Model,
    system: String,
    tools: Vec<Tool>,
}

pub(in crate::scenario) struct BareChat<'a> {
    model: &'a Model,
    conversation: Conversation,
}

impl Bare {
    pub(super) fn new(settings: &BareSettings, runner: &Runner) -> Result<Self, SetupError> {
        let project = runner.project();
        let system = match &settings.system {
            SystemPrompt::Text(system) => system.clone(),
            SystemPrompt::File(file) => text::read(&project.root.join(file), PROMPT_LIMIT)?,
        };
        let mut config = ModelConfig::main(project).map_err(SetupError::client)?.ok_or(SetupError::NoModel)?;
        if let Some(name) = &settings.model {
            config = config.with_name(name);
        }
        let tool = |(name, stub): (&String, &StubbedTool)| Tool {
            name: name.clone(),
            description: stub.description.clone(),
            parameters: stub.parameters.clone(),
        };
        let model = Model::new(&config, runner.handle()).map_err(SetupError::client)?;
        Ok(Self { model, system, tools: settings.tools.iter().map(tool).collect() })
    }

    pub(super) fn offers(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name == name)
    }

    pub(super) fn chat(&self) -> BareChat<'_> {
        BareChat { model: &self.model, conversation: Conversation::new(&self.system, self.tools.clone()) }
    }
}

impl BareChat<'_> {
    /// Runs until the model speaks, or has made more calls than the turn allows, which fails it.
    pub(super) async fn answer(&mut self, turn: &Turn) -> Result<Reply, TurnError> {
        self.conversation.user(&turn.input);
        let mut calls = Vec::new();
        loop {
            let reply =
                self.model.ask(Purpose::Subject, &mut self.conversation).await.map_err(|error| match error {
                    ModelError::Interrupted => TurnError::new(ErrorKind::Interrupted, error),
                    _ => TurnError::new(ErrorKind::Model, error),
                })?;
            for call in &reply.calls {
                let result = match (&call.arguments, turn.tool_results.get(&call.name)) {
                    (Ok(_), Some(result)) => result.clone(),
                    (Ok(_), None) => json!({"error": "the tool is unavailable"}),
                    (Err(why), _) => json!({ "error": why.to_string() }),
                };
                self.conversation.result(call, &template::as_text(result));
                calls.push(ToolUse { name: call.name.clone(), arguments: call.arguments.clone().unwrap_or_default() });
            }
            if reply.calls.is_empty() || calls.len() > turn.limits.tool_calls {
                return Ok(Reply { response: reply.text, tool_calls: Some(calls), ..Reply::default() });
            }
        }
    }
}
