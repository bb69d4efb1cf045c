//! What can go wrong with a model.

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
    /// The endpoint works, and will not take this request.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Endpoint(String),
    #[error("interrupted")]
    Interrupted,
}
