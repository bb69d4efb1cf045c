//! A value that has been through the redactor. Outputs take this type, so the compiler finds a forgotten call.

use std::ops::Deref;

use super::Redactor;

/// Only [`Redactor::redact`] makes one, and it cannot be changed afterwards.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Redacted<T>(T);

/// A value that knows which of its parts can hold a secret.
pub(crate) trait Redact {
    fn hide_secrets(&mut self, redactor: &Redactor);
}

impl Redactor {
    pub(crate) fn redact<T: Redact>(&self, mut value: T) -> Redacted<T> {
        value.hide_secrets(self);
        Redacted(value)
    }
}

impl<T> Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl Redact for String {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        redactor.hide_known(self);
    }
}
