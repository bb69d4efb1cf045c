//! Where each log file ended when the run began, and how to know the file again after it was rotated.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use flate2::read::MultiGzDecoder;

use super::stamp::now_ms;
use crate::project::{LogSource, Project};
use crate::secret::Redactor;
use crate::template::{self, TemplateError};
use crate::tools::named::{self, ProjectVariables};

const HEAD_BYTES: u64 = 1024;

/// Where each log ended when the run began.
#[derive(Debug, Clone, Default)]
pub(crate) struct Marks {
    files: Arc<HashMap<String, Vec<Mark>>>,
    /// Milliseconds since the Unix epoch.
    pub taken_ms: u64,
}

#[derive(Debug, Clone)]
struct Mark {
    file: LogFile,
    lines: Arc<OnceLock<u64>>,
}

/// A file as it was at one moment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct LogFile {
    pub path: PathBuf,
    pub gzipped: bool,
    pub length: u64,
    pub modified: Option<SystemTime>,
    /// Renaming, copying and compressing all keep the first bytes, so they are what identifies a log.
    head: Vec<u8>,
}

/// The part of a file that is older than the run.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Old {
    pub bytes: u64,
    /// Counted at the first hit, and only once in a run.
    pub lines: Arc<OnceLock<u64>>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum PatternError {
    #[error(transparent)]
    Template(#[from] TemplateError),
    #[error("its path is not a valid glob: {0}")]
    Glob(#[from] glob::PatternError),
}

impl Marks {
    /// What cannot be read now is left unmarked; whoever searches it reports that.
    pub(crate) fn take(project: &Project) -> Self {
        let mut files = HashMap::new();
        for (name, source) in &project.logs {
            let LogSource::Files(patterns) = source else { continue };
            let paths = paths(project, &Redactor::default(), patterns).unwrap_or_default();
            let marks =
                paths.iter().flat_map(|path| LogFile::look(path)).map(|file| Mark { file, lines: Arc::default() });
            files.insert(name.clone(), marks.collect());
        }
        Self { files: Arc::new(files), taken_ms: now_ms() }
    }

    /// Those of `files` that may hold something written since, each with the part to pass over.
    pub(super) fn new_parts(&self, log: &str, files: &[LogFile]) -> Vec<(LogFile, Old)> {
        let marks = self.files.get(log).map(Vec::as_slice).unwrap_or_default();
        let stayed = |mark: &Mark, file: &LogFile| mark.file.path == file.path && file.grew_from(&mark.file);
        let moved: Vec<&Mark> = marks.iter().filter(|mark| !files.iter().any(|file| stayed(mark, file))).collect();
        let part = |file: &LogFile| {
            let in_place = marks.iter().find(|mark| stayed(mark, file));
            match in_place.or_else(|| moved.iter().copied().find(|mark| file.grew_from(&mark.file))) {
                None => Some(Old::default()),
                Some(mark) if mark.file.gzipped || (!file.gzipped && file.length == mark.file.length) => None,
                Some(mark) => Some(Old { bytes: mark.file.length, lines: Arc::clone(&mark.lines) }),
            }
        };
        files.iter().filter_map(|file| Some((file.clone(), part(file)?))).collect()
    }
}

impl LogFile {
    pub(super) fn look(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        let mut head = Vec::new();
        (&mut file).take(HEAD_BYTES.min(metadata.len())).read_to_end(&mut head)?;
        let gzipped = head.starts_with(&[0x1f, 0x8b]);
        if gzipped {
            file.rewind()?;
            head.clear();
            MultiGzDecoder::new(file).take(HEAD_BYTES).read_to_end(&mut head)?;
        }
        Ok(Self { path: path.to_owned(), gzipped, length: metadata.len(), modified: metadata.modified().ok(), head })
    }

    /// As Windows PowerShell writes with `>`. No search would find anything in it.
    pub(super) fn is_utf16(&self) -> bool {
        matches!(self.head.as_slice(), [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..])
    }

    fn grew_from(&self, earlier: &Self) -> bool {
        let long_enough = self.gzipped || (!earlier.gzipped && self.length >= earlier.length);
        long_enough && !earlier.head.is_empty() && self.head.starts_with(&earlier.head)
    }
}

/// The files that the patterns match, and what rotation made of them: `app.log.1`, `app.log-20240101.gz`.
pub(super) fn paths(
    project: &Project,
    redactor: &Redactor,
    patterns: &[String],
) -> Result<BTreeSet<PathBuf>, PatternError> {
    let mut found = BTreeSet::new();
    for pattern in patterns {
        let pattern = template::fill_text(pattern, &ProjectVariables { project, redactor })?;
        found.extend(named::files(&project.root, &pattern)?);
        for suffix in ["[.-][0-9]*", ".gz"].into_iter().filter(|_| !pattern.ends_with('*')) {
            found.extend(named::files(&project.root, &format!("{pattern}{suffix}"))?);
        }
    }
    // `current.log` is often a link to one of the others.
    let mut seen = BTreeSet::new();
    found.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    Ok(found)
}
