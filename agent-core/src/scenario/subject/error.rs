//! Why an agent cannot be started, or a request to it cannot be built.

use crate::template::TemplateError;
use crate::text::TextError;

#[derive(Debug, thiserror::Error)]
pub(super) enum SetupError {
    #[error(transparent)]
    Template(#[from] TemplateError),
    #[error(transparent)]
    PromptFile(#[from] TextError),
    #[error("a bare model needs an endpoint; set LLM_BASE_URL and LLM_MODEL")]
    NoModel,
    #[error("the request never says what the user said; put ${{input}} or ${{messages}} in `json`")]
    NoInput,
    #[error("`url` must be a path on the target, or start with http:// or https://")]
    Url,
    #[error("the header `{0}` holds a character that a header cannot")]
    Header(String),
    /// By the project's policy, with its reason.
    #[error("{0}")]
    Denied(String),
    /// The HTTP client or the model's client cannot be made.
    #[error(transparent)]
    Client(Box<dyn std::error::Error + Send + Sync>),
}

impl SetupError {
    pub(super) fn client(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Client(error.into())
    }
}

/// Why the agent that a scenario names cannot be used. The message says what to change in the project file.
#[derive(Debug, thiserror::Error)]
pub(in crate::scenario) enum AgentError {
    #[error("the project has no agent `{name}`; did you mean `{meant}`?")]
    Misspelt { name: String, meant: String },
    #[error("the project has no agent `{0}`; add [agent.{0}] to test-agent.toml")]
    Unknown(String),
    /// The faults of its table, each with its line.
    #[error("{0}")]
    Table(String),
    /// `cause` is redacted.
    #[error("[agent.{name}] at {place}: {cause}")]
    Setup { name: String, place: String, cause: String },
    /// test-agent's own agent cannot start.
    #[error("{0}")]
    Own(crate::error::Error),
}
