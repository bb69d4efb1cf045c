//! Keeps secrets out of everything that leaves the process.
//!
//! A [`Redactor`] learns the secrets of a run. Progress lines, questions to the user, the journal, every other file,
//! summaries, errors and prompts take only a [`Redacted`] value, which this module alone can make.

mod errors;
mod escapes;
mod known;
mod names;
mod redacted;
mod redactor;
mod typed;
mod value;

pub(crate) use errors::{for_error, hide_from_errors};
pub(crate) use names::{is_secret_name, is_secret_variable};
pub(crate) use redacted::{Redact, Redacted};
pub(crate) use redactor::{MASK, Redactor, is_distinctive};
pub(crate) use typed::{Typed, find_typed, find_typed_under, find_unmistakable, is_ordinary, is_secret_parameter};
pub(crate) use value::{Secret, SecretFields};
