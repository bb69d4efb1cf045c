//! A secret's value.

/// A password, token or key. It has no `Display`, `Debug` or `Serialize`, so it cannot be printed by accident.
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
