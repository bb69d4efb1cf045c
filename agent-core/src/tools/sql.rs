//! Named queries.

use serde_json::{Map, Value};

use crate::outcome::StepError;
use crate::project::Project;
use crate::secret::Redactor;

/// The result of a case's step, unredacted, for its checks. `with` is already filled in. Dropping the future stops the work.
pub(crate) async fn query(
    project: &Project,
    redactor: &Redactor,
    name: &str,
    with: &Map<String, Value>,
) -> Result<Value, StepError> {
    todo!()
}
