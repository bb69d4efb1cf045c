//! Why a proposal was refused, in words that a model can act on.

use std::fmt::Display;

use crate::prompts::Prompts;

static REASONS: Prompts = Prompts::new(include_str!("../../data/prompts/refusals.toml"));

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Refusal {
    /// A stable name for the kind of refusal.
    pub code: &'static str,
    pub message: String,
    /// It leaves a gap in the plan, so the steps that were sent after it cannot run either.
    pub stops_steps: bool,
}

impl Refusal {
    pub(crate) fn new(code: &'static str, values: &[(&str, &dyn Display)]) -> Self {
        Self { code, message: REASONS.text(code, values), stops_steps: false }
    }
}

pub(super) fn refuse<T>(code: &'static str, values: &[(&str, &dyn Display)]) -> Result<T, Refusal> {
    Err(Refusal::new(code, values))
}
