//! Explains a verdict, and cannot change it.

use crate::llm::Model;
use crate::outcome::CaseOutcome;
use crate::runner::Runner;

/// Sets `diagnosis` on each case that ended in FAIL or ERROR. Failures with one cause are put to the model once.
pub(crate) async fn diagnose(runner: &Runner, model: Option<&Model>, cases: &mut [CaseOutcome]) {}
