//! Finding YAML files.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::Problem;

const NEVER_ENTERED: [&str; 3] = ["node_modules", "target", "venv"];

/// Whether a search for cases passes a folder of this name by.
pub(crate) fn is_never_entered(name: &OsStr) -> bool {
    NEVER_ENTERED.iter().any(|never| name == *never)
}

/// A file that a path leads to.
#[derive(Clone)]
pub(crate) struct Found {
    pub path: PathBuf,
    /// It was named itself, and not found in a folder.
    pub named: bool,
}

/// A path as short as it can be written from the current folder.
pub(crate) fn near(path: &Path) -> PathBuf {
    match std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()) {
        Some(rest) if rest.as_os_str().is_empty() => ".".into(),
        Some(rest) => rest.to_owned(),
        None => path.to_owned(),
    }
}

/// The named files, and the YAML files under the named folders, sorted by path and each once. So the order, and with it
/// the shards, do not depend on the shell, the file system or the order of the arguments.
pub(crate) fn yaml_files(paths: &[PathBuf]) -> (Vec<Found>, Vec<Problem>) {
    let mut walk = Walk::default();
    for path in paths {
        let path = path.strip_prefix(".").ok().filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(path);
        if path.is_dir() {
            walk.folder(path);
        } else if path.exists() {
            walk.found.push(Found { path: path.to_owned(), named: true });
        } else {
            walk.refuse(path, "there is no such file or folder".to_owned());
        }
    }
    walk.found.sort_by(|a, b| a.path.cmp(&b.path).then(b.named.cmp(&a.named)));
    walk.found.dedup_by(|a, b| a.path == b.path);
    (walk.found, walk.problems)
}

#[derive(Default)]
struct Walk {
    found: Vec<Found>,
    problems: Vec<Problem>,
    /// A link may lead back to a folder above it.
    entered: HashSet<PathBuf>,
}

impl Walk {
    fn folder(&mut self, folder: &Path) {
        if !self.entered.insert(folder.canonicalize().unwrap_or_else(|_| folder.to_owned())) {
            return;
        }
        let mut entries = match fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Ok(entries) => entries,
            Err(error) => return self.refuse(folder, format!("the folder cannot be read: {error}")),
        };
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries {
            let name = entry.file_name();
            let path = if folder == Path::new(".") { PathBuf::from(&name) } else { entry.path() };
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && path.is_dir()));
            let is_yaml =
                path.extension().is_some_and(|end| end.eq_ignore_ascii_case("yaml") || end.eq_ignore_ascii_case("yml"));
            if name.as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if is_folder && !is_never_entered(&name) {
                self.folder(&path);
            } else if is_yaml && !is_folder {
                self.found.push(Found { path, named: false });
            }
        }
    }

    fn refuse(&mut self, path: &Path, message: String) {
        self.problems.push(Problem { file: Some(path.to_owned()), line: None, message });
    }
}
