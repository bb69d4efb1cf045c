//! Recording that a person has read the checks of some cases.

use std::path::PathBuf;

use serde_json::json;

use super::suite::refuse;
use super::{Error, Printout, Settings, Tester};
use crate::exit::Exit;
use crate::phrases::Phrases;
use crate::runner::library::Library;
use crate::secret::{Redacted, Redactor};
use crate::{case, text};

static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/approve.toml"));

impl Tester {
    /// Takes the checks in these files and folders off the review list, until they change. If any file is bad, none is
    /// written.
    pub fn approve(paths: &[PathBuf], settings: &Settings) -> Result<Printout, Error> {
        let library = Library::load(paths);
        refuse(&library.problems)?;
        let (found, _) = case::yaml_files(paths);
        let mut files = Vec::new();
        for path in found.into_iter().map(|file| file.path).filter(|path| !library.passed_over.contains(path)) {
            match case::approve(&path) {
                Ok(approved) => files.extend((approved.checks > 0).then_some((path, approved))),
                Err(problems) => refuse(&problems)?,
            }
        }
        let lang = settings.lang.unwrap_or_default();
        let (mut lines, mut listed) = (Vec::new(), Vec::new());
        for (path, approved) in &files {
            let file = path.display().to_string();
            text::write_atomically(path, &Redacted::as_is(&approved.bytes))
                .map_err(|error| Error::environment(format!("cannot write {file}: {error}")))?;
            let key = if approved.checks == 1 { "approved_one" } else { "approved" };
            lines.push(SAY.say(lang, key, &[("file", &text::printable(&file)), ("n", &approved.checks)]));
            listed.push(json!({"file": file, "checks": approved.checks}));
        }
        let text = if lines.is_empty() { SAY.say(lang, "nothing_to_approve", &[]) } else { lines.join("\n") };
        Ok(Printout::new(&Redactor::default(), text, json!({"approved": listed}), Exit::Success))
    }
}
