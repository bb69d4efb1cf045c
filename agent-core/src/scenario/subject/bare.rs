//! A model with a system prompt and stubbed tools, whose results the scenario supplies.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{TurnError, settings};
use crate::llm::{Conversation, Model, ModelConfig, ModelError, Purpose, Tool};
use crate::outcome::{ErrorKind, ToolUse};
use crate::runner::Runner;
use crate::scenario::file::Turn;
use crate::scenario::reply::Reply;
use crate::{template, text};

const PROMPT_LIMIT: u64 = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    system: Option<String>,
    system_file: Option<String>,
    model: Option<String>,
    #[serde(default)]
    tools: IndexMap<String, Stub>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stub {
    #[serde(default)]
    description: String,
    parameters: Option<Value>,
}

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
    pub(super) fn new(table: &Value, runner: &Runner) -> Result<Self, String> {
        let settings: Settings = settings::read(table)?;
        let project = runner.project();
        let system = match (settings.system, settings.system_file) {
            (Some(system), None) => system,
            (None, Some(file)) => {
                text::read(&project.root.join(file), PROMPT_LIMIT).map_err(|error| error.to_string())?
            }
            _ => return Err("give either `system` or `system_file`".to_owned()),
        };
        let config = ModelConfig::main(project).map_err(|error| error.to_string())?;
        let mut config = config.ok_or("a bare model needs an endpoint; set LLM_BASE_URL and LLM_MODEL")?;
        if let Some(name) = &settings.model {
            config = config.with_name(name);
        }
        let tool = |(name, stub): (String, Stub)| {
            let parameters = stub.parameters.unwrap_or_else(|| json!({"type": "object", "properties": {}}));
            Tool { name, description: stub.description, parameters }
        };
        let model = Model::new(&config, runner).map_err(|error| error.to_string())?;
        Ok(Self { model, system, tools: settings.tools.into_iter().map(tool).collect() })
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
                    (Err(why), _) => json!({ "error": why }),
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
