//! Cross-examination: a fresh conversation says which made-up responses meet a clause, and never sees the check.

mod candidates;
mod paper;
mod samples;
mod search;
#[cfg(test)]
mod tests;
mod world;

pub(crate) use paper::{Paper, Question, Situation};
