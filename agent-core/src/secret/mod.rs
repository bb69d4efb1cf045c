//! Keeps secrets out of everything that leaves the process.

mod escapes;
mod known;
mod names;
mod redactor;

pub(crate) use names::is_secret_name;
pub(crate) use redactor::{MASK, Redactor};
