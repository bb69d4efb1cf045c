//! The keys that each table of the project file may have.

pub(super) type Keys = &'static [&'static str];

pub(super) const TOP: Keys = &[
    "format",
    "spec",
    "base_path",
    "default_env",
    "always",
    "safe",
    "cases",
    "vars",
    "env",
    "identity",
    "operation",
    "rule",
    "words",
    "logs",
    "database",
    "query",
    "command",
    "agent",
];
pub(super) const ENV: Keys = &[
    "base_url",
    "writes",
    "protected",
    "allow",
    "deny",
    "timeout",
    "retries",
    "identity",
    "headers",
    "vars",
    "idempotency_header",
    "proxy",
    "ca",
    "client_cert",
    "client_key",
];
pub(super) const IDENTITY: Keys =
    &["headers", "query", "cookies", "bearer", "basic", "login", "oauth2", "user", "password"];
pub(super) const BASIC: Keys = &["user", "password"];
pub(super) const OAUTH2: Keys = &["token_url", "client_id", "client_secret", "scope", "audience"];
pub(super) const OPERATION: Keys = &["request", "about", "always", "params", "json", "returns"];
pub(super) const RULE: Keys = &["about", "check", "expecting"];
pub(super) const LOGS: Keys = &["path", "command"];
pub(super) const DATABASE: Keys = &["url"];
pub(super) const QUERY: Keys = &["database", "sql", "about", "max_rows", "timeout"];
pub(super) const COMMAND: Keys = &["run", "about", "junit", "timeout"];
