//! Values that cannot be printed by accident: they have no `Display`, `Debug` or `Serialize`.

use serde_json::{Map, Value};

/// A password, token or key.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Secret(String);

impl Secret {
    pub(crate) fn new(value: impl Into<String>) -> Self {
        Self(value.into())
    }

    /// The value itself, to send it or to compare it.
    pub(crate) fn expose(&self) -> &str {
        &self.0
    }
}

/// Headers, query parameters or cookies that may carry credentials. Their names are no secret.
#[derive(Clone, Default)]
pub(crate) struct SecretFields(Map<String, Value>);

impl SecretFields {
    pub(crate) fn keys(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn extend(&mut self, fields: impl IntoIterator<Item = (String, Value)>) {
        self.0.extend(fields);
    }

    /// The names with their values, to send them.
    pub(crate) fn expose(&self) -> &Map<String, Value> {
        &self.0
    }
}

impl From<Map<String, Value>> for SecretFields {
    fn from(fields: Map<String, Value>) -> Self {
        Self(fields)
    }
}
