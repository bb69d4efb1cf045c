//! The verdict: a pure function of what was recorded.

use serde::{Deserialize, Serialize};

use super::{CaseOutcome, RunOutcome};
use crate::phrases::Lang;

/// How a case or a run ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// At least one of the user's checks ran, all held, and nothing is uncovered.
    Pass,
    /// A check did not hold.
    Fail,
    /// A call did not work.
    Error,
    /// Nothing failed, but the task was not fully tested.
    #[default]
    Inconclusive,
    /// The case was not run.
    Skipped,
}

impl CaseOutcome {
    /// Sets `verdict`, `reason` and `flaky` from the rest.
    pub(crate) fn decide(&mut self, lang: Lang) {
        todo!()
    }
}

impl RunOutcome {
    pub(crate) fn verdict(&self) -> Verdict {
        todo!()
    }
}
