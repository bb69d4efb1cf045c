//! A loaded project, ready to run things.

use std::path::PathBuf;
use std::sync::Arc;

use super::Error;
use crate::monitor::{Interrupt, Monitor};
use crate::phrases::Lang;
use crate::project::Project;

/// Which project to load, and what overrides it. These beat the environment, which beats the project file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The project file; by default the nearest `test-agent.toml` upward, else the built-in project.
    pub config: Option<PathBuf>,
    /// The `[env.*]` table to use.
    pub env: Option<String>,
    /// The API under test.
    pub base_url: Option<String>,
    /// An OpenAPI document: a file, or a URL on the target's origin.
    pub spec: Option<String>,
    /// Lets requests change data, except on a protected origin.
    pub allow_writes: bool,
    /// Variables for cases and tasks. A value that reads as a JSON number or boolean is one.
    pub vars: Vec<(String, String)>,
    /// The language of results; by default that of the task, or English.
    pub lang: Option<Lang>,
}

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
}
