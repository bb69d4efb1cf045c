//! Planning a task without running it.

use super::task::{admit, save};
use super::{Error, TaskOptions, Tester};
use crate::agent::library::{self, Selection};
use crate::agent::{Agent, Attempt, CaseFile, Models, Saving, saving};
use crate::exit::Exit;
use crate::plan::Earlier;
use crate::runner::Runner;
use crate::secret::Redacted;
use crate::task::Reading;

/// A case that was planned and not run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Plan {
    /// In the case file format.
    pub case: String,
    /// The words of the task that it does not test.
    pub uncovered: Vec<String>,
    /// Why planning ended early, and anything else worth knowing.
    pub notes: Vec<String>,
    /// It has a check, and leaves nothing untested.
    pub complete: bool,
}

impl Plan {
    fn new(file: &Redacted<CaseFile>, uncovered: Redacted<Vec<String>>, notes: Redacted<Vec<String>>) -> Self {
        let complete = uncovered.is_empty();
        Self { case: file.text(), uncovered: uncovered.into_inner(), notes: notes.into_inner(), complete }
    }

    /// 0 if it is complete, and 4 if not.
    pub fn exit_code(&self) -> u8 {
        if self.complete { Exit::Success } else { Exit::Inconclusive }.code()
    }

    /// As one JSON object, with a `format` version.
    pub fn to_json(&self) -> String {
        let Self { case, uncovered, notes, complete } = self;
        format!(
            "{:#}",
            serde_json::json!({ "format": 1, "complete": complete, "uncovered": uncovered, "notes": notes, "case": case })
        )
    }
}

impl Tester {
    /// Plans a task, and sends nothing to the target.
    pub async fn plan(&self, task: &str, options: &TaskOptions) -> Result<Plan, Error> {
        admit(task)?;
        let mut tester = self.clone();
        let task = tester.take_secrets(task)?;
        tester.plan_without_secrets(&task, options).await
    }

    async fn plan_without_secrets(&self, task: &str, options: &TaskOptions) -> Result<Plan, Error> {
        let models = Models::configured(&self.project, options.planner)?;
        let runner = Runner::unrecorded(self.project.clone(), self.workspace().lang_of(task), self.monitor.clone())
            .map_err(Error::usage)?;
        if let Some(selection) = library::select(&self.workspace(), task, &models, options).await? {
            let Selection { cases, notes, mut uncovered, .. } = selection;
            for case in cases.iter().filter(|case| case.skip.is_none()) {
                uncovered.extend(case.uncovered.iter().map(|why| format!("{}: {why}", case.name)));
            }
            // These quote saved cases, whose secrets no run has met.
            let [uncovered, notes] =
                [uncovered, notes].map(|lines| lines.iter().map(|line| runner.redactor().redact_line(line)).collect());
            return Ok(Plan::new(&saving::shown(&self.project, &cases), uncovered, notes));
        }
        let agent = Agent::new(runner.clone(), models, options.clone())?;
        let Attempt { case, outcome, .. } = agent.plan(Reading::new(task, &self.project), Earlier::default()).await;
        if let Some(error) = outcome.error {
            return Err(Error::environment(runner.redactor().known(&error.message)));
        }
        let has_check = case.steps.iter().any(|step| !step.checks.is_empty());
        let mut saving = Saving::new(&runner, task);
        let file = saving.file([&case]);
        options.save.as_deref().map(|path| save(path, &file)).transpose()?;
        let advice = saving.advice().filter(|_| options.save.is_some());
        let notes: Vec<String> = outcome.stopped.into_iter().chain(outcome.warnings).chain(advice).collect();
        let plan = Plan::new(&file, runner.redactor().redact(case.uncovered), runner.redactor().redact(notes));
        Ok(Plan { complete: plan.complete && has_check, ..plan })
    }
}
