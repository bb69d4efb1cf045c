//! What the tools that a project file names (logs, queries, commands) have in common.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde_json::{Map, Value};

use crate::outcome::{ErrorKind, StepError};
use crate::project::Project;
use crate::secret::{self, Redactor};
use crate::template::Variables;
use crate::text;

/// Text from outside, fit for a screen or a prompt. The order matters: an escape code or a cut inside a secret would
/// hide it from the redactor.
pub(crate) fn presentable(redactor: &Redactor, text: &str, limit: usize) -> String {
    text::shorten(redactor.text(&text::printable(text)).trim_end(), limit).into_owned()
}

pub(super) fn step_error(redactor: &Redactor, kind: ErrorKind, retryable: bool, message: impl Display) -> StepError {
    StepError { kind, retryable, message: presentable(redactor, &message.to_string(), 4000) }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct NameError(String);

/// The `[section.name]` of the project file.
pub(super) fn find<'a, T>(table: &'a IndexMap<String, T>, section: &str, name: &str) -> Result<&'a T, NameError> {
    table.get(name).ok_or_else(|| {
        let hint = suggestion(name, table.keys().map(String::as_str));
        NameError(format!("the project file has no [{section}.{name}]{hint}"))
    })
}

/// A key that nothing reads is a misspelling, and ignoring it would test something else.
pub(super) fn refuse_unknown(with: &Map<String, Value>, known: &[impl AsRef<str>]) -> Result<(), NameError> {
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let Some(key) = with.keys().find(|key| !known.contains(&key.as_str())) else { return Ok(()) };
    let takes = if known.is_empty() { "no values".to_owned() } else { known.join(", ") };
    Err(NameError(format!("`with` has `{key}`, but it takes {takes}{}", suggestion(key, known))))
}

fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    text::nearest(word, candidates).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}

/// The variables of the project file's own strings: `${env.X}`, `[vars]` and `${base_url}`.
pub(super) struct ProjectVariables<'a> {
    pub project: &'a Project,
    pub redactor: &'a Redactor,
}

impl Variables for ProjectVariables<'_> {
    fn get(&self, name: &str) -> Option<Value> {
        let value = match (name.strip_prefix("env."), self.project.vars.get(name)) {
            (Some(variable), _) => Value::from(self.project.environment.get(variable)?.as_str()),
            (None, Some(value)) => value.clone(),
            (None, None) if name == "base_url" => self.project.target.base_url.as_str().trim_end_matches('/').into(),
            (None, None) => return None,
        };
        if let Some(text) = value.as_str().filter(|_| secret::is_secret_name(name.trim_start_matches("env."))) {
            self.redactor.learn(text);
        }
        Some(value)
    }

    fn time_zone(&self) -> jiff::tz::TimeZone {
        self.project.target.time_zone()
    }

    fn redactor(&self) -> Option<&Redactor> {
        Some(self.redactor)
    }
}

/// The regular files that `pattern` matches from `folder`, whose own name may hold `[` or `*`.
pub(super) fn files(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>, glob::PatternError> {
    let whole = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
    Ok(glob::glob(&whole.to_string_lossy())?.flatten().filter(|path| path.is_file()).collect())
}
