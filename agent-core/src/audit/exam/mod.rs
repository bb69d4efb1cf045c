//! Cross-examination: a fresh conversation says which made-up responses meet a clause, and never sees the check.

mod candidates;
mod paper;
mod search;
mod world;

pub(crate) use paper::{Paper, Question, Situation};
