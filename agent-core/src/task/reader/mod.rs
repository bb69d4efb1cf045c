//! The reader: a grammar that turns a task into calls and checks with no model. It is right or silent.
//!
//! - Exact forms come first: a method and a path, a `curl` command, a status, `field = value`, a header, a check.
//! - It drops no word that could change the meaning, and never chooses between two readings.
//! - Every thing that the task names is checked or used.
//! - It writes only when it has understood the whole task, and the write is a plain command about exactly one thing.
//!
//! The stages, in order, are `words` (with the project's `names`), `grammar`, `meaning` and `whole`.

mod grammar;
mod meaning;
mod names;
mod whole;
mod words;

pub(super) use grammar::request::writes;
pub(super) use whole::turns::Memory;
pub(crate) use words::curl;
pub(crate) use words::literals::literals;
