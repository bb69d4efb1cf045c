//! What every part of a run needs: the project, the secrets, the language of messages, and Ctrl-C.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use super::SAY;
use super::call::Purpose;
use crate::monitor::Monitor;
use crate::outcome::{ErrorKind, StepError};
use crate::phrases::Lang;
use crate::project::Project;
use crate::secret::Redactor;

/// It holds neither the HTTP client nor the journal.
#[derive(Clone)]
pub(super) struct Context {
    project: Arc<Project>,
    redactor: Redactor,
    monitor: Monitor,
    lang: Lang,
}

impl Context {
    pub(super) fn new(project: Arc<Project>, redactor: Redactor, monitor: Monitor, lang: Lang) -> Self {
        Self { project, redactor, monitor, lang }
    }

    pub(super) fn project(&self) -> &Arc<Project> {
        &self.project
    }

    pub(super) fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    pub(super) fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    pub(super) fn lang(&self) -> Lang {
        self.lang
    }

    pub(super) fn say(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        SAY.say(self.lang(), key, values)
    }

    pub(super) fn fault(&self, kind: ErrorKind, key: &str, values: &[(&str, &dyn Display)]) -> StepError {
        StepError { kind, retryable: false, message: self.say(key, values) }
    }

    pub(super) fn progress(&self, key: &str, values: &[(&str, &dyn Display)]) {
        if self.monitor().sink.is_some() {
            self.monitor().progress(&self.redactor().redact(SAY.say(self.lang(), key, values)));
        }
    }

    /// Secrets go first, since one would no longer be recognised if part of it were translated.
    pub(super) fn translated(&self, error: &dyn Display) -> String {
        self.lang().translate_error(&self.redactor().known(&error.to_string()))
    }

    pub(super) fn unbuildable(&self, detail: &dyn Display) -> StepError {
        self.fault(ErrorKind::InvalidRequest, "unbuildable", &[("detail", &self.translated(detail))])
    }

    pub(super) fn in_flight(&self, request: &str) -> StepError {
        self.fault(ErrorKind::InFlight, "in_flight", &[("request", &request)])
    }

    pub(super) fn interruption(&self) -> StepError {
        self.fault(ErrorKind::Interrupted, "interrupted", &[])
    }

    /// Waits, unless the run is interrupted first.
    pub(super) async fn pause(&self, duration: Duration, purpose: Purpose) -> Result<(), StepError> {
        tokio::select! {
            biased;
            () = self.monitor().interrupt.triggered(), if purpose == Purpose::Test => Err(self.interruption()),
            () = tokio::time::sleep(duration) => Ok(()),
        }
    }

    pub(super) fn unreadable_body(&self, detail: &str) -> StepError {
        self.fault(ErrorKind::InvalidBody, "unreadable", &[("detail", &self.translated(&detail))])
    }
}
