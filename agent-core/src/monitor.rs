//! The caller's hold on a run: progress out, interruption in.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

/// Stops a run early, as Ctrl-C does. Clean-up still runs, and the report says what was done.
#[derive(Debug, Clone, Default)]
pub struct Interrupt(CancellationToken);

impl Interrupt {
    /// Asks the run to stop.
    pub fn trigger(&self) {
        self.0.cancel();
    }

    pub(crate) fn is_triggered(&self) -> bool {
        self.0.is_cancelled()
    }

    pub(crate) async fn triggered(&self) {
        self.0.cancelled().await;
    }
}

pub(crate) type ProgressSink = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Monitor {
    pub interrupt: Interrupt,
    pub sink: Option<ProgressSink>,
}

impl Monitor {
    /// Says what is being waited for, in one short line that holds no secret.
    pub(crate) fn progress(&self, line: &str) {
        if let Some(sink) = &self.sink {
            sink(line);
        }
    }
}
