//! Keeps secrets out of everything that leaves the process.

use serde_json::Value;

/// Knows the secrets of a run. Clones share what they learn.
#[derive(Clone, Default)]
pub(crate) struct Redactor {}

impl Redactor {
    /// From now on `secret` is hidden, in every encoding that a run can produce.
    pub(crate) fn learn(&self, secret: &str) {
        todo!()
    }

    /// Hides known secrets, and the values of well-known secret names (`password=…`, `"token": "…"`, `Bearer …`).
    pub(crate) fn text(&self, text: &str) -> String {
        todo!()
    }

    /// Hides known secrets only; for prompts and case files, where `"password": "${…}"` must survive.
    pub(crate) fn known(&self, text: &str) -> String {
        todo!()
    }

    pub(crate) fn value(&self, value: &Value) -> Value {
        todo!()
    }
}

/// Whether a field, header or variable of this name is taken to hold a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    todo!()
}
