//! The end of what a child process wrote.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::task::JoinHandle;

use super::{PIPE_GRACE, decode};
use crate::text;

pub(super) const TAIL_BYTES: usize = 16 * 1024;

/// Drains a pipe, so that the child never blocks on it, and keeps its end.
pub(super) struct Tail {
    kept: Arc<Mutex<VecDeque<u8>>>,
    reader: JoinHandle<()>,
}

impl Tail {
    pub(super) fn of(pipe: Option<impl AsyncRead + Unpin + Send + 'static>) -> Self {
        let kept = Arc::new(Mutex::new(VecDeque::new()));
        let shared = Arc::clone(&kept);
        let reader = tokio::spawn(async move {
            let Some(mut pipe) = pipe else { return };
            let mut block = Vec::with_capacity(64 * 1024);
            while pipe.read_buf(&mut block).await.is_ok_and(|length| length > 0) {
                let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
                kept.extend(&block);
                let excess = kept.len().saturating_sub(TAIL_BYTES);
                kept.drain(..excess);
                block.clear();
            }
        });
        Self { kept, reader }
    }

    pub(super) async fn complete(&mut self) -> String {
        let _ = tokio::time::timeout(PIPE_GRACE, &mut self.reader).await;
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.len() < TAIL_BYTES {
            return text::printable(&decode(kept.make_contiguous())).into_owned();
        }
        // The first line is cut, and half a secret would not be recognised as one.
        let whole_lines = kept.make_contiguous().splitn(2, |byte| *byte == b'\n').nth(1).unwrap_or_default();
        format!("…\n{}", text::printable(&decode(whole_lines)))
    }
}

impl Drop for Tail {
    fn drop(&mut self) {
        self.reader.abort();
    }
}
