//! The HTTP request of a step.

use std::time::Duration;

use serde_json::{Map, Value};

use crate::case::Method;
use crate::check::Check;

/// What `service` calls the one at the environment's `base_url`.
pub(crate) const DEFAULT_SERVICE: &str = "default";
pub(crate) const NO_SIGNER: &str = "none";

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Request {
    /// `None` is the default service, at the environment's `base_url`.
    pub service: Option<String>,
    /// In place of the identity's or the environment's. [`NO_SIGNER`] sends the request unsigned.
    pub signer: Option<String>,
    pub method: Method,
    /// `/path`, perhaps with a query, or `${next}`.
    pub target: String,
    /// An array repeats its key.
    pub query: Map<String, Value>,
    pub headers: Map<String, Value>,
    pub body: Option<Body>,
    pub timeout: Option<Duration>,
    pub follow_redirects: bool,
    pub retry_on: Vec<u16>,
    pub idempotency_key: Option<IdempotencyKey>,
    pub stream: Option<Box<Stream>>,
}

/// The response is read until the check holds, it ends, or the request's time is up.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Stream {
    pub until: Option<Check>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum IdempotencyKey {
    /// `true`: a new one for each step and each round of a loop, which its retries share.
    Fresh,
    Written(String),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Body {
    Json(Value),
    Form(Map<String, Value>),
    Multipart(Vec<(String, Part)>),
    Text(String),
    /// `body: {file: PATH}`
    File(String),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Part {
    Text(String),
    /// `{file, type, filename}`
    File {
        file: String,
        content_type: Option<String>,
        filename: Option<String>,
    },
    /// `{json, type, filename}` or `{value, type, filename}`
    Typed {
        content: PartContent,
        content_type: Option<String>,
        filename: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum PartContent {
    Json(Value),
    Text(String),
}

/// `[users] GET /me`, or just the call when it goes to the default service.
pub(crate) fn on_service(service: Option<&str>, call: String) -> String {
    match service {
        Some(name) => format!("[{name}] {call}"),
        None => call,
    }
}

impl Request {
    /// Whether both have the same service, method and target.
    pub(crate) fn goes_where(&self, other: &Self) -> bool {
        (&self.service, &self.method, &self.target) == (&other.service, &other.method, &other.target)
    }

    /// The target without its query.
    pub(crate) fn path(&self) -> &str {
        self.target.split('?').next().unwrap_or_default()
    }

    /// The paths of the files that it sends.
    pub(crate) fn files(&self) -> Vec<&String> {
        match &self.body {
            Some(Body::File(file)) => vec![file],
            Some(Body::Multipart(parts)) => {
                let files =
                    parts.iter().map(|(_, part)| if let Part::File { file, .. } = part { Some(file) } else { None });
                files.flatten().collect()
            }
            _ => Vec::new(),
        }
    }
}
