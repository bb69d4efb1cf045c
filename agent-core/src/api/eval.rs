//! Measuring a planner and a model on labelled tasks.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use futures_util::{StreamExt, stream};

use super::{Error, Planner, TaskOptions, Tester};
use crate::eval::{self, Labelled, Score, Trial};
use crate::exit::Exit;
use crate::llm::ModelConfig;
use crate::phrases::Lang;
use crate::runner::project_redactor;
use crate::secret::{Redacted, Redactor};

const REGRESSION_FILE: &str = "tasks.jsonl";

/// Which labelled tasks to run, and how.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct EvalOptions {
    /// How each task is planned. Remembered plans and the model's explanations are never used.
    pub task: TaskOptions,
    /// How many times to run each task; once by default.
    pub repeat: Option<usize>,
    /// How many tasks run at once; one by default.
    pub jobs: Option<usize>,
    /// A folder for the case of each task of the first round: `01.yaml`, `02.yaml` and so on.
    pub save: Option<PathBuf>,
    /// Only the tasks with this `service`.
    pub service: Option<String>,
    /// Only the first so many tasks of the file.
    pub limit: Option<usize>,
    /// A folder whose tasks are run too, and to which the tasks that go wrong are added.
    pub regressions: Option<PathBuf>,
    /// The share of right verdicts, in percent, below which the evaluation fails.
    pub min_right: Option<f64>,
}

/// How a planner did on labelled tasks.
#[derive(Debug, Clone)]
pub struct Evaluation {
    trials: Redacted<Vec<Trial>>,
    model: Option<String>,
    lang: Lang,
    min_right: Option<f64>,
    interrupted: bool,
    unsaved: Option<String>,
}

impl Evaluation {
    /// The tasks that went wrong, and then the figures.
    pub fn to_text(&self) -> String {
        eval::to_text(&self.trials, self.model.as_deref(), self.lang)
    }

    /// The figures and every trial as one JSON object, with a `format` version.
    pub fn to_json(&self) -> String {
        format!("{:#}", eval::to_json(&self.trials, self.model.as_deref(), self.interrupted))
    }

    /// Why the tasks that went wrong could not be added to the regression folder, if so.
    pub fn warning(&self) -> Option<&str> {
        self.unsaved.as_deref()
    }

    /// 1 for a false PASS or too few right verdicts; 3 when the target or the model did not answer, or the regression
    /// folder could not be written; 130 when interrupted; otherwise 0.
    pub fn exit_code(&self) -> u8 {
        let score = Score::of(&self.trials);
        let exit = if score.false_pass > 0 {
            Exit::Failed
        } else if self.interrupted {
            Exit::Interrupted
        } else if score.outages > 0 || self.unsaved.is_some() {
            Exit::Error
        } else if self.min_right.is_some_and(|least| score.percent_right() < least) {
            Exit::Failed
        } else {
            Exit::Success
        };
        exit.code()
    }
}

