//! Finds the JUnit files that a command has just written, and never an older one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::error::CommandError;
use crate::text;
use crate::tools::junit::{self, Test};
use crate::tools::named;

const MAX_REPORT_BYTES: u64 = 256 * 1024 * 1024;

type Versions = BTreeMap<PathBuf, (u64, Option<SystemTime>)>;

/// Where reports may appear, and what was there before the command started.
pub(super) struct Watch {
    places: Vec<(PathBuf, String)>,
    before: Versions,
}

impl Watch {
    /// `fresh` is an empty folder; a tool may write a file in it, or take the file's name for a folder.
    pub(super) fn begin(fresh: &Path, root: &Path, pattern: Option<&str>) -> Result<Self, CommandError> {
        let mut places = vec![(fresh.to_owned(), "**/*.xml".to_owned())];
        places.extend(pattern.map(|pattern| (root.to_owned(), pattern.to_owned())));
        Ok(Self { before: versions(&places)?, places })
    }

    /// The tests of all new or changed reports; `None` when there is no such report.
    pub(super) fn tests(&self) -> Result<Option<Vec<Test>>, CommandError> {
        let mut tests: Option<Vec<Test>> = None;
        for (path, version) in versions(&self.places)? {
            if self.before.get(&path) == Some(&version) {
                continue;
            }
            let unreadable = |cause: String| CommandError::Report { file: path.display().to_string(), cause };
            let xml = text::read(&path, MAX_REPORT_BYTES).map_err(|error| unreadable(error.to_string()))?;
            match junit::parse(&xml) {
                Ok(found) => tests.get_or_insert_default().extend(found),
                // Surefire and TestNG keep other XML beside their reports.
                Err(junit::JunitError::NotJunit) if !xml.trim().is_empty() => {}
                Err(error) => return Err(unreadable(error.to_string())),
            }
        }
        Ok(tests)
    }
}

fn versions(places: &[(PathBuf, String)]) -> Result<Versions, CommandError> {
    let mut found = Versions::new();
    for (folder, pattern) in places {
        for path in named::files(folder, pattern)? {
            if let Ok(metadata) = path.metadata() {
                found.insert(path, (metadata.len(), metadata.modified().ok()));
            }
        }
    }
    Ok(found)
}
