//! Why a proposal was refused, in words that a model can act on.

use std::fmt::Display;

use serde::Serialize;

use crate::plan::EditError;
use crate::prompts::Prompts;

static REASONS: Prompts = Prompts::new(include_str!("../../data/prompts/refusals.toml"));

/// The kinds of refusal. Each has its wording in `refusals.toml`, under its name in snake case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Code {
    UnknownTool,
    BrokenArguments,
    UnknownArgument,
    MissingArgument,
    WrongType,
    Invalid,
    OverBudget,
    NotAQuote,
    NoQuote,
    NoStep,
    UnknownStep,
    AlreadySent,
    RepeatedWrite,
    TooManySteps,
    TooManyRounds,
    UnknownIdentity,
    UnknownName,
    WhichService,
    SignerNamed,
    ForbiddenHeader,
    NotAPath,
    UnknownOperation,
    ForeignWrite,
    MadeUpId,
    UndefinedVariable,
    NoSuchAccount,
    VariableTaken,
    CapturedAgain,
    FileNotNamed,
    StoredSecret,
    CleanupNotOwn,
    CannotFail,
}

impl Code {
    pub(super) fn key(self) -> String {
        crate::words::split_words(&format!("{self:?}")).join("_")
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Refusal {
    pub code: Code,
    pub message: String,
}

impl Refusal {
    pub(crate) fn new(code: Code, values: &[(&str, &dyn Display)]) -> Self {
        Self { code, message: REASONS.text(&code.key(), values) }
    }
}

impl From<EditError> for Refusal {
    fn from(error: EditError) -> Self {
        match error {
            EditError::NoStep => Self::new(Code::NoStep, &[]),
            EditError::UnknownStep(step) => Self::new(Code::UnknownStep, &[("step", &step)]),
            EditError::AlreadySent(step) => Self::new(Code::AlreadySent, &[("step", &step)]),
            EditError::RepeatedWrite(step) => Self::new(Code::RepeatedWrite, &[("step", &step)]),
        }
    }
}

pub(super) fn refuse<T>(code: Code, values: &[(&str, &dyn Display)]) -> Result<T, Refusal> {
    Err(Refusal::new(code, values))
}
