//! `[agent.NAME]`: how to reach an agent that scenarios test. Texts with `${…}` are filled when it is started.

use hyper::Method;
use indexmap::IndexMap;
use serde_json::Value;

use crate::check::JsonPath;

pub(crate) struct AgentSettings {
    /// `test-agent.toml:12`, for a fault that shows only when the agent is started.
    pub place: String,
    pub kind: AgentKind,
}

pub(crate) enum AgentKind {
    Program(ProgramSettings),
    Service(Box<ServiceSettings>),
    Bare(BareSettings),
}

pub(crate) struct ProgramSettings {
    pub command: Vec<String>,
    pub env: IndexMap<String, String>,
}

pub(crate) struct ServiceSettings {
    /// A path on the target, or a whole URL.
    pub url: String,
    pub method: Method,
    pub headers: IndexMap<String, String>,
    pub json: Option<Value>,
    pub response: JsonPath,
    pub tool_calls: JsonPath,
    /// What must be there for an empty match of `tool_calls` to mean that no tool was called: `$.steps` for
    /// `$.steps[*].tool`.
    pub tool_list: JsonPath,
    pub conversation_id: Option<JsonPath>,
}

/// A model with a system prompt and stubbed tools.
pub(crate) struct BareSettings {
    pub system: SystemPrompt,
    pub model: Option<String>,
    pub tools: IndexMap<String, StubbedTool>,
}

pub(crate) enum SystemPrompt {
    Text(String),
    /// From the project's root.
    File(String),
}

pub(crate) struct StubbedTool {
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}
