//! A value that has been through the redactor. Outputs take this type, so the compiler finds a forgotten call.

use std::ops::Deref;

use serde_json::Value;

use super::typed::find_unmistakable;
use super::{MASK, Redactor};

/// Only this file makes one, and it cannot be changed afterwards.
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

    /// For a sentence of ours that may quote a file. Besides the known secrets, it hides what is plainly one by its
    /// form: the key in `/spec?api_key=k-81f2`, and not the line in `reset_password.yaml:12`.
    pub(crate) fn redact_message(&self, mut message: String) -> Redacted<String> {
        self.hide_known(&mut message);
        find_unmistakable(&message).into_iter().rev().for_each(|typed| message.replace_range(typed.range, MASK));
        Redacted(message)
    }

    /// For a line that shows a request: as [`Redactor::text`], it hides whatever follows a secret's name too.
    pub(crate) fn redact_line(&self, line: &str) -> Redacted<String> {
        Redacted(self.text(line))
    }
}

impl<T> Redacted<T> {
    /// For a value that cannot hold a secret, or that masking would spoil. `structure.rs` lists each use with its reason.
    pub(crate) fn as_is(value: T) -> Self {
        Self(value)
    }

    /// The same value as text or JSON. `print` may add our own words, and nothing that a user or a service wrote.
    pub(crate) fn printed<'a, U>(&'a self, print: impl FnOnce(&'a T) -> U) -> Redacted<U> {
        Redacted(print(&self.0))
    }

    /// To change the value. It must be redacted again before an output takes it.
    pub(crate) fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// A value that is printed as several, such as a report of many files.
impl<I: Iterator> Redacted<I> {
    pub(crate) fn each(self) -> impl Iterator<Item = Redacted<I::Item>> {
        self.0.map(Redacted)
    }
}

impl<T> FromIterator<Redacted<T>> for Redacted<Vec<T>> {
    fn from_iter<I: IntoIterator<Item = Redacted<T>>>(parts: I) -> Self {
        Self(parts.into_iter().map(Redacted::into_inner).collect())
    }
}

impl Redact for String {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        redactor.hide_known(self);
    }
}

impl Redact for Value {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        match self {
            Self::String(text) => text.hide_secrets(redactor),
            Self::Number(_) if redactor.is_secret_number(self) => *self = MASK.into(),
            Self::Array(items) => items.hide_secrets(redactor),
            Self::Object(fields) if fields.keys().all(|name| redactor.found_in(name).is_empty()) => {
                fields.values_mut().for_each(|field| field.hide_secrets(redactor));
            }
            Self::Object(_) => *self = redactor.known_value(self),
            Self::Number(_) | Self::Bool(_) | Self::Null => {}
        }
    }
}

/// A name and its value, such as a header.
impl Redact for (String, String) {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        self.1.hide_secrets(redactor);
    }
}

impl<T: Redact> Redact for Option<T> {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        self.iter_mut().for_each(|value| value.hide_secrets(redactor));
    }
}

impl<T: Redact> Redact for Vec<T> {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        self.iter_mut().for_each(|item| item.hide_secrets(redactor));
    }
}
