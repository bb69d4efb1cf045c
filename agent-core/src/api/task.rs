//! Running one task.

use super::{Error, Report, Tester};
use crate::runner::Runner;

impl Tester {
    /// Continues an interrupted task; `request` is what the task gave to `Runner::begin`.
    pub(crate) async fn resume_task(&self, runner: Runner, request: &serde_json::Value) -> Result<Report, Error> {
        todo!()
    }
}
