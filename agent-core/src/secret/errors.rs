//! Secrets in the message of an error.
//!
//! An error is made wherever work fails, mostly far from any run and its redactor. So the secrets that come with the
//! process, from its environment and its flags, are kept here for all errors alike.

use std::sync::LazyLock;

use super::{Redacted, Redactor};

static OF_PROCESS: LazyLock<Redactor> = LazyLock::new(Redactor::default);

/// From now on no error shows `secret`, unless it could be an ordinary word.
pub(crate) fn hide_from_errors(secret: &str) {
    OF_PROCESS.learn_if_distinctive(secret);
}

pub(crate) fn for_error(message: String) -> Redacted<String> {
    OF_PROCESS.redact_message(message)
}
