//! Existing test suites.

use serde_json::{Map, Value};

use crate::outcome::StepError;
use crate::project::Project;
use crate::secret::Redactor;

/// The result of a case's step, unredacted, for its checks. `with` is already filled in. Dropping the future stops the work.
pub(crate) async fn run(
    project: &Project,
    redactor: &Redactor,
    name: &str,
    with: &Map<String, Value>,
) -> Result<Value, StepError> {
    todo!()
}

/// Checks that every command step gets before the user's own, and that count as the user's: tests ran, none failed.
pub(crate) fn implied_checks() -> Vec<crate::check::Check> {
    todo!()
}
