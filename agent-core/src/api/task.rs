//! Running one task.

use std::time::Duration;

use super::{Error, Report, Tester};
use crate::runner::Runner;

/// Who turns a task into steps and checks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Planner {
    #[default]
    Auto,
    ToolCalling,
    Guided,
    Offline,
}

#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct TaskOptions {
    pub planner: Planner,
    pub strict: bool,
    pub no_cache: bool,
    /// No explanation or diagnosis by the model.
    pub no_explain: bool,
    pub max_rounds: Option<usize>,
    pub max_tool_calls: Option<usize>,
    pub max_tokens: Option<u64>,
    pub deadline: Option<Duration>,
}

impl Tester {
    pub async fn run(&self, task: &str, options: &TaskOptions) -> Result<Report, Error> {
        todo!()
    }

    /// Continues an interrupted task; `request` is what the task gave to `Runner::begin`.
    pub(crate) async fn resume_task(&self, runner: Runner, request: &serde_json::Value) -> Result<Report, Error> {
        todo!()
    }
}
