//! A loaded project, ready to run things.

use std::sync::Arc;

use super::{Error, Settings};
use crate::agent::Workspace;
use crate::monitor::{Interrupt, Monitor};
use crate::project::Project;

/// Runs tasks, cases and scenarios against one project.
#[derive(Clone)]
pub struct Tester {
    pub(crate) project: Arc<Project>,
    pub(crate) settings: Settings,
    pub(crate) monitor: Monitor,
}

impl Tester {
    /// Loads the project and its spec.
    pub async fn open(settings: Settings) -> Result<Self, Error> {
        let project = super::setup::load_project(&settings).await?;
        Ok(Self { project: Arc::new(project), settings, monitor: Monitor::default() })
    }

    /// Calls `sink` with a short line whenever a run starts waiting for something.
    #[must_use]
    pub fn with_progress(mut self, sink: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.monitor.sink = Some(Arc::new(sink));
        self
    }

    /// Lets `interrupt` stop this tester's runs.
    #[must_use]
    pub fn with_interrupt(mut self, interrupt: Interrupt) -> Self {
        self.monitor.interrupt = interrupt;
        self
    }

    pub(super) fn workspace(&self) -> Workspace {
        let Self { project, settings, monitor } = self.clone();
        Workspace { project, lang: settings.lang, monitor, saved_cases: Arc::new(self.clone()) }
    }
}
