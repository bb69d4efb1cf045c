//! `${variable}` inside text and JSON.

use serde_json::Value;

/// Where variables come from. Names are whole: `id`, `unique`, `env.TOKEN`, `identity.bob.password`.
pub(crate) trait Variables {
    fn get(&self, name: &str) -> Option<Value>;
}

impl Variables for serde_json::Map<String, Value> {
    fn get(&self, name: &str) -> Option<Value> {
        serde_json::Map::get(self, name).cloned()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum TemplateError {
    #[error("the variable `{0}` is not defined")]
    Undefined(String),
    #[error("{0}")]
    Invalid(String),
}

/// The names that `text` uses, without `:path` or `:string`.
pub(crate) fn names(text: &str) -> Result<Vec<String>, TemplateError> {
    todo!()
}

pub(crate) fn names_in(value: &Value) -> Result<Vec<String>, TemplateError> {
    todo!()
}

pub(crate) fn fill_text(text: &str, variables: &dyn Variables) -> Result<String, TemplateError> {
    todo!()
}

/// A variable that is a whole string keeps its type.
pub(crate) fn fill_value(value: &Value, variables: &dyn Variables) -> Result<Value, TemplateError> {
    todo!()
}

/// A request target (`/a/${id}?q=${q}`), percent-encoded so that each value stays in its segment or query value.
/// `.`, `..` and empty segments from a value are refused. A target that is one variable (`${next}`) is returned as it
/// is, for the caller to hold to the origin.
pub(crate) fn fill_target(target: &str, variables: &dyn Variables) -> Result<String, TemplateError> {
    todo!()
}

/// `text` as a template that stands for itself (`${` becomes `$${`).
pub(crate) fn escape(text: &str) -> String {
    todo!()
}
