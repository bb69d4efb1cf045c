//! The keys and defaults of the file format. The published schema is tested against these.

use std::time::Duration;

/// The version that this build reads and writes.
pub(super) const FORMAT: usize = 1;

pub(crate) const CASE: &[&str] = &[
    "format",
    "flow",
    "name",
    "description",
    "tags",
    "as",
    "skip",
    "serial",
    "keep_going",
    "vars",
    "data",
    "task",
    "uncovered",
    "background",
    "covers",
    "approved",
    "steps",
];
pub(super) const STEP: &[&str] = &[
    "name",
    "when",
    "request",
    "db",
    "command",
    "logs",
    "use",
    "with",
    "service",
    "as",
    "signer",
    "query",
    "headers",
    "json",
    "form",
    "multipart",
    "body",
    "timeout",
    "follow_redirects",
    "retry_on",
    "idempotency_key",
    "stream",
    "repeat",
    "each",
    "poll",
    "paginate",
    "http_status",
    "expect",
    "capture",
    "cleanup",
];
pub(super) const CHECK: &[&str] = &["check", "clause", "basis", "lenient", "guard", "premise"];
pub(super) const CAPTURE: &[&str] = &["from", "regex", "secret", "when", "optional"];
pub(super) const IDENTITY: &[&str] = &["bearer", "basic", "headers"];
pub(super) const BASIC: &[&str] = &["user", "password"];
pub(super) const PART: &[&str] = &["file", "json", "value", "type", "filename"];
pub(super) const FILE_BODY: &[&str] = &["file"];
pub(super) const STREAM: &[&str] = &["until"];
pub(super) const POLL: &[&str] = &["until", "fail_if", "every", "timeout"];
pub(super) const PAGINATE: &[&str] = &["next", "param", "page", "offset", "in", "items", "max"];

/// A step has one of each of these at most.
pub(super) const ACTIONS: &[&str] = &["request", "db", "command", "logs", "use"];
pub(super) const BODIES: &[&str] = &["json", "form", "multipart", "body"];
pub(super) const PART_CONTENTS: &[&str] = &["file", "json", "value"];
pub(super) const REPETITIONS: &[&str] = &["repeat", "each", "poll", "paginate"];

/// All that a step with `use` may have.
pub(super) const WITH_USE: &[&str] = &["name", "when", "use", "with", "as", "expect", "capture"];
/// These say how a case is run or judged, and a flow is neither by itself.
pub(super) const NOT_FOR_FLOWS: &[&str] = &["data", "skip", "serial", "task", "uncovered"];

pub(super) const ONLY_FOR_REQUESTS: &[&str] = &[
    "service",
    "as",
    "signer",
    "query",
    "headers",
    "json",
    "form",
    "multipart",
    "body",
    "timeout",
    "follow_redirects",
    "retry_on",
    "idempotency_key",
    "stream",
    "paginate",
];

/// Words from other tools, with our key for each.
pub(super) const CASE_HINTS: &[(&str, &str)] = &[
    ("title", "name"),
    ("variables", "vars"),
    ("inputs", "vars"),
    ("parameters", "data"),
    ("examples", "data"),
    ("tests", "steps"),
    ("stages", "steps"),
    ("auth", "as"),
    ("version", "format"),
];
pub(super) const STEP_HINTS: &[(&str, &str)] = &[
    ("assert", "expect"),
    ("asserts", "expect"),
    ("assertions", "expect"),
    ("check", "expect"),
    ("checks", "expect"),
    ("validate", "expect"),
    ("status", "http_status"),
    ("status_code", "http_status"),
    ("url", "request"),
    ("method", "request"),
    ("path", "request"),
    ("host", "service"),
    ("base_url", "service"),
    ("params", "query"),
    ("extract", "capture"),
    ("save", "capture"),
    ("auth", "as"),
    ("flow", "use"),
    ("uses", "use"),
    ("include", "use"),
    ("teardown", "cleanup"),
    ("files", "multipart"),
    ("retry", "retry_on"),
    ("until", "poll"),
    ("if", "when"),
    ("condition", "when"),
];

/// What `skip: true` stands for.
pub(crate) const NO_REASON: &str = "no reason given";
pub(super) const POLL_EVERY: Duration = Duration::from_millis(250);
pub(super) const POLL_TIMEOUT: Duration = Duration::from_secs(30);
pub(super) const MAX_PAGES: usize = 100;
pub(super) const NEXT_PAGE_HEADER: &str = "Link";
