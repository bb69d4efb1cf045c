//! The model client, and the differences between providers.

use serde_json::Value;

use crate::outcome::ModelUsage;
use crate::project::Project;
use crate::runner::Runner;

#[derive(Clone)]
pub(crate) struct ModelConfig {}

impl ModelConfig {
    /// From `LLM_*`, else `AI_*`, in the project's environment. Half a configuration is an error.
    pub(crate) fn main(project: &Project) -> Result<Option<Self>, ModelError> {
        todo!()
    }

    /// The larger model for tasks that the first left inconclusive: `LLM_FALLBACK_*`.
    pub(crate) fn fallback(project: &Project) -> Result<Option<Self>, ModelError> {
        todo!()
    }

    pub(crate) fn new(base_url: &str, model: &str, api_key: Option<&str>) -> Result<Self, ModelError> {
        todo!()
    }

    pub(crate) fn name(&self) -> &str {
        todo!()
    }

    /// Endpoint and name, without the key.
    pub(crate) fn fingerprint(&self) -> String {
        todo!()
    }
}

/// Each message names the fix.
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum ModelError {
    #[error("{0}")]
    Config(String),
    /// The endpoint or model has no tool calling.
    #[error("{0}")]
    NoTools(String),
    #[error("{0}")]
    ContextFull(String),
    /// It answered, but not with the JSON that was asked for, even after repair.
    #[error("{0}")]
    Unusable(String),
    #[error("{0}")]
    Endpoint(String),
    #[error("interrupted")]
    Interrupted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Plan,
    CrossExamine,
    Diagnose,
    Explain,
    Design,
    Subject,
    Probe,
}

#[derive(Debug, Clone)]
pub(crate) struct Tool {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

#[derive(Debug, Clone)]
pub(crate) struct ToolCall {
    /// Never empty, and unique in the conversation.
    pub id: String,
    pub name: String,
    /// An object, or why the arguments could not be read.
    pub arguments: Result<Value, String>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Reply {
    /// Without reasoning.
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// The text looks like a tool call or a tool's result.
    pub imitation: bool,
}

/// Append-only, so that providers can cache its prefix.
#[derive(Debug, Clone, Default)]
pub(crate) struct Conversation {}

impl Conversation {
    pub(crate) fn new(system: &str, tools: Vec<Tool>) -> Self {
        todo!()
    }
    pub(crate) fn user(&mut self, text: &str) {
        todo!()
    }
    /// Each call of a reply needs exactly one result.
    pub(crate) fn result(&mut self, call: &ToolCall, content: &str) {
        todo!()
    }
    /// Caps each reply.
    pub(crate) fn limit_reply(&mut self, tokens: u32) {
        todo!()
    }
}

/// Clones share the usage count and what was learnt about the provider.
#[derive(Clone)]
pub(crate) struct Model {}

impl Model {
    /// The runner gives it the redactor (for all that is sent), the journal (every call is noted; in a resumed run a
    /// noted call is answered from there), progress and interruption.
    pub(crate) fn new(config: &ModelConfig, runner: &Runner) -> Result<Self, ModelError> {
        todo!()
    }

    /// Sends the conversation and appends the reply to it.
    pub(crate) async fn ask(&self, purpose: Purpose, conversation: &mut Conversation) -> Result<Reply, ModelError> {
        todo!()
    }

    /// A JSON object that is valid against `schema`: by `json_schema`, else `json_object`, else the prompt alone, dug
    /// out of fences, think tags and prose, with bounded repair.
    pub(crate) async fn ask_json(
        &self,
        purpose: Purpose,
        conversation: &mut Conversation,
        schema: &Value,
    ) -> Result<Value, ModelError> {
        todo!()
    }

    pub(crate) fn usage(&self) -> ModelUsage {
        todo!()
    }

    /// Tokens so far, estimated where the provider reports none; for budgets.
    pub(crate) fn tokens_spent(&self) -> u64 {
        todo!()
    }

    /// For unit tests: `answer` maps a request body to an assistant message, with no network.
    #[cfg(test)]
    pub(crate) fn scripted(runner: &Runner, answer: impl Fn(&Value) -> Value + Send + Sync + 'static) -> Self {
        todo!()
    }
}
