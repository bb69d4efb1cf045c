//! A temporary folder to run the binary in.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use crate::{Invocation, Output, repo_dir};

/// A temporary folder, removed when dropped. File names are relative to it.
pub struct Sandbox {
    root: PathBuf,
    _dir: TempDir,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        let dir = TempDir::with_prefix("test-agent-").expect("a temporary folder");
        Self { root: dir.path().canonicalize().expect("the folder exists"), _dir: dir }
    }

    /// A sandbox that starts with a copy of a folder's files, such as an example project.
    pub fn copy_of(folder: impl AsRef<Path>) -> Self {
        let sandbox = Self::new();
        for name in files_under(folder.as_ref()) {
            if !name.starts_with(".test-agent") && name != Path::new(".env") {
                sandbox.write(&name, fs::read(folder.as_ref().join(&name)).expect("a readable file"));
            }
        }
        sandbox
    }

    /// A copy of the built-in project whose requests do not time out, for a test that acts while one is under way.
    pub fn patient_orders() -> Self {
        let sandbox = Self::copy_of(repo_dir().join("agent-core/data/orders"));
        sandbox.write("test-agent.toml", sandbox.read("test-agent.toml").replace(r#""2s""#, r#""10m""#));
        sandbox
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    /// Writes a file, making its folders, and gives its full path.
    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("a writable sandbox");
        fs::write(&path, contents).expect("a writable sandbox");
        path
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        match fs::read(self.path(&name)) {
            Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            Err(error) => panic!("cannot read {:?}: {error}; the sandbox holds {:?}", name.as_ref(), self.files("")),
        }
    }

    #[track_caller]
    pub fn read_json(&self, name: impl AsRef<Path>) -> Value {
        let text = self.read(&name);
        serde_json::from_str(&text).unwrap_or_else(|error| panic!("{:?} is not JSON: {error}\n{text}", name.as_ref()))
    }

    pub fn exists(&self, name: impl AsRef<Path>) -> bool {
        self.path(name).exists()
    }

    /// Every file at any depth under a folder (`""` for all), sorted, as names that [`Self::read`] takes.
    pub fn files(&self, folder: impl AsRef<Path>) -> Vec<PathBuf> {
        files_under(&self.path(&folder)).into_iter().map(|name| folder.as_ref().join(name)).collect()
    }

    /// Runs `test-agent` here, to its end.
    #[track_caller]
    pub fn run(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Output {
        self.command(args).run()
    }

    /// Prepares a run of `test-agent` here, for when it needs variables or input, or is to be watched as it runs.
    pub fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Invocation {
        Invocation::new(&self.root).args(args)
    }
}

fn files_under(root: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        let name = PathBuf::from(entry.file_name());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(files_under(&entry.path()).into_iter().map(|inner| name.join(inner)));
        } else {
            files.push(name);
        }
    }
    files.sort();
    files
}
