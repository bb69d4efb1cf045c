//! What a check is evaluated against, and what comes of it.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use super::envelope::Envelope;
use crate::template::{TemplateError, Variables};

/// What a step brought back, unredacted. A query, a command or a log search has only `json`.
#[derive(Debug, Clone)]
pub(crate) struct Observation {
    pub status: Option<u16>,
    pub headers: Vec<(String, String)>,
    pub duration: Duration,
    pub bytes: bytes::Bytes,
    /// The body, decoded.
    pub text: String,
    pub json: Result<Value, NotJson>,
}

impl Observation {
    /// It says that it is JSON and starts as an object, yet cannot be read. It may be reporting a failure.
    pub(crate) fn is_broken_json(&self) -> bool {
        let says_json =
            |(name, value): &(String, String)| name.eq_ignore_ascii_case("content-type") && value.contains("json");
        self.json.is_err() && self.text.trim_start().starts_with('{') && self.headers.iter().any(says_json)
    }
}

/// Why a body cannot be read as JSON. It keeps only the words of its cause, which is of a layer that checks do not know.
#[derive(Debug, Clone, Default, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct NotJson(String);

impl NotJson {
    pub(crate) fn because(cause: impl std::fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub observation: &'a Observation,
    pub variables: &'a dyn Variables,
    /// `file("…")` stays inside this folder.
    pub root: &'a Path,
    /// For `body conforms`: the violations.
    pub conformance: &'a dyn Fn() -> Result<Vec<String>, NoSchema>,
    /// What `outcome` goes by, beside the status.
    pub envelope: Option<&'a Envelope>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Judgement {
    pub passed: bool,
    pub expected: Option<Value>,
    /// `None` when the value is absent.
    pub actual: Option<Value>,
    /// For a failure that expected and actual do not explain: "only the type differs", "did you mean $.data.amount?".
    pub note: Option<String>,
    /// The field that a path which found nothing was probably meant to be.
    pub near_miss: Option<String>,
}

/// Why a response cannot be held to the spec.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum NoSchema {
    #[error("the spec lists no {0} for {1}")]
    Status(u16, String),
    #[error("the spec has no JSON schema for the {0} of {1}")]
    Body(u16, String),
    #[error("the spec's schema is not valid: {0}")]
    Invalid(String),
    #[error("the spec's schema refers to {0}, which it does not define")]
    Dangling(String),
    #[error("`body conforms` needs one response of an operation in the spec")]
    NoOperation,
    #[error(transparent)]
    NoJson(NotJson),
    #[error("`body conforms` is for JSON, and this body is events, lines or a table")]
    Converted,
    #[error("a reply has no schema")]
    Reply,
}

/// The check could not be made (a body that is not JSON, an undefined variable): ERROR, not FAIL.
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("{0}")]
    Body(String),
    #[error("{0}")]
    Other(String),
    /// Only an `[envelope]` could tell the `outcome`: INCONCLUSIVE, not ERROR.
    #[error("{0}")]
    Undecided(String),
}

impl From<TemplateError> for Unreadable {
    fn from(error: TemplateError) -> Self {
        Self::Other(error.to_string())
    }
}
