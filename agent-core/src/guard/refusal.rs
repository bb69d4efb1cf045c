//! Why a proposal was refused, in words that a model can act on.

use std::fmt::Display;

use crate::plan::EditError;
use crate::prompts::Prompts;

static REASONS: Prompts = Prompts::new(include_str!("../../data/prompts/refusals.toml"));

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Refusal {
    /// A stable name for the kind of refusal.
    pub code: &'static str,
    pub message: String,
}

impl Refusal {
    pub(crate) fn new(code: &'static str, values: &[(&str, &dyn Display)]) -> Self {
        Self { code, message: REASONS.text(code, values) }
    }
}

impl From<EditError> for Refusal {
    fn from(error: EditError) -> Self {
        match error {
            EditError::NoStep => Self::new("no_step", &[]),
            EditError::UnknownStep(step) => Self::new("unknown_step", &[("step", &step)]),
            EditError::AlreadySent(step) => Self::new("already_sent", &[("step", &step)]),
            EditError::RepeatedWrite(step) => Self::new("repeated_write", &[("step", &step)]),
        }
    }
}

pub(super) fn refuse<T>(code: &'static str, values: &[(&str, &dyn Display)]) -> Result<T, Refusal> {
    Err(Refusal::new(code, values))
}
