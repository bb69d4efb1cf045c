//! One `[logs.*]` table, opened for searching: its files, or what its command printed.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use flate2::read::MultiGzDecoder;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::entry::LogEntry;
use super::marks::{self, LogFile, Marks, Old, PatternError};
use super::scan::{self, Needles};
use crate::project::{LogSource, Project};
use crate::secret::Redactor;
use crate::template::{self, TemplateError};
use crate::tools::named::{self, NameError, ProjectVariables};
use crate::tools::process::{self, Launch, ProcessError};

const COMMAND_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_COMMAND_BYTES: u64 = 256 * 1024 * 1024;

#[derive(Debug, thiserror::Error)]
pub(crate) enum LogError {
    #[error(transparent)]
    Name(#[from] NameError),
    #[error(transparent)]
    Pattern(#[from] PatternError),
    #[error(transparent)]
    Template(#[from] TemplateError),
    #[error("no file matches {0}; paths start at the project file's folder")]
    NoFile(String),
    #[error("{0} is in UTF-16; have the service write its log in UTF-8")]
    Utf16(String),
    #[error("cannot read {file}: {cause}")]
    Unreadable { file: String, cause: io::Error },
    #[error("its command failed: {0}")]
    Process(#[from] ProcessError),
    #[error(
        "its command did not end within {COMMAND_TIMEOUT:?}; it must print the log and exit, so leave out `--follow`"
    )]
    Endless,
    #[error("its command failed ({status}): {complaint}")]
    Failed { status: std::process::ExitStatus, complaint: String },
    #[error("{0}")]
    Io(#[from] io::Error),
}

/// How far back to look.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// What was written since the marks, where that can be known; a command's output is taken whole.
    Run,
    All,
}

#[derive(Clone)]
pub(crate) struct Log {
    pub name: String,
    parts: Arc<Vec<Part>>,
    /// Holds a command's output.
    printed: Option<Arc<TempDir>>,
}

#[derive(PartialEq, Eq)]
struct Part {
    label: Arc<str>,
    file: LogFile,
    old: Old,
    recent: bool,
}

impl Log {
    pub(crate) async fn open(
        project: &Project,
        redactor: &Redactor,
        name: &str,
        marks: &Marks,
        reach: Reach,
    ) -> Result<Self, LogError> {
        let patterns = match named::find(&project.logs, "logs", name)? {
            LogSource::Files(patterns) => patterns,
            LogSource::Command(words) => return Self::print(project, redactor, name, words).await,
        };
        let label = |path: &std::path::Path| path.strip_prefix(&project.root).unwrap_or(path).display().to_string();
        let mut files = Vec::new();
        for path in marks::paths(project, redactor, patterns)? {
            match LogFile::look(&path) {
                Ok(file) if file.is_utf16() => return Err(LogError::Utf16(label(&path))),
                Ok(file) => files.push(file),
                // Rotation is deleting it, or has only begun to compress into it.
                Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::UnexpectedEof) => {}
                Err(cause) => return Err(LogError::Unreadable { file: label(&path), cause }),
            }
        }
        if files.is_empty() {
            return Err(LogError::NoFile(patterns.join(", ")));
        }
        files.sort_by_key(|file| file.modified);
        let parts = match reach {
            Reach::Run => marks.new_parts(name, &files),
            Reach::All => files.into_iter().map(|file| (file, Old::default())).collect(),
        };
        let part = |(file, old): (LogFile, Old)| Part {
            label: label(&file.path).into(),
            file,
            old,
            recent: reach == Reach::Run,
        };
        Ok(Self { name: name.to_owned(), parts: Arc::new(parts.into_iter().map(part).collect()), printed: None })
    }

    /// Both streams are the log: `docker logs` passes a container's standard error on as its own.
    async fn print(project: &Project, redactor: &Redactor, name: &str, words: &[String]) -> Result<Self, LogError> {
        let fill = |word: &String| template::fill_text(word, &ProjectVariables { project, redactor });
        let launch = Launch::new(project, words.iter().map(fill).collect::<Result<_, _>>()?);
        let folder = tempfile::tempdir()?;
        let (stdout, stderr) = (folder.path().join("stdout"), folder.path().join("stderr"));
        let sinks = [&mut tokio::fs::File::create(&stdout).await?, &mut tokio::fs::File::create(&stderr).await?];
        let status = launch.run_into(sinks, MAX_COMMAND_BYTES, COMMAND_TIMEOUT).await?.ok_or(LogError::Endless)?;
        if !status.success() {
            let mut start = Vec::new();
            File::open(&stderr)?.take(64 * 1024).read_to_end(&mut start)?;
            return Err(LogError::Failed {
                status,
                complaint: named::presentable(redactor, &process::decode(&start), 300),
            });
        }
        let mut parts = Vec::new();
        for (path, label) in [(stdout, format!("logs.{name}")), (stderr, format!("logs.{name} (stderr)"))] {
            parts.push(Part { label: label.into(), file: LogFile::look(&path)?, old: Old::default(), recent: false });
        }
        Ok(Self { name: name.to_owned(), parts: Arc::new(parts), printed: Some(Arc::new(folder)) })
    }

    /// Whether a search of this is sure to find what a search of `earlier` found.
    pub(crate) fn is_same_as(&self, earlier: &Self) -> bool {
        self.printed.is_none() && self.parts == earlier.parts
    }

    /// Gives `visit` each entry that holds one of `needles` (with none, every entry), oldest first, until it breaks.
    /// The work is on a thread of its own, and stops when the future is dropped.
    pub(crate) async fn search<State: Default + Send + 'static>(
        &self,
        needles: Vec<String>,
        mut state: State,
        visit: impl Fn(&mut State, LogEntry) -> ControlFlow<()> + Send + 'static,
    ) -> (State, Result<(), LogError>) {
        let abandoned = CancellationToken::new();
        let _stop_on_drop = abandoned.clone().drop_guard();
        let log = self.clone();
        let work = tokio::task::spawn_blocking(move || {
            let ended = log.search_parts(&needles, &abandoned, &mut |entry| visit(&mut state, entry));
            (state, ended)
        });
        work.await.unwrap_or_else(|error| (State::default(), Err(io::Error::other(error).into())))
    }

