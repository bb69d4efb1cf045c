//! What an import did, for people and for programs.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::SAY;
use super::secrets::Secrets;
use super::source::{Left, Source};
use crate::exit::Exit;
use crate::generate::output::Written;
use crate::phrases::Lang;
use crate::text::one_line;

/// The JSON has them all.
const MOST_SHOWN: usize = 40;

#[derive(Default)]
pub(crate) struct Summary {
    folder: PathBuf,
    lang: Lang,
    requests: usize,
    cases: usize,
    assertions: usize,
    translated: usize,
    by_model: usize,
    pub(super) operations: usize,
    /// Cases with no check at all.
    pub(super) unchecked: usize,
    pub(super) left: Vec<Left>,
    pub(super) notes: IndexSet<String>,
    pub(super) files: Written,
    /// The project file, if this import wrote it.
    pub(super) project: Option<PathBuf>,
    /// The names that were added to `.env`.
    pub(super) secrets: Vec<String>,
    pub(super) needs_url: bool,
    /// Some case writes, and the environment does not allow that.
    pub(super) has_writes: bool,
}

impl Summary {
    pub(super) fn new(folder: &Path, lang: Lang, by_model: usize) -> Self {
        Self { folder: folder.to_owned(), lang, by_model, ..Self::default() }
    }

    pub(super) fn add(&mut self, source: &Source, cases: usize, secrets: &Secrets) {
        self.requests += source.requests;
        self.cases += cases;
        self.assertions += source.assertions;
        self.translated += source.translated;
        let hidden =
            |left: &Left| Left { place: secrets.replaced(&left.place), reason: secrets.replaced(&left.reason) };
        self.left.extend(source.left.iter().map(hidden));
        self.notes.extend(source.notes.iter().map(|note| secrets.replaced(note)));
    }

    pub(crate) fn exit(&self) -> Exit {
        if self.left.is_empty() { Exit::Success } else { Exit::Inconclusive }
    }

    fn all_notes(&self) -> Vec<String> {
        let unchecked = (self.unchecked > 0).then(|| SAY.say(self.lang, "unchecked", &[("count", &self.unchecked)]));
        let by_model = (self.by_model > 0).then(|| SAY.say(self.lang, "by_model", &[("count", &self.by_model)]));
        self.notes.iter().cloned().chain(unchecked).chain(by_model).collect()
    }

    pub(crate) fn text(&self) -> String {
        let say = |key, values: &[(&str, &dyn Display)]| SAY.say(self.lang, key, values);
        let Self { requests, cases, assertions, translated, .. } = self;
        let counts: [(_, &dyn Display); 4] =
            [("requests", requests), ("cases", cases), ("assertions", assertions), ("translated", translated)];
        let mut lines = vec![say("imported", &counts), self.files.describe(&self.folder, self.lang)];
        if self.project.is_some() {
            lines.push(say("wrote_project", &[("count", &self.operations)]));
        }
        if !self.secrets.is_empty() {
            lines.push(say("wrote_secrets", &[("names", &self.secrets.join(", "))]));
        }
        if !self.left.is_empty() {
            lines.push(format!("\n{}", say("left_heading", &[("count", &self.left.len())])));
            let shown = self.left.iter().take(MOST_SHOWN);
            lines.extend(shown.map(|left| format!("  {}\n    {}", one_line(&left.place), one_line(&left.reason))));
        }
        if self.left.len() > MOST_SHOWN {
            lines.push(format!("  {}", say("more_left", &[("count", &(self.left.len() - MOST_SHOWN))])));
        }
        let notes = self.all_notes();
        lines.extend((!notes.is_empty()).then(|| format!("\n{}", say("notes_heading", &[]))));
        lines.extend(notes.iter().map(|note| format!("  {}", one_line(note))));
        let url = if self.needs_url { " --base-url URL" } else { "" };
        lines.push(format!("\n{}\n  test-agent test {}{url}", say("import_next", &[]), self.folder.display()));
        lines.extend(self.has_writes.then(|| say("has_writes", &[])));
        lines.join("\n")
    }

    pub(crate) fn json(&self) -> Value {
        json!({
            "format": 1,
            "requests": self.requests,
            "cases": self.cases,
            "assertions": self.assertions,
            "translated": self.translated,
            "translated_by_model": self.by_model,
            "left": self.left,
            "notes": self.all_notes(),
            "operations": self.operations,
            "project": self.project.as_ref().map(|file| file.display().to_string()),
            "secrets": self.secrets,
            "files": self.files,
        })
    }
}
