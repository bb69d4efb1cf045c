//! The service's logs.

use serde_json::{Map, Value};

use crate::outcome::StepError;
use crate::project::Project;
use crate::secret::Redactor;

/// The result of a case's step, unredacted, for its checks. `with` is already filled in. Dropping the future stops the work.
pub(crate) async fn step(
    project: &Project,
    redactor: &Redactor,
    name: &str,
    with: &Map<String, Value>,
    marks: &Marks,
    trace_ids: &[String],
) -> Result<Value, StepError> {
    todo!()
}

/// Where each log ended when the run began.
#[derive(Debug, Clone, Default)]
pub(crate) struct Marks {}

impl Marks {
    pub(crate) fn take(project: &Project) -> Self {
        Self {}
    }
}
