//! The folders of runs: making, finding, locking and pruning them.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::project::Project;
use crate::runner::RunnerError;

const JOURNAL: &str = "journal.jsonl";
/// There until the run has finished, and locked by the process that is running it.
const UNFINISHED: &str = "unfinished";
/// The journal missed entries. An empty file can be made even on a full disk.
const BROKEN: &str = "broken";
const RUNS_KEPT: usize = 50;
/// An unfinished run may list what was left behind, so it outlives the newer ones for a while.
const UNFINISHED_KEPT: Duration = Duration::from_secs(14 * 24 * 3600);

#[derive(Debug, Clone)]
pub(crate) struct Folder(PathBuf);

/// The claim of this process on a run.
#[derive(Debug)]
pub(crate) struct Claim {
    _locked: File,
}

impl Folder {
    pub(super) fn create(project: &Project, run: &str) -> io::Result<(Self, Claim)> {
        let runs = project.state_dir()?.join("runs");
        let folder = Self(runs.join(run));
        fs::create_dir_all(&folder.0)?;
        let file = File::create_new(folder.0.join(UNFINISHED))?;
        // Some network file systems have no locks. The run is then merely not protected from a `resume`.
        let _ = file.lock();
        prune(&runs);
        Ok((folder, Claim { _locked: file }))
    }

    /// All the runs of a project, newest first.
    pub(crate) fn all(root: &Path) -> Vec<Self> {
        list(&root.join(".test-agent").join("runs"))
    }

    /// The run whose name is `name` or begins with it, or whose folder or journal that is.
    pub(crate) fn named(root: &Path, name: &str) -> Result<Self, RunnerError> {
        let given = Self(Path::new(name.strip_suffix(JOURNAL).unwrap_or(name)).to_owned());
        if given.journal().is_file() {
            return Ok(given);
        }
        let all = Self::all(root);
        let matching: Vec<_> = all.iter().filter(|folder| folder.name().starts_with(name)).collect();
        let names = |folders: Vec<&Self>| folders.iter().take(5).map(|f| f.name()).collect::<Vec<_>>().join(", ");
        match matching.as_slice() {
            [folder] => Ok(Self::clone(folder)),
            [] if all.is_empty() => Err(Self::none(root)),
            [] => Err(RunnerError(format!("there is no run `{name}`; the latest are {}", names(all.iter().collect())))),
            _ => Err(RunnerError(format!("`{name}` could be any of {}; give more of the name", names(matching)))),
        }
    }

    pub(crate) fn none(root: &Path) -> RunnerError {
        RunnerError(format!("there are no runs in {}; run a task or a suite first", root.join(".test-agent").display()))
    }

    pub(crate) fn name(&self) -> String {
        self.0.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(crate) fn journal(&self) -> PathBuf {
        self.0.join(JOURNAL)
    }

    pub(crate) fn is_finished(&self) -> bool {
        !self.0.join(UNFINISHED).exists()
    }

    pub(crate) fn is_live(&self) -> bool {
        File::open(self.0.join(UNFINISHED))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Takes over an unfinished run.
    pub(crate) fn claim(&self) -> Result<Claim, RunnerError> {
        let name = self.name();
        let finished = || RunnerError(format!("run {name} has finished; `test-agent show {name}` shows it"));
        let file = File::options().write(true).open(self.0.join(UNFINISHED)).map_err(|_| finished())?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                Err(RunnerError(format!("run {name} is still running in another process")))
            }
            _ if self.is_finished() => Err(finished()),
            _ => Ok(Claim { _locked: file }),
        }
    }

    pub(super) fn mark_finished(&self) {
        // If this fails, resuming the run finds every case finished and sends nothing.
        let _ = fs::remove_file(self.0.join(UNFINISHED));
    }

    pub(super) fn mark_broken(&self) {
        // Without the mark a resumed run would trust the journal, so then it must not be resumed at all.
        if File::create(self.0.join(BROKEN)).is_err() {
            self.mark_finished();
        }
    }

    pub(super) fn is_broken(&self) -> bool {
        self.0.join(BROKEN).exists()
    }
}

fn list(runs: &Path) -> Vec<Folder> {
    let entries = fs::read_dir(runs).into_iter().flatten().flatten();
    let is_run = |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes().first().is_some_and(u8::is_ascii_digit);
    let mut folders: Vec<_> = entries.filter(is_run).map(|entry| Folder(entry.path())).collect();
    folders.sort_unstable_by(|a, b| b.0.as_os_str().cmp(a.0.as_os_str()));
    folders
}

fn prune(runs: &Path) {
    for folder in list(runs).into_iter().skip(RUNS_KEPT) {
        let age = || fs::metadata(folder.journal()).and_then(|file| file.modified()).ok()?.elapsed().ok();
        if folder.is_finished() || (age().is_some_and(|age| age > UNFINISHED_KEPT) && !folder.is_live()) {
            // Another run may be pruning the same folder; what stays goes next time.
            let _ = fs::remove_dir_all(&folder.0);
        }
    }
}