    /// A part that cannot be read does not keep the others from being searched.
    fn search_parts(
        &self,
        needles: &[String],
        abandoned: &CancellationToken,
        visit: &mut dyn FnMut(LogEntry) -> ControlFlow<()>,
    ) -> Result<(), LogError> {
        let needles = Needles::any_of(needles)?;
        let mut ended = Ok(());
        for part in self.parts.iter() {
            match part.search(&needles, abandoned, visit) {
                Ok(ControlFlow::Continue(())) => {}
                Ok(ControlFlow::Break(())) => break,
                Err(cause) => ended = Err(LogError::Unreadable { file: part.label.to_string(), cause }),
            }
        }
        ended
    }
}

impl Part {
    fn search(
        &self,
        needles: &Needles,
        abandoned: &CancellationToken,
        visit: &mut dyn FnMut(LogEntry) -> ControlFlow<()>,
    ) -> io::Result<ControlFlow<()>> {
        let wanted = || !abandoned.is_cancelled();
        scan::scan(self.read_from(self.old.bytes)?, needles, wanted, |lines_before, bytes| {
            let old_lines = *self.old.lines.get_or_init(|| self.count_old_lines().unwrap_or(0));
            visit(LogEntry::read(Arc::clone(&self.label), old_lines + lines_before + 1, bytes, self.recent))
        })
    }

    fn read_from(&self, offset: u64) -> io::Result<Box<dyn Read>> {
        let mut file = File::open(&self.file.path)?;
        if self.file.gzipped {
            let mut content = MultiGzDecoder::new(file);
            io::copy(&mut (&mut content).take(offset), &mut io::sink())?;
            return Ok(Box::new(content));
        }
        file.seek(SeekFrom::Start(offset))?;
        // A busy service could otherwise keep the search going for ever.
        Ok(Box::new(file.take(self.file.length.saturating_sub(offset))))
    }

    fn count_old_lines(&self) -> io::Result<u64> {
        let mut old = self.read_from(0)?.take(self.old.bytes);
        let (mut block, mut lines) = (vec![0; 256 * 1024], 0);
        loop {
            match old.read(&mut block)? {
                0 => return Ok(lines),
                read => lines += scan::count_lines(block.get(..read).unwrap_or_default()),
            }
        }
    }
}
