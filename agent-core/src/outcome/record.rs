//! What a run records. These types serialise as the JSON report, and hold redacted values only.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Packed, Verdict};
use crate::phrases::Lang;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunOutcome {
    /// The name of the run's folder.
    pub run: String,
    pub kind: RunKind,
    /// RFC 3339.
    pub started: String,
    pub duration_ms: u64,
    pub lang: Lang,
    pub base_url: String,
    pub planner: Option<String>,
    pub interrupted: bool,
    pub shard: Option<Shard>,
    /// Why the run as a whole cannot pass (a missing shard, say): at best it is inconclusive.
    pub incomplete: Vec<String>,
    pub warnings: Vec<String>,
    pub model: ModelUsage,
    /// Without the `packed` ones; [`RunOutcome::whole`] has them all.
    pub cases: Vec<CaseOutcome>,
    #[serde(skip)]
    pub packed: Packed,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RunKind {
    Task,
    #[default]
    Suite,
    Scenario,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
    /// Identifies the whole selection, so that shards of different suites are not merged.
    pub suite: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ModelUsage {
    pub calls: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    pub cached_tokens: u64,
    /// Those of `calls` that planned; the others reviewed, diagnosed or explained.
    pub planning_calls: u64,
    /// Tool calls that the registry or the guards refused.
    pub refused_tool_calls: u64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CaseOutcome {
    pub name: String,
    pub task: Option<String>,
    pub file: Option<String>,
    pub line: Option<usize>,
    /// The place in the whole selection, before sharding: the order of every report.
    pub position: usize,
    pub tags: Vec<String>,
    /// Set by [`CaseOutcome::decide`], as are `reason` and `flaky`.
    pub verdict: Verdict,
    pub reason: String,
    pub flaky: bool,
    pub uncovered: Vec<String>,
    /// The words of the task that were taken to ask for nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub background: Vec<String>,
    /// Who read the task, when the case was planned from one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_by: Option<ReadBy>,
    /// Why the case was not run.
    pub skipped: Option<String>,
    /// Why it ended before it was fully tested: a spent budget, a question, a declined task, Ctrl-C.
    pub stopped: Option<String>,
    /// A failure outside any step, such as the model's endpoint.
    pub error: Option<StepError>,
    pub steps: Vec<StepOutcome>,
    /// Clean-up that could not be done.
    pub left_behind: Vec<String>,
    pub warnings: Vec<String>,
    pub diagnosis: Option<Diagnosis>,
    /// The model's own words about the result. Always shown as such.
    pub explanation: Option<String>,
    /// "new", "failing since …" or "flaky", for a failure.
    pub history: Option<String>,
    /// For a scenario that was run several times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trials: Option<Trials>,
    pub duration_ms: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum ReadBy {
    /// The built-in reader alone.
    Reader,
    /// A model, and the reader reached the same plan.
    Agreement,
    /// A reviewer accepted the plan. It judged `right` of the `asked` plans of its qualification rightly.
    Review { model: String, right: usize, asked: usize },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StepOutcome {
    pub name: String,
    /// The operation's id, the query's or command's name, or `METHOD /path`.
    pub tool: String,
    /// Where its request went, unless to the default service.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
    pub role: Role,
    /// The flow that it is a step of. Its checks can then fail the case, and never count towards a pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flow: Option<String>,
    pub line: Option<usize>,
    /// Not run, because an earlier step broke or its `when` did not hold. Then `success` is false and `error` is empty.
    pub skipped: bool,
    /// The step's `when`, if it was skipped because that did not hold. Such a step is no gap in the test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unmet_when: Option<String>,
    pub success: bool,
    pub http_status: Option<u16>,
    pub error: Option<StepError>,
    pub request: RequestRecord,
    pub response: ResponseRecord,
    /// Retries of one request. Polls and pages are not retries: `requests` counts them.
    pub attempts: Vec<Attempt>,
    pub requests: usize,
    pub checks: Vec<CheckOutcome>,
    /// The `lenient` checks that did not hold. They are outside the verdict.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tolerated: Vec<CheckOutcome>,
    /// What we sent (trace id, request id) and what the server returned, for finding log lines.
    pub trace_ids: Vec<String>,
    /// What was said, when the step is a turn of a scenario.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<Turn>,
    /// Milliseconds since the Unix epoch.
    pub started_ms: u64,
    pub duration_ms: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    #[default]
    Test,
    Cleanup,
    /// A rejected set-up step that another took the place of. On the record, outside the verdict.
    Repaired,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RequestRecord {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// JSON, or text as a string; for other steps their `with`.
    pub body: Option<Value>,
    pub curl: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ResponseRecord {
    pub headers: Vec<(String, String)>,
    /// JSON, or text as a string. Capped, and left out for the passing cases of a suite.
    pub body: Option<Value>,
    pub truncated: bool,
    pub bytes: u64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Attempt {
    pub http_status: Option<u16>,
    pub duration_ms: u64,
    pub error: Option<ErrorKind>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StepError {
    pub kind: ErrorKind,
    pub retryable: bool,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ErrorKind {
    Timeout,
    ConnectionRefused,
    Connection,
    Dns,
    Tls,
    TruncatedBody,
    BodyTooLarge,
    InvalidBody,
    HttpStatus,
    /// Inside a 200, as the project's envelope has it.
    Rejected,
    Redirect,
    /// By the project's policy; nothing was sent.
    Refused,
    /// It could not be built; nothing was sent.
    InvalidRequest,
    Login,
    Capture,
    Pagination,
    /// A write was in flight when the run was cut off: it may have happened.
    InFlight,
    Interrupted,
    Database,
    Command,
    Logs,
    Model,
    /// The agent under test in a scenario.
    Subject,
    Journal,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CheckOutcome {
    pub check: String,
    pub clause: Option<String>,
    pub basis: Basis,
    /// From the project's `always`, or a `guard`: it can fail a case, and never counts towards a pass.
    pub automatic: bool,
    /// `None` when skipped.
    pub passed: Option<bool>,
    pub expected: Value,
    pub actual: Value,
    /// There was no value at all, which `actual: null` alone would not tell.
    pub absent: bool,
    pub note: Option<String>,
    pub near_miss: Option<String>,
    pub line: Option<usize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Basis {
    Verified,
    Model,
    /// Suggested by what a recorded response held.
    Recording,
    /// It was marked for review, and a person has read it.
    Approved,
    Rule,
    #[default]
    File,
}

impl Basis {
    /// Nobody has confirmed that the check says what is wanted.
    pub(crate) fn needs_review(self) -> bool {
        matches!(self, Self::Model | Self::Recording)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Diagnosis {
    pub category: Category,
    pub summary: String,
    pub evidence: Vec<Evidence>,
    pub notes: Vec<String>,
    /// Equal for failures with one cause.
    pub cause: String,
    /// The summary is the model's words.
    pub by_model: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Category {
    Environment,
    Data,
    Code,
    Test,
    #[default]
    Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Evidence {
    pub source: String,
    pub line: Option<u64>,
    pub text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Turn {
    pub input: String,
    pub response: Option<String>,
    pub tool_calls: Vec<ToolUse>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ToolUse {
    pub name: String,
    pub arguments: Value,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Trials {
    pub runs: usize,
    pub passed: usize,
}
