//! YAML with line numbers and exact scalars. Strict for files that users write, lenient for specs.

use serde_json::Value;

#[derive(Debug, Clone, thiserror::Error)]
#[error("line {line}: {message}")]
pub(crate) struct YamlError {
    pub line: usize,
    pub message: String,
}

/// A spec: anchors (redefined too), merge keys and non-string keys are ordinary. Alias bombs are refused.
pub(crate) fn parse_lenient(text: &str) -> Result<Value, YamlError> {
    todo!()
}

/// Readable block YAML that the strict reader reads back as the same value.
pub(crate) fn print(value: &Value) -> String {
    todo!()
}

// Also here: the strict reader with a line for every node and key, and the helpers for reading a mapping with known
// keys (unknown key => suggestion), shared by case files and scenario files.
