//! The second reading: a fresh conversation holds a plan against the task, and code weighs its answer.

mod answer;
mod qualification;
mod request;
mod results;

pub(crate) use answer::{Finding, Review, review};
pub(crate) use qualification::{Qualification, qualification};
pub(crate) use request::ReviewRequest;
pub(crate) use results::Retake;

static PROMPTS: crate::prompts::Prompts =
    crate::prompts::Prompts::new(include_str!("../../data/prompts/reviewer.toml"));
