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
}

impl Redacted<String> {
    /// For an error's message, which is often made where no secret is known yet. It hides what is plainly one by its
    /// form, such as the key in `/spec?api_key=k-81f2`.
    pub(crate) fn by_form(mut message: String) -> Self {
        find_unmistakable(&message).into_iter().rev().for_each(|typed| message.replace_range(typed.range, MASK));
        Self(message)
    }
}

impl<T> Redacted<T> {
    /// The same value as text or JSON. `print` may add our own words, and nothing that a user or a service wrote.
    pub(crate) fn printed<U>(&self, print: impl FnOnce(&T) -> U) -> Redacted<U> {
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
