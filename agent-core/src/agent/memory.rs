//! Complete plans, remembered so that the same task costs no model call next time.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::CaseFile;
use crate::case::{self, Case};
use crate::outcome::ReadBy;
use crate::project::Project;
use crate::secret::Redacted;
use crate::text::{self, digest};

/// A plan of an older format is made again.
const FORMAT: u32 = 2;
const LARGEST: u64 = 4 << 20;
const MOST_PLANS: usize = 2000;

pub(super) struct Memory {
    key: String,
    file: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    /// Of the key and the case, so that a damaged or misplaced entry is never run.
    digest: String,
    case: String,
    read_by: ReadBy,
}

pub(super) struct Remembered {
    pub case: Case,
    pub read_by: ReadBy,
}

impl Memory {
    /// `terms` is all else that the plan depends on: the task, the models, the planner.
    pub(super) fn new(project: &Project, terms: &[&str]) -> Self {
        // A plan was reviewed with its flows as they were then.
        let flows: Vec<String> = project.flows().usable().iter().map(|flow| flow.case.to_yaml()).collect();
        let flows: Vec<&str> = flows.iter().map(String::as_str).collect();
        let key = digest(&[&[env!("CARGO_PKG_VERSION"), &project.fingerprint()], terms, &flows].concat());
        let file = project.state_dir().ok().map(|folder| folder.join("plans").join(format!("{key}.json")));
        Self { key, file }
    }

    pub(super) fn recall(&self) -> Option<Remembered> {
        let stored: Stored = serde_json::from_str(&text::read(self.file.as_ref()?, LARGEST).ok()?).ok()?;
        if stored.format != FORMAT || stored.digest != digest(&[&self.key, &stored.case]) {
            return None;
        }
        Some(Remembered { case: case::parse(&stored.case).ok()?.pop()?.without_lines(), read_by: stored.read_by })
    }

    /// A plan that cannot be stored is simply made again next time.
    pub(super) fn keep(&self, file: &Redacted<CaseFile>, read_by: ReadBy) {
        let content = file.printed(|file| {
            let case = file.text();
            serde_json::json!(Stored { format: FORMAT, digest: digest(&[&self.key, &case]), case, read_by }).to_string()
        });
        let Some(file) = &self.file else { return };
        if let Err(error) = text::write_atomically(file, &content) {
            tracing::debug!("cannot remember the plan in {}: {error}", file.display());
        }
        let entries = file.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let entries: Vec<_> = entries.collect();
        if entries.len() > MOST_PLANS
            && let Some(oldest) =
                entries.iter().min_by_key(|entry| entry.metadata().and_then(|data| data.modified()).ok())
        {
            std::fs::remove_file(oldest.path()).ok();
        }
    }
}

impl Case {
    /// The lines of a remembered plan are in no file that a user could open.
    fn without_lines(mut self) -> Self {
        self.line = None;
        for step in &mut self.steps {
            step.line = None;
            step.checks.iter_mut().for_each(|check| check.line = None);
        }
        self
    }
}
