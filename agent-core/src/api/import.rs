//! `import`.

use std::path::{Path, PathBuf};

use super::{Error, Planner, Printout, TaskOptions, Tester};
use crate::agent::{Agent, Models};
use crate::import::input::{self, Inputs};
use crate::import::{Destination, Suite};
use crate::runner::Runner;

/// What goes with the files of an import.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Postman environments and globals.
    pub environments: Vec<PathBuf>,
    /// Newman's data file.
    pub data: Option<PathBuf>,
    /// Who plans the assertions that code cannot translate.
    pub planning: TaskOptions,
}

impl Tester {
    /// Writes cases from `files` into `folder`, their secrets into `.env`, and a project file if there is none. Nothing
    /// is sent to the target. The exit code is 4 unless everything was carried over.
    pub async fn import(&self, files: &[PathBuf], folder: &Path, options: &ImportOptions) -> Result<Printout, Error> {
        let lang = self.settings.lang.unwrap_or_default();
        let inputs = Inputs { files, environments: &options.environments, data: options.data.as_deref() };
        let sources = input::read(&inputs, lang).map_err(Error::usage)?;
        let mut suite =
            Suite::new(sources, Destination { folder, project: &self.project, settings: &self.settings }, lang);
        if suite.has_prose() {
            let project = suite.project_for_tasks();
            let runner = Runner::unrecorded(project, lang, self.monitor.clone()).map_err(Error::usage)?;
            let models = Models::configured(&self.project, options.planning.planner)?;
            let agent = Agent::new(runner.clone(), models, options.planning.clone())?;
            let reader = Agent::new(runner.clone(), Models::default(), options.planning.clone())?;
            suite.plan_prose(&agent, &reader, &runner).await;
        }
        if suite.has_tasks() && options.planning.planner != Planner::Offline {
            let runner = Runner::unrecorded(self.project.clone(), lang, self.monitor.clone()).map_err(Error::usage)?;
            let models = Models::configured(&self.project, options.planning.planner)?;
            let agent = Agent::new(runner.clone(), models, options.planning.clone())?;
            if agent.model().is_some() {
                suite.plan_uncovered(&agent, &runner).await;
            }
        }
        if self.monitor.interrupt.is_triggered() {
            return Err(Error::environment("interrupted; nothing was written").interrupted());
        }
        let summary = suite.write()?;
        Ok(Printout::new(&self.project.environment_redactor(), summary.text(), summary.json(), summary.exit()))
    }
}
