//! A case file: all its cases, or all its problems.

use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::model::{Capture, Case, Step};
use super::read::{capture, case, step};
use crate::text;
use crate::yaml::{self, Faults, Node, YamlError};

pub(crate) const MAX_BYTES: u64 = 4 << 20;

/// One fault of a file, shown as `file:line: message` with the fix.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Problem {
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&text::printable(&self.message))
    }
}

impl From<YamlError> for Problem {
    fn from(YamlError { line, message }: YamlError) -> Self {
        Self { file: None, line: (line > 0).then_some(line), message }
    }
}

/// All the cases of a file, or all its problems. A case with no name is called after the file.
pub(crate) fn read(path: &Path) -> Result<Vec<Case>, Vec<Problem>> {
    parse_file(path, &read_text(path)?)
}

pub(crate) fn read_text(path: &Path) -> Result<String, Vec<Problem>> {
    text::read(path, MAX_BYTES).map_err(|error| vec![Problem { file: None, line: None, message: error.to_string() }])
}

/// [`read`], given the file's text.
pub(crate) fn parse_file(path: &Path, text: &str) -> Result<Vec<Case>, Vec<Problem>> {
    let in_file = |problem| Problem { file: Some(path.to_owned()), ..problem };
    let mut cases = parse(text).map_err(|problems| problems.into_iter().map(in_file).collect::<Vec<_>>())?;
    let (stem, several) = (path.file_stem().unwrap_or_default().to_string_lossy(), cases.len() > 1);
    for (case, number) in cases.iter_mut().zip(1..) {
        case.file = Some(path.to_owned());
        if case.name.is_empty() {
            case.name = if several { format!("{stem} ({number})") } else { stem.to_string() };
        }
    }
    Ok(cases)
}

pub(crate) fn parse(text: &str) -> Result<Vec<Case>, Vec<Problem>> {
    let cases = reading(|faults| {
        let documents = yaml::parse_strict(text, faults);
        Some(
            documents
                .iter()
                .filter_map(|document| case(document, faults))
                .map(Case::honour_approval)
                .collect::<Vec<_>>(),
        )
    })?;
    if cases.is_empty() {
        let message = "the file holds no case; write `steps:` and a step, or remove the file".to_owned();
        return Err(vec![Problem { file: None, line: Some(1), message }]);
    }
    Ok(cases)
}

impl Step {
    /// A step written as JSON with the keys of the file format (from a model, or a project's `login`).
    pub(crate) fn from_value(value: &Value) -> Result<Self, Vec<Problem>> {
        reading(|faults| step(&Node::from_value(value), faults))
    }
}

impl Capture {
    /// One entry of a `capture` mapping.
    pub(crate) fn from_value(name: &str, value: &Value) -> Result<Self, Vec<Problem>> {
        reading(|faults| capture(name, &Node::from_value(value), faults))
    }
}

/// What `read` gives, unless it found any fault.
fn reading<T>(read: impl FnOnce(&mut Faults) -> Option<T>) -> Result<T, Vec<Problem>> {
    let mut faults = Faults::default();
    let value = read(&mut faults);
    let value = faults.finish(value).map_err(|faults| faults.into_iter().map(Problem::from).collect::<Vec<_>>())?;
    value.ok_or_else(Vec::new)
}
