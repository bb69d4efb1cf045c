//! The tree of a YAML document, and what is wrong with it.

use serde_json::Value;

use crate::json;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("line {line}: {message}")]
pub(crate) struct YamlError {
    /// From 1; 0 for a node that was not read from text.
    pub line: usize,
    pub message: String,
}

/// All that is wrong with one file.
#[derive(Debug, Default)]
pub(crate) struct Faults(Vec<YamlError>);

impl Faults {
    pub(crate) fn add(&mut self, line: usize, message: impl Into<String>) {
        self.0.push(YamlError { line, message: message.into() });
    }

    /// Adds a fault where a value was wanted.
    pub(crate) fn refuse<T>(&mut self, line: usize, message: impl Into<String>) -> Option<T> {
        self.add(line, message);
        None
    }

    /// `value` when nothing is wrong; otherwise the faults in the order of their lines.
    pub(crate) fn finish<T>(mut self, value: T) -> Result<T, Vec<YamlError>> {
        self.0.sort_by_key(|fault| fault.line);
        self.0.dedup();
        if self.0.is_empty() { Ok(value) } else { Err(self.0) }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Node {
    /// From 1; 0 for a node that was not read from text.
    pub line: usize,
    pub content: Content,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Content {
    Scalar(Scalar),
    List(Vec<Node>),
    Map(Vec<MappingEntry>),
    /// Already in the [`Faults`]; the helpers pass over it without a second message.
    Refused,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Scalar {
    pub text: String,
    /// Written without quotes, so it may be a number, a boolean or null.
    pub plain: bool,
    /// Plain, and continued on the next line.
    pub wrapped: bool,
    /// For a plain scalar, the rest of its line when that is a comment: ` #12 is open`.
    pub comment: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct MappingEntry {
    pub key: String,
    /// The key's line.
    pub line: usize,
    pub value: Node,
}

impl Node {
    /// The tree of a JSON value, so that JSON can go through the same reading as a file.
    pub(crate) fn from_value(value: &Value) -> Self {
        let entry =
            |(key, value): (&String, _)| MappingEntry { key: key.clone(), line: 0, value: Self::from_value(value) };
        let content = match value {
            Value::Array(items) => Content::List(items.iter().map(Self::from_value).collect()),
            Value::Object(fields) => Content::Map(fields.iter().map(entry).collect()),
            Value::String(text) => Content::Scalar(Scalar { text: text.clone(), ..Scalar::default() }),
            other => Content::Scalar(Scalar { text: other.to_string(), plain: true, ..Scalar::default() }),
        };
        Self { line: 0, content }
    }

    /// Its line, when it was read from text.
    pub(crate) fn place(&self) -> Option<usize> {
        (self.line > 0).then_some(self.line)
    }

    /// The value under `key`, if this is a mapping that has it.
    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        match &self.content {
            Content::Map(entries) => entries.iter().find(|entry| entry.key == key).map(|entry| &entry.value),
            _ => None,
        }
    }

    /// The null, boolean or number that it spells; `None` for anything else.
    pub(crate) fn typed(&self) -> Option<Value> {
        if let Content::Scalar(scalar) = &self.content { scalar.typed() } else { None }
    }

    /// Whether it is a plain scalar that is continued on the next line.
    pub(crate) fn is_wrapped(&self) -> bool {
        matches!(&self.content, Content::Scalar(scalar) if scalar.wrapped)
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.content, Content::Map(_))
    }

    /// The items of a list; anything else stands for a list of one.
    pub(crate) fn one_or_many(&self) -> &[Self] {
        match &self.content {
            Content::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

impl Scalar {
    /// The null, boolean or number that it spells by JSON's rules; `None` for a string.
    pub(crate) fn typed(&self) -> Option<Value> {
        self.plain.then(|| json::scalar(&self.text))?
    }
}
