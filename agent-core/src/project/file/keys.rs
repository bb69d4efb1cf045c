//! The keys that each table of the project file may have.

pub(super) type Keys = &'static [&'static str];

pub(super) const TOP: Keys = &[
    "format",
    "about",
    "spec",
    "base_path",
    "default_env",
    "always",
    "envelope",
    "safe",
    "cases",
    "vars",
    "env",
    "service",
    "identity",
    "signer",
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
    "services",
    "writes",
    "protected",
    "allow",
    "deny",
    "timeout",
    "retries",
    "jobs",
    "identity",
    "signer",
    "headers",
    "vars",
    "idempotency_header",
    "proxy",
    "ca",
    "insecure",
    "client_cert",
    "client_key",
    "timezone",
];
pub(super) const ENVELOPE: Keys = &["ok", "message", "expired", "broken"];
pub(super) const IDENTITY: Keys =
    &["headers", "query", "cookies", "bearer", "basic", "login", "oauth2", "signer", "user", "password"];
pub(super) const SERVICE: Keys = &["about", "spec", "base_path", "envelope"];
pub(super) const SIGNER: Keys = &["vars", "headers", "query", "command", "timeout"];
pub(super) const BASIC: Keys = &["user", "password"];
pub(super) const OAUTH2: Keys = &["token_url", "client_id", "client_secret", "scope", "audience"];
pub(super) const OPERATION: Keys = &["request", "service", "about", "always", "params", "json", "returns"];
pub(super) const RULE: Keys = &["about", "check", "expecting"];
pub(super) const LOGS: Keys = &["path", "command"];
pub(super) const DATABASE: Keys = &["url"];
pub(super) const QUERY: Keys = &["database", "sql", "about", "max_rows", "timeout"];
pub(super) const COMMAND: Keys = &["run", "about", "junit", "timeout"];
pub(super) const PROGRAM_AGENT: Keys = &["command", "env"];
pub(super) const SERVICE_AGENT: Keys =
    &["url", "method", "headers", "json", "response", "tool_calls", "conversation_id"];
pub(super) const BARE_AGENT: Keys = &["system", "system_file", "model", "tools"];
pub(super) const STUBBED_TOOL: Keys = &["description", "parameters"];

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn schema() -> Value {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/schemas/project.schema.json");
        std::fs::read_to_string(path).unwrap().parse().unwrap()
    }

    const TABLES: [(&str, Keys); 14] = [
        ("", TOP),
        ("/$defs/env", ENV),
        ("/$defs/envelope", ENVELOPE),
        ("/$defs/identity", IDENTITY),
        ("/$defs/service", SERVICE),
        ("/$defs/signer", SIGNER),
        ("/$defs/basic", BASIC),
        ("/$defs/oauth2", OAUTH2),
        ("/$defs/operation", OPERATION),
        ("/$defs/rule", RULE),
        ("/$defs/logs", LOGS),
        ("/$defs/database", DATABASE),
        ("/$defs/query", QUERY),
        ("/$defs/command", COMMAND),
    ];

    #[test]
    fn the_published_schema_has_exactly_these_keys() {
        let schema = schema();
        for (pointer, keys) in TABLES {
            let table = schema.pointer(pointer).unwrap();
            let published: Vec<&String> = table["properties"].as_object().unwrap().keys().collect();
            assert_eq!(published, keys, "{pointer}");
            assert_eq!(table["additionalProperties"], false, "{pointer}");
        }
    }

    #[test]
    fn the_manual_names_every_key() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/project.md")).unwrap();
        for key in TABLES.iter().flat_map(|(_, keys)| *keys) {
            let ways = [format!("`{key}`"), format!("`[{key}"), format!(" {key} = ")];
            assert!(ways.iter().any(|way| manual.contains(way)), "{key}");
        }
    }

    #[test]
    fn the_published_schema_accepts_our_own_project_files() {
        let validator = jsonschema::validator_for(&schema()).unwrap();
        for text in [include_str!("../../../data/orders/test-agent.toml"), include_str!("../tests/every-key.toml")] {
            let errors: Vec<String> =
                validator.iter_errors(&toml::from_str::<Value>(text).unwrap()).map(|error| error.to_string()).collect();
            assert_eq!(errors, [""; 0]);
        }
    }
}
