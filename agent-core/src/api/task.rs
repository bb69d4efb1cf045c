//! Running a task that is given in plain language.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Error, Report, TaskOptions, Tester};
use crate::agent::{self, Agent, Attempt, CaseFile, Models, Saving};
use crate::outcome::RunKind;
use crate::plan::Earlier;
use crate::project::Project;
use crate::runner::Runner;
use crate::secret::Redacted;
use crate::task::Reading;
use crate::text;

const LARGEST_TASK: usize = 64 * 1024;

/// Reads a time as files and flags write it: `500ms`, `90s`, `5m`.
pub fn parse_duration(time: &str) -> Result<Duration, Error> {
    text::parse_duration(time).map_err(Error::usage)
}

/// What the journal keeps, so that `resume` can make the same run again.
#[derive(Serialize, Deserialize)]
struct Request {
    tasks: Vec<String>,
    options: TaskOptions,
}

/// Reads a task from a file, or from standard input for `-`, in any encoding that editors save.
pub fn read_task(path: &Path) -> Result<String, Error> {
    // UTF-16 takes up to twice the room.
    let limit = 2 * LARGEST_TASK as u64;
    if path != Path::new("-") {
        return text::read(path, limit).map_err(Error::usage);
    }
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut std::io::Read::take(std::io::stdin(), limit + 1), &mut bytes)
        .map_err(|error| Error::usage(format!("cannot read the task from standard input: {error}")))?;
    if bytes.len() as u64 > limit { Err(too_long()) } else { text::decode(&bytes).map_err(Error::usage) }
}

impl Tester {
    /// Plans, runs and judges a task.
    pub async fn run(&self, task: &str, options: &TaskOptions) -> Result<Report, Error> {
        self.run_each(&[task], options).await
    }

    /// Runs several tasks one after another, each as a case of one report.
    pub async fn run_each(&self, tasks: &[&str], options: &TaskOptions) -> Result<Report, Error> {
        tasks.iter().try_for_each(|task| admit(task))?;
        let mut tester = self.clone();
        let tasks = tasks.iter().map(|task| tester.take_secrets(task)).collect::<Result<Vec<_>, _>>()?;
        let (workspace, models) = (tester.workspace(), Models::configured(&self.project, options.planner)?);
        if let [task] = tasks.as_slice()
            && let Some(selection) = agent::library::select(&workspace, task, &models, options).await?
        {
            return Ok(Report { outcome: agent::library::run(&workspace, selection, &models, options).await? });
        }
        let lang = workspace.lang_of(tasks.first().map_or("", String::as_str));
        let request = Request { tasks, options: options.clone() };
        let runner = tester.begin(RunKind::Task, serde_json::to_value(&request).unwrap_or_default(), lang)?;
        tester.carry_out(runner, models, request).await
    }

    /// `task` with a variable in the place of each secret. From now on this tester knows the variables.
    pub(super) fn take_secrets(&mut self, task: &str) -> Result<String, Error> {
        Project::take_secrets(&mut self.project, task).map_err(Error::usage)
    }

    /// This tester, with the variables for the secrets of an interrupted task. The journal has only their names.
    pub(super) fn with_secrets_of(&self, request: &Value) -> Result<Self, Error> {
        let mut tester = self.clone();
        let tasks = Request::deserialize(request).map(|request| request.tasks).unwrap_or_default();
        tasks.iter().try_for_each(|task| tester.take_secrets(task).map(drop))?;
        Ok(tester)
    }

    /// Continues an interrupted task; `request` is what the task gave to `Runner::begin`.
    pub(crate) async fn resume_task(&self, runner: Runner, request: &Value) -> Result<Report, Error> {
        let request: Request = serde_json::from_value(request.clone())
            .map_err(|_| Error::usage("this run was a conversation, which cannot be resumed; start `chat` again"))?;
        let models = Models::configured(&self.project, request.options.planner)?;
        self.carry_out(runner, models, request).await
    }

    async fn carry_out(
        &self,
        runner: Runner,
        models: Models,
        Request { tasks, options }: Request,
    ) -> Result<Report, Error> {
        let agent = Agent::new(runner.clone(), models, options.clone())?;
        let mut attempts: Vec<Attempt> = Vec::new();
        for (position, task) in tasks.iter().enumerate() {
            if position == 0 || !self.monitor.interrupt.is_triggered() {
                attempts.push(agent.run(Reading::new(task, &self.project), Earlier::default(), position).await);
            }
        }
        let mut outcome = agent.outcome(&attempts);
        if let Some(path) = &options.save {
            let words = tasks.join("\n");
            let mut saving = Saving::new(&runner, &words);
            // The verdict is worth more than the file, so it is reported either way; the run just cannot pass.
            let saved = save(path, &saving.file(attempts.iter().map(|attempt| &attempt.case)));
            outcome.warnings.extend(saving.advice());
            outcome.incomplete.extend(saved.err().map(|error| error.to_string()));
        }
        Ok(Report { outcome: runner.end(outcome) })
    }
}

pub(super) fn admit(task: &str) -> Result<(), Error> {
    if task.len() > LARGEST_TASK {
        return Err(too_long());
    }
    if task.trim().is_empty() {
        return Err(Error::usage(
            "the task is empty; say what to test, as in: test-agent run \"GET /health should answer 200\"",
        ));
    }
    Ok(())
}

fn too_long() -> Error {
    Error::usage("the task is over 64 KiB; split it, or give a long document to `generate --requirements`")
}

pub(super) fn save(path: &Path, file: &Redacted<CaseFile>) -> Result<(), Error> {
    text::write_atomically(path, &file.printed(CaseFile::text))
        .map_err(|error| Error::environment(format!("cannot save the case to {}: {error}", path.display())))
}
