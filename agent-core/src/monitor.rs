//! The caller's hold on a run: progress out, interruption in.

use std::sync::Arc;

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::phrases::Lang;
use crate::secret::{Redacted, Redactor};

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
    /// Says what is being waited for, in one short line.
    pub(crate) fn progress(&self, line: &Redacted<String>) {
        if let Some(sink) = &self.sink {
            sink(line);
        }
    }
}

/// What a model's client needs of a run. With this it cannot send anything to the target.
#[derive(Clone)]
pub(crate) struct RunHandle {
    pub redactor: Redactor,
    pub monitor: Monitor,
    pub lang: Lang,
    pub notes: Arc<dyn Notes>,
}

/// The part of a run's journal that is open to the layers above the runner.
pub(crate) trait Notes: Send + Sync {
    /// Adds a note, redacted.
    fn note(&self, kind: &str, data: Value);

    /// In a resumed run, the notes of that kind from before the interruption.
    fn earlier(&self, kind: &str) -> Vec<Value>;
}

impl RunHandle {
    pub(crate) fn progress(&self, line: String) {
        self.monitor.progress(&self.redactor.redact(line));
    }
}
