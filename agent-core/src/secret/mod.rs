//! Keeps secrets out of everything that leaves the process.
//!
//! A [`Redactor`] learns the secrets of a run. Progress lines, the journal, reports, summaries, errors, prompts, and
//! saved, generated and remembered cases take only a [`Redacted`] value, which this module alone can make.

mod escapes;
mod known;
mod names;
mod redacted;
mod redactor;
mod typed;
mod value;

pub(crate) use names::{is_secret_name, is_secret_variable};
pub(crate) use redacted::{Redact, Redacted};
pub(crate) use redactor::{MASK, Redactor, is_distinctive};
pub(crate) use typed::{Typed, find_typed, is_ordinary};
pub(crate) use value::Secret;
