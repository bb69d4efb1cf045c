//! What a caller can set: the project to load, and how tasks and suites run.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::phrases::Lang;

/// Which project to load, and what overrides it. These beat the environment, which beats the project file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The project file; by default the nearest `test-agent.toml` upward, else the built-in project.
    pub config: Option<PathBuf>,
    /// The `[env.*]` table to use.
    pub env: Option<String>,
    /// The API under test.
    pub base_url: Option<String>,
    /// An OpenAPI document: a file, or a URL on the target's origin.
    pub spec: Option<String>,
    /// Lets requests change data, except on a protected origin.
    pub allow_writes: bool,
    /// Variables for cases and tasks. A value that reads as a JSON number or boolean is one.
    pub vars: Vec<(String, String)>,
    /// The language of results; by default that of the task, or English.
    pub lang: Option<Lang>,
}

/// Who turns a task into steps and checks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Planner {
    /// `ToolCalling` when a model is configured, moving to `Guided` if it cannot call tools; otherwise `Offline`.
    #[default]
    Auto,
    /// The model sends its plan as tool calls.
    ToolCalling,
    /// The model sends the same plan as JSON. For a model without tool calling.
    Guided,
    /// No model.
    Offline,
}

/// How a task is planned, and what it may spend.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TaskOptions {
    /// Who plans.
    pub planner: Planner,
    /// Accepts only a plan that the built-in reader reaches too.
    pub strict: bool,
    /// Plans afresh, and does not remember the plan.
    pub no_cache: bool,
    /// No explanation or diagnosis by the model.
    pub no_explain: bool,
    /// Replies of the model; by default 8, and more for a long task.
    pub max_rounds: Option<usize>,
    /// By default 16 for each round.
    pub max_tool_calls: Option<usize>,
    /// Prompt and completion tokens together; by default 300,000.
    pub max_tokens: Option<u64>,
    /// By default 20 minutes. A request that is under way is allowed to finish.
    pub deadline: Option<Duration>,
    /// Where to keep the case, which replays with no model.
    pub save: Option<PathBuf>,
}

/// Which cases or scenarios to run, and how.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SuiteOptions {
    /// How many run at once; 4 by default.
    pub jobs: Option<usize>,
    /// Only those with one of these tags. A tag that begins with `!` leaves its cases out.
    pub tags: Vec<String>,
    /// `(k, n)`: the k-th of n even parts, counting from 1.
    pub shard: Option<(usize, usize)>,
    /// Starts nothing more after a failure or an error.
    pub fail_fast: bool,
    /// Only those that did not pass when they were last run.
    pub failed: bool,
    /// A pass that took a retry is a failure.
    pub fail_on_flaky: bool,
    /// A `lenient` check that does not hold is a failure, and not only a note.
    pub strict: bool,
    /// At most this many requests a second.
    pub rate: Option<f64>,
    /// The configured model helps to diagnose failures. Otherwise no model is called.
    pub diagnose: bool,
    /// Passing cases keep their headers and bodies too.
    pub detailed: bool,
}
