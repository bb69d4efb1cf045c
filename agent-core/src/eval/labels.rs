//! Files of labelled tasks: one JSON object a line.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use crate::outcome::Verdict;
use crate::secret::{Redact, Redacted, Redactor, is_distinctive};
use crate::{json, text};

const LARGEST_FILE: u64 = 64 * 1024 * 1024;
const FORMAT: u64 = 1;
const MOST_PROBLEMS: usize = 20;
const LINE_SHAPE: &str =
    r#"each line is one JSON object, such as {"task": "GET /health should answer 200", "verdict": "pass"}"#;

/// The verdict that a task should get.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Label {
    Is(Verdict),
    NotPass,
}

const LABELS: [(&str, Label); 5] = [
    ("pass", Label::Is(Verdict::Pass)),
    ("fail", Label::Is(Verdict::Fail)),
    ("error", Label::Is(Verdict::Error)),
    ("inconclusive", Label::Is(Verdict::Inconclusive)),
    ("not_pass", Label::NotPass),
];

impl Label {
    pub(super) fn name(self) -> &'static str {
        LABELS.iter().find(|(_, label)| *label == self).map_or("", |(name, _)| name)
    }

    pub(super) fn accepts(self, verdict: Verdict) -> bool {
        match self {
            Self::Is(wanted) => verdict == wanted,
            Self::NotPass => verdict != Verdict::Pass,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Labelled {
    pub task: String,
    pub label: Label,
    /// Pairs are named within their file.
    pub pair: Option<String>,
    pub service: Option<String>,
    pub file: PathBuf,
    pub line: usize,
}

/// A credential of the project becomes a variable, as a typed one does, so that the task can be run again. A password
/// that is also a word stays, since the task means that word.
impl Redact for Labelled {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        let Self { task, label: _, pair: _, service: _, file: _, line: _ } = self;
        let mut seen = IndexSet::new();
        *task = redactor.replace_known(task, |secret| match secret.expose() {
            word if !is_distinctive(word) => word.to_owned(),
            secret => match seen.insert_full(secret.to_owned()).0 {
                0 => "${typed_credential}".to_owned(),
                earlier => format!("${{typed_credential_{}}}", earlier + 1),
            },
        });
    }
}

/// Names each bad line and its fix.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct LabelError(String);

#[derive(Debug, thiserror::Error)]
enum LineError {
    #[error("{0}; {LINE_SHAPE}")]
    NotJson(#[from] json::JsonError),
    #[error("{LINE_SHAPE}")]
    NotAnObject,
    #[error("this version reads `format` {FORMAT} only; use a newer test-agent")]
    Format,
    #[error("`{0}` is not a verdict; write one of {known}", known = LABELS.map(|(name, _)| name).join(", "))]
    Verdict(String),
    #[error("`{0}` must be text, and not empty")]
    NotText(&'static str),
    #[error("`{0}` is missing; is `{1}` meant to be `{0}`?")]
    Misspelt(&'static str, String),
    #[error("`{0}` is missing")]
    Missing(&'static str),
}

/// The tasks of a file, or of the `.jsonl` files of a folder.
pub(crate) fn read(path: &Path) -> Result<Vec<Labelled>, LabelError> {
    if !path.is_dir() {
        let text = text::read(path, LARGEST_FILE).map_err(|error| LabelError(error.to_string()))?;
        return parse(&text, path);
    }
    let unreadable = |error| LabelError(format!("cannot read {}: {error}", path.display()));
    let entries = std::fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(unreadable)?;
    files.retain(|file| file.is_file() && file.extension().is_some_and(|extension| extension == "jsonl"));
    files.sort();
    Ok(files.iter().map(|file| read(file)).collect::<Result<Vec<_>, _>>()?.concat())
}

fn parse(text: &str, file: &Path) -> Result<Vec<Labelled>, LabelError> {
    let (mut tasks, mut problems) = (Vec::new(), Vec::new());
    for (line, text) in (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty()) {
        match labelled(text, file, line) {
            Ok(task) => tasks.push(task),
            Err(problem) => problems.push(format!("{}:{line}: {problem}", file.display())),
        }
    }
    if problems.len() > MOST_PROBLEMS {
        let more = problems.split_off(MOST_PROBLEMS).len();
        problems.push(format!("and {more} more"));
    }
    if problems.is_empty() { Ok(tasks) } else { Err(LabelError(problems.join("\n"))) }
}

fn labelled(text: &str, file: &Path, line: usize) -> Result<Labelled, LineError> {
    let Value::Object(entry) = json::parse(text.trim())? else {
        return Err(LineError::NotAnObject);
    };
    if entry.get("format").is_some_and(|format| format.as_u64() != Some(FORMAT)) {
        return Err(LineError::Format);
    }
    let task = required(&entry, "task")?;
    let verdict = required(&entry, "verdict")?;
    let name = verdict.trim().to_lowercase().replace([' ', '-'], "_");
    let Some((_, label)) = LABELS.iter().find(|(known, _)| *known == name) else {
        return Err(LineError::Verdict(verdict.to_owned()));
    };
    let optional = |key| match entry.get(key) {
        None | Some(Value::Null) => None,
        Some(Value::String(text)) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Some(other) => Some(other.to_string()),
    };
    let (pair, service) = (optional("pair"), optional("service"));
    Ok(Labelled { task: task.to_owned(), label: *label, pair, service, file: file.to_owned(), line })
}

fn required<'a>(entry: &'a Map<String, Value>, key: &'static str) -> Result<&'a str, LineError> {
    match entry.get(key) {
        Some(Value::String(text)) if !text.trim().is_empty() => Ok(text),
        Some(_) => Err(LineError::NotText(key)),
        None => Err(match text::nearest(key, entry.keys().map(String::as_str)) {
            Some(near) => LineError::Misspelt(key, near.to_owned()),
            None => LineError::Missing(key),
        }),
    }
}

/// Adds `tasks` to the end of `file`, leaving what is there as it is.
pub(crate) fn append(file: &Path, tasks: &Redacted<Vec<Labelled>>) -> Result<(), LabelError> {
    let existing = file.exists().then(|| text::read(file, LARGEST_FILE)).transpose();
    let mut content = existing.map_err(|error| LabelError(error.to_string()))?.unwrap_or_default();
    if !content.is_empty() && !content.ends_with('\n') {
        content.push('\n');
    }
    let line = |task: &Labelled| {
        let mut entry = json!({ "format": FORMAT, "verdict": task.label.name(), "task": task.task });
        if let (Some(entry), Some(service)) = (entry.as_object_mut(), &task.service) {
            entry.insert("service".to_owned(), service.as_str().into());
        }
        format!("{entry}\n")
    };
    text::write_atomically(file, &tasks.printed(|tasks| content + &tasks.iter().map(line).collect::<String>()))
        .map_err(|error| LabelError(format!("cannot write {}: {error}", file.display())))
}
