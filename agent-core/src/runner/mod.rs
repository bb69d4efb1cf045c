//! Executes cases and keeps the journal. Never the model.
//!
//! A [`Runner`] starts an [`Execution`] for each case. A step is one or more rounds; a round builds a request
//! (`request`), sends it (`call`, `poll`, `pages`), is judged (`judge`) and goes on the record (`record`).

mod amend;
mod call;
mod cleanup;
mod condition;
mod drift;
mod execution;
mod failure;
mod finish;
mod history;
mod identity;
pub(crate) mod journal;
mod judge;
pub(crate) mod library;
mod login;
mod pages;
mod poll;
mod problems;
mod recall;
mod record;
mod request;
mod round;
mod run;
pub(crate) mod schedule;
mod secrets;
pub(crate) mod show;
mod target;
mod variables;

pub(crate) use execution::{Ending, Execution, StepView};
pub(crate) use journal::Journal;
pub(crate) use run::{Runner, RunnerError};
pub(crate) use secrets::is_secret_variable;

static SAY: crate::phrases::Phrases = crate::phrases::Phrases::new(include_str!("../../data/phrases/runner.toml"));
