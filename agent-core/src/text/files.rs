//! Reading within a limit, writing whole or not at all, and staying inside a folder.

use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::{TextError, decode};
use crate::secret::Redacted;

/// Reads a file of at most `limit` bytes through [`decode`].
pub(crate) fn read(path: &Path, limit: u64) -> Result<String, TextError> {
    decode(&read_bytes(path, limit)?).map_err(|error| TextError(format!("cannot read {}: {error}", path.display())))
}

/// Reads a file of at most `limit` bytes as it is.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, TextError> {
    let refuse = |cause: &str| TextError(format!("cannot read {}: {cause}", path.display()));
    let mut bytes = Vec::with_capacity(4096);
    let outcome = std::fs::File::open(path).and_then(|file| file.take(limit.saturating_add(1)).read_to_end(&mut bytes));
    match outcome {
        Ok(size) if size as u64 > limit => Err(refuse(&format!("it is over the limit of {}", size_name(limit)))),
        Ok(_) => Ok(bytes),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(refuse("there is no such file")),
        Err(_) if path.is_dir() => Err(refuse("it is a folder; name a file")),
        Err(error) => Err(refuse(&error.to_string())),
    }
}

fn size_name(bytes: u64) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{} MiB", bytes >> 20),
        10.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}

/// Writes through a temporary file and a rename, making parent folders.
pub(crate) fn write_atomically(path: &Path, content: &Redacted<impl AsRef<[u8]>>) -> std::io::Result<()> {
    write_bytes(path, (**content).as_ref())
}

fn write_bytes(path: &Path, content: &[u8]) -> std::io::Result<()> {
    static WRITES: AtomicU64 = AtomicU64::new(0);
    let existing = std::fs::metadata(path).ok();
    // A rename would replace a device or a pipe, such as /dev/stdout.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return std::fs::write(path, content);
    }
    let path = &std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    let serial = WRITES.fetch_add(1, Ordering::Relaxed);
    let temporary = path.with_file_name(format!(".{}-{}-{serial}.tmp", std::process::id(), fastrand::u32(..)));
    let written = std::fs::File::create_new(&temporary).and_then(|mut file| {
        if let Some(metadata) = existing {
            file.set_permissions(metadata.permissions())?;
        }
        file.write_all(content)
    });
    written.and_then(|()| rename(&temporary, path)).inspect_err(|_| {
        std::fs::remove_file(&temporary).ok();
    })
}

/// Windows refuses while another program has either file open, as a virus scanner does for a moment after each write.
fn rename(from: &Path, to: &Path) -> std::io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let mut pauses = [10, 40, 150, 300, 500].into_iter().filter(|_| cfg!(windows));
    loop {
        let renamed = std::fs::rename(from, to);
        match (renamed.as_ref().err().and_then(std::io::Error::raw_os_error), pauses.next()) {
            (Some(ACCESS_DENIED | SHARING_VIOLATION), Some(pause)) => std::thread::sleep(Duration::from_millis(pause)),
            _ => return renamed,
        }
    }
}

/// With `/` between its parts on every system, for a path that is stored or that identifies something.
pub(crate) fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Whether `name`, taken from `root`, is a Windows share or device such as `\\host\x`. Merely looking one up logs in there.
pub(crate) fn leaves_this_machine(root: &Path, name: &str) -> bool {
    let is_share = matches!(name.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..] | [b'\\', b'?', b'?', ..]);
    cfg!(windows) && is_share && !Path::new(name).starts_with(root)
}

/// The existing file `name` of the folder `root`. Links are followed first, so none leads out of it.
pub(crate) fn inside(root: &Path, name: &str) -> Result<std::path::PathBuf, TextError> {
    let root = if root.as_os_str().is_empty() { Path::new(".") } else { root };
    let resolve = |path: &Path| {
        path.canonicalize().map_err(|error| TextError(format!("cannot read {}: {error}", path.display())))
    };
    let outside = || TextError(format!("{name} is outside the project; keep it under {}", root.display()));
    if leaves_this_machine(root, name) {
        return Err(outside());
    }
    let file = resolve(&root.join(name))?;
    if file.starts_with(resolve(root)?) { Ok(file) } else { Err(outside()) }
}

/// A short name for these texts together, fit for a file.
pub(crate) fn digest(parts: &[&str]) -> String {
    use sha2::{Digest, Sha256};
    let hash = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0])).finalize();
    hash.iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_written_file_is_read_up_to_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("新 folder/a.txt");
        write_atomically(&file, &Redacted::as_is("old")).unwrap();
        write_atomically(&file, &Redacted::as_is([b'a'; 1025])).unwrap();
        assert_eq!(read(&file, 1025).unwrap().len(), 1025);
        assert!(read(&file, 1024).unwrap_err().to_string().ends_with("a.txt: it is over the limit of 1 KiB"));
        assert_eq!(std::fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
    }
}
