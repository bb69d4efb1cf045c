//! The results of qualifications, kept in the user's cache folder so that each model takes it once.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::qualification::Qualification;
use crate::monitor::Monitor;
use crate::secret::Redacted;
use crate::text;

const FORMAT: u32 = 1;
const FOLDER_VARIABLE: &str = "TEST_AGENT_CACHE";
const LARGEST: u64 = 4096;
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Retake {
    Never,
    IfFailed,
}

/// One model's entry. While it is open, another process that wants it waits and then reads the result.
pub(super) struct Results {
    file: Option<PathBuf>,
    _lock: Option<File>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    result: Qualification,
}

impl Results {
    /// `terms` is all that the result depends on. With no folder to write to, nothing is remembered.
    pub(super) async fn open(terms: &[&str], monitor: &Monitor) -> Self {
        let given = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = given.or_else(|| Some(dirs::cache_dir()?.join("test-agent"))).map(|cache| cache.join("reviewers"));
        let folder = folder.filter(|folder| std::fs::create_dir_all(folder).is_ok());
        let file = folder.map(|folder| folder.join(text::digest(terms)).with_extension("json"));
        let lock = file.as_ref().and_then(|file| File::create(file.with_extension("lock")).ok());
        let is_held = |lock: &File| matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        while lock.as_ref().is_some_and(is_held) && !monitor.interrupt.is_triggered() {
            tokio::time::sleep(PAUSE).await;
        }
        Self { file, _lock: lock }
    }

    pub(super) fn recall(&self, retake: Retake) -> Option<Qualification> {
        let stored: Stored = serde_json::from_str(&text::read(self.file.as_ref()?, LARGEST).ok()?).ok()?;
        (stored.format == FORMAT && (stored.result.passed || retake == Retake::Never)).then_some(stored.result)
    }

    pub(super) fn keep(&self, result: Qualification) {
        let (Some(file), Ok(content)) = (&self.file, serde_json::to_vec(&Stored { format: FORMAT, result })) else {
            return;
        };
        if let Err(error) = text::write_atomically(file, &Redacted::as_is(content)) {
            tracing::debug!("cannot remember the qualification in {}: {error}", file.display());
        }
    }
}
