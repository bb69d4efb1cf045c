//! A loaded project, ready to run things.

use std::path::Path;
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

    /// For [`Tester::import`] and [`Tester::init_from_docs`], which may come before there is a project file. It sends
    /// nothing, so a spec at a URL is left out; with no project file there are no operations.
    pub fn open_for_setup(settings: Settings) -> Result<Self, Error> {
        let project = Project::load_or_blank(&settings).map_err(Error::usage)?;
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

    /// The project file in use, if there is one.
    pub fn project_file(&self) -> Option<&Path> {
        self.project.file.as_deref()
    }

    /// Whether a base URL was given, by a setting, the environment or the project file.
    pub fn has_base_url(&self) -> bool {
        self.project.target.explicit
    }

    pub(super) fn workspace(&self) -> Workspace {
        let Self { project, settings, monitor } = self.clone();
        Workspace { project, lang: settings.lang, monitor, saved_cases: Arc::new(self.clone()) }
    }
}