impl Tester {
    /// Runs the labelled tasks of a file or folder, and gives `progress` a line as each ends.
    pub async fn evaluate(
        &self,
        path: &Path,
        options: &EvalOptions,
        progress: impl Fn(&str),
    ) -> Result<Evaluation, Error> {
        let kept = options.regressions.as_deref().filter(|folder| folder.exists()).map(eval::read).transpose();
        let kept = kept.map_err(Error::usage)?.unwrap_or_default();
        let redactor = project_redactor(&self.project);
        let tasks = select(self, &redactor, path, &kept, options)?;
        let planning = TaskOptions { no_cache: true, no_explain: true, save: None, ..options.task.clone() };
        let model = match planning.planner {
            Planner::Offline => None,
            _ => ModelConfig::main(&self.project).map_err(Error::usage)?.map(|config| config.name().to_owned()),
        };
        let (lang, rounds) = (self.settings.lang.unwrap_or_default(), options.repeat.unwrap_or(1).max(1));
        let (planning, digits) = (&planning, tasks.len().to_string().len().max(2));
        let queue = (1..=rounds).flat_map(|round| (1..).zip(&tasks).map(move |(number, task)| (round, number, task)));
        let runs = stream::iter(queue.take_while(|_| !self.monitor.interrupt.is_triggered())).map(
            |(round, number, task)| async move {
                let save = options
                    .save
                    .as_ref()
                    .filter(|_| round == 1)
                    .map(|folder| folder.join(format!("{number:0digits$}.yaml")));
                let report = self.run(&task.task, &TaskOptions { save, ..planning.clone() }).await?;
                let shown = Labelled { task: self.clone().take_secrets(&task.task)?, ..task.clone() };
                // A run that Ctrl-C cut short says nothing about the planner.
                Ok((!self.monitor.interrupt.is_triggered())
                    .then(|| Trial::new(&shown, round, report.outcome.into_inner())))
            },
        );
        let mut runs = runs.buffered(options.jobs.unwrap_or(1).max(1));
        let mut trials = Vec::new();
        while let Some(ended) = runs.next().await {
            match ended {
                Ok(Some(trial)) => {
                    let trial = redactor.redact(trial);
                    progress(&eval::progress(&trial, trials.len() + 1, tasks.len().saturating_mul(rounds), lang));
                    trials.push(trial);
                }
                Ok(None) => {}
                Err(error) => {
                    // Other tasks may be under way, and must reach their clean-up.
                    self.monitor.interrupt.trigger();
                    runs.count().await;
                    return Err(error);
                }
            }
        }
        let trials: Redacted<Vec<Trial>> = trials.into_iter().collect();
        let interrupted = self.monitor.interrupt.is_triggered();
        let unsaved = options
            .regressions
            .as_deref()
            .and_then(|folder| keep_wrong(folder, &kept, &trials).err())
            .map(|error| error.to_string());
        Ok(Evaluation { trials, model, lang, min_right: options.min_right, interrupted, unsaved })
    }
}

fn select(
    tester: &Tester,
    redactor: &Redactor,
    path: &Path,
    kept: &[Labelled],
    options: &EvalOptions,
) -> Result<Vec<Labelled>, Error> {
    let all = eval::read(path).map_err(Error::usage)?;
    let is_wanted = |task: &&Labelled| options.service.is_none() || task.service == options.service;
    let mut tasks: Vec<_> = all.iter().filter(is_wanted).take(options.limit.unwrap_or(usize::MAX)).cloned().collect();
    if tasks.is_empty() {
        let mut services: Vec<_> = all.iter().filter_map(|task| task.service.as_deref()).collect();
        services.sort_unstable();
        services.dedup();
        return Err(Error::usage(match &options.service {
            Some(service) if !services.is_empty() => {
                format!(
                    "no task in {} has the service `{service}`; choose among: {}",
                    path.display(),
                    services.join(", ")
                )
            }
            Some(_) if !all.is_empty() => format!("no task in {} has a `service`; leave out --service", path.display()),
            _ => format!(
                "{} has no labelled task; write one JSON object a line, with `task` and `verdict`",
                path.display()
            ),
        }));
    }
    // The regression folder has its tasks without their secrets.
    let as_kept = |labelled: &Labelled| {
        let task = tester.clone().take_secrets(&labelled.task).unwrap_or_default();
        redactor.redact(Labelled { task, ..labelled.clone() }).into_inner().task
    };
    let mut known: HashSet<String> = tasks.iter().flat_map(|task| [task.task.clone(), as_kept(task)]).collect();
    tasks.extend(kept.iter().filter(is_wanted).filter(|task| known.insert(task.task.clone())).cloned());
    for task in &tasks {
        super::task::admit(&task.task)
            .and_then(|()| tester.clone().take_secrets(&task.task))
            .map_err(|error| Error::usage(format!("{}:{}: {error}", task.file.display(), task.line)))?;
    }
    Ok(tasks)
}

fn keep_wrong(folder: &Path, kept: &[Labelled], trials: &Redacted<Vec<Trial>>) -> Result<(), Error> {
    let mut known: HashSet<&str> = kept.iter().map(|task| task.task.as_str()).collect();
    let new: Redacted<Vec<_>> = trials.printed(|trials| {
        let wrong = trials.iter().filter(|trial| !trial.is_right() && !trial.is_outage).map(|trial| &trial.labelled);
        wrong.filter(|task| known.insert(&task.task)).cloned().collect()
    });
    if new.is_empty() {
        return Ok(());
    }
    eval::append(&folder.join(REGRESSION_FILE), &new).map_err(Error::environment)
}
