//! One task, through the agent's states: understand, plan and execute, decide, diagnose, report.

use std::collections::HashSet;

use futures_util::future::BoxFuture;
use serde_json::{Map, Value, json};

use super::budget::Budget;
use super::memory::{Memory, Remembered};
use super::models::{Connected, Models};
use super::planner::{self, Style};
use super::progress::{Consent, Progress};
use super::saving::Saving;
use super::session::{Accepted, Session};
use super::state::{PlannedBy, State};
use super::stop::Stop;
use super::{SAY, carry_out, offline};
use crate::case::Case;
use crate::diagnosis;
use crate::error::Error;
use crate::llm::Model;
use crate::options::{Planner, TaskOptions};
use crate::outcome::{CaseOutcome, ErrorKind, ModelUsage, ReadBy, RunOutcome, StepError, Verdict};
use crate::plan::{self, Earlier, Plan, ReaderPlan, Task};
use crate::runner::{Ending, Runner};
use crate::task::{Meaning, Reading};

pub(crate) struct Agent {
    runner: Runner,
    options: TaskOptions,
    models: Connected,
    pub(super) consent: Option<Consent>,
}

/// What came of a task.
#[derive(Default)]
pub(crate) struct Attempt {
    pub case: Case,
    /// In a dry run it has no steps, and no verdict to speak of.
    pub outcome: CaseOutcome,
    pub(super) planner: PlannedBy,
    pub refused_calls: u64,
    /// It ended with a question to the user.
    pub asks: bool,
    /// What its steps captured.
    pub(super) variables: Map<String, Value>,
    /// The reader understood all of it.
    pub(super) is_read: bool,
    /// Between the task and the spec; they are among the outcome's warnings too.
    pub disagreements: Vec<String>,
}

impl Agent {
    pub(crate) fn new(runner: Runner, models: Models, options: TaskOptions) -> Result<Self, Error> {
        Ok(Self { models: models.connect(&runner).map_err(Error::usage)?, runner, options, consent: None })
    }

    pub(crate) fn model(&self) -> Option<&Model> {
        self.models.main()
    }

    /// The outcome of the run around these attempts.
    pub(crate) fn outcome(&self, attempts: &[Attempt]) -> RunOutcome {
        let mut outcome = self.runner.outcome(attempts.iter().map(|attempt| attempt.outcome.clone()).collect());
        let mut planners: Vec<&str> = attempts.iter().map(|attempt| attempt.planner.name()).collect();
        planners.sort_unstable();
        planners.dedup();
        outcome.planner = Some(planners.join(", "));
        outcome.model = self.usage();
        outcome.model.refused_tool_calls += attempts.iter().map(|attempt| attempt.refused_calls).sum::<u64>();
        outcome
    }

    pub(crate) fn usage(&self) -> ModelUsage {
        self.models.usage()
    }

    /// Plans, runs and judges. `position` is the case's place in the run.
    pub(crate) async fn run(&self, reading: Reading, earlier: Earlier, position: usize) -> Attempt {
        let mut attempt = self.recall_or_attempt(reading, earlier, Some(position)).await;
        if attempt.outcome.verdict != Verdict::Pass {
            self.diagnose(&mut attempt).await;
        }
        State::Report.enter(self.runner.journal(), attempt.planner);
        attempt
    }

    /// Plans, and sends nothing to the target.
    pub(crate) async fn plan(&self, reading: Reading, earlier: Earlier) -> Attempt {
        self.recall_or_attempt(reading, earlier, None).await
    }

    fn recall_or_attempt(&self, reading: Reading, earlier: Earlier, position: Option<usize>) -> BoxFuture<'_, Attempt> {
        Box::pin(async move {
            let words = reading.task.clone();
            let task = Task { text: words.clone(), earlier };
            self.runner.journal().note("task", json!({ "task": task.text }));
            State::Understand.enter(self.runner.journal(), self.style().map_or(PlannedBy::Offline, Style::planner));
            // A plan that has never met the server is not one to run in place of planning.
            let memory = self.memory(&task, position.is_none());
            let mut attempt = match memory.as_ref().and_then(Memory::recall) {
                Some(Remembered { case, read_by }) => {
                    let mut outcome = CaseOutcome::default();
                    if let Some(position) = position {
                        State::Execute.enter(self.runner.journal(), PlannedBy::Memory);
                        outcome = self.runner.run(&case, position).await;
                    }
                    let disagreements = plan::disagreements(self.runner.project(), &case.steps, self.runner.lang());
                    outcome.warnings.extend(disagreements.iter().cloned());
                    outcome.read_by = Some(read_by);
                    return Attempt { case, outcome, planner: PlannedBy::Memory, disagreements, ..Attempt::default() };
                }
                None => self.attempt(task, reading, position).await,
            };
            let worked = position.is_none() || matches!(attempt.outcome.verdict, Verdict::Pass | Verdict::Fail);
            let read_twice = attempt.outcome.read_by.as_mut().filter(|by| **by != ReadBy::Reader);
            if let (Some(memory), Some(read_by)) =
                (memory.filter(|_| worked && attempt.case.uncovered.is_empty()), read_twice)
                && let Some(file) = Saving::new(&self.runner, &words).unchanged(&attempt.case)
            {
                memory.keep(&file, read_by.clone());
            }
            attempt
        })
    }

    /// How the model is asked first; `None` with no model.
    fn style(&self) -> Option<Style> {
        self.model().map(|_| if self.options.planner == Planner::Guided { Style::Json } else { Style::Tools })
    }

    fn memory(&self, task: &Task, is_dry: bool) -> Option<Memory> {
        // A turn depends on those before it, and a remembered plan would not ask before it writes.
        self.model().filter(|_| !self.options.no_cache && !task.earlier.is_conversation)?;
        let how = format!("{:?} {} {:?} {is_dry}", self.options.planner, self.options.strict, self.runner.lang());
        Some(Memory::new(self.runner.project(), &[&task.text, &self.models.fingerprint(), &how]))
    }

    async fn attempt(&self, task: Task, reading: Reading, position: Option<usize>) -> Attempt {
        let lang = self.runner.lang();
        let execution = position.map(|position| self.runner.start(&task.heading(), position).amendable());
        let mut session = Session {
            runner: self.runner.clone(),
            models: self.models.metered(),
            strict: self.options.strict,
            budget: Budget::new(&self.options, reading.clauses.len()),
            progress: Progress::new(self.runner.clone(), execution, self.consent.clone()),
            planner: self.style().map_or(PlannedBy::Offline, Style::planner),
            refused_calls: 0,
            draft: Plan::default(),
            accepted: None,
            fixed: None,
            last_review: None,
            told: HashSet::new(),
            task,
            reading,
        };
        let mut ending = Ending::default();
        let stop = self.cover(&mut session, &mut ending.warnings).await.err();

        State::Decide.enter(self.runner.journal(), session.planner);
        let Session { task, reading, progress, planner, refused_calls, accepted, .. } = session;
        let Accepted { plan, uncovered, background, read_by } = accepted.unwrap_or_else(|| nothing_tested(&reading));
        let steps = plan.into_steps();
        let serial = plan::parts::watches_shared_data(self.runner.project(), &steps);
        let case = Case { steps, serial, uncovered, background, ..task.heading() };
        let asks = matches!(stop, Some(Stop::Question(_)));
        match stop {
            Some(Stop::Model(error)) => {
                ending.error = Some(StepError { kind: ErrorKind::Model, retryable: false, message: error.to_string() });
            }
            stop => ending.stopped = stop.map(|stop| stop.describe(lang)),
        }
        let disagreements = plan::disagreements(self.runner.project(), &case.steps, lang);
        ending.warnings.extend(self.model().and_then(Model::warning).into_iter().chain(disagreements.iter().cloned()));
        let ending =
            Ending { uncovered: case.uncovered.clone(), background: case.background.clone(), read_by, ..ending };
        let variables = progress.variables();
        let outcome = match progress.into_execution() {
            Some(execution) => execution.finish(ending).await,
            None => {
                let Ending { uncovered, background, read_by, stopped, error, warnings } = ending;
                CaseOutcome { uncovered, background, read_by, stopped, error, warnings, ..CaseOutcome::default() }
            }
        };
        let is_read = ReaderPlan::of(&reading).is_whole();
        Attempt { case, outcome, planner, refused_calls, asks, variables, is_read, disagreements }
    }

    /// Runs the best plan that can be had. Gives the reason if that leaves some of the task untested.
    async fn cover(&self, session: &mut Session, notes: &mut Vec<String>) -> Result<(), Stop> {
        if let Some(parameter) = only_missing(&session.reading) {
            return Err(Stop::Missing(parameter));
        }
        let stop = match self.plan_with_models(session, notes).await {
            Ok(()) if self.model().is_some() => return Ok(()),
            Ok(()) => None,
            Err(stop) => Some(session.may_go_on().err().unwrap_or(stop)),
        };
        session.may_go_on()?;
        // A model never makes a task worse than no model.
        let is_the_readers = session.accepted.is_none();
        match &stop {
            _ if !is_the_readers => drop(carry_out::run(session, carry_out::Planner::Gone).await?),
            None | Some(Stop::Model(_) | Stop::Budget(_) | Stop::TooWeak(_)) => offline::run(session).await?,
            Some(_) => offline::run_reviewed(session).await?,
        }
        if session.accepted.as_ref().is_none_or(|accepted| !accepted.uncovered.is_empty()) {
            let clauses = || session.reading.clauses.iter();
            let vague = clauses().find(|clause| clause.needs_code).map(|clause| Stop::NeedsCode(clause.text.clone()));
            let unread = clauses().flat_map(|clause| clause.unread.iter().cloned());
            return Err(stop.or(vague).unwrap_or_else(|| Stop::NotUnderstood(unread.collect())));
        }
        if let Some(stop) = stop.filter(|_| is_the_readers) {
            let lang = self.runner.lang();
            notes.push(SAY.say(lang, "reader_took_over", &[("detail", &stop.describe(lang))]));
            session.planner = PlannedBy::Offline;
        }
        Ok(())
    }

    /// The main model, then the fallback if that may do better. Neither sends again what has been sent.
    async fn plan_with_models(&self, session: &mut Session, notes: &mut Vec<String>) -> Result<(), Stop> {
        let models = session.models.clone();
        let (Some(model), Some(style)) = (models.main(), self.style()) else { return Ok(()) };
        // A plan that nobody could confirm is not worth waiting for.
        if !session.strict && !ReaderPlan::of(&session.reading).is_whole() {
            session.budget.in_time(models.reviewer()).await??;
        }
        let lang = self.runner.lang();
        let faults = self.runner.project().flows().faults().into_iter();
        notes.extend(faults.map(|fault| SAY.say(lang, "flow_not_offered", &[("detail", &fault)])));
        self.runner.progress(SAY.say(lang, "planning", &[("model", &model.name())]));
        let result = self.plan_with(model, style, session, notes).await;
        match (result, models.fallback()) {
            (Err(stop), Some(larger)) if stop.faults_the_model() => {
                let detail = stop.describe(lang);
                notes.push(SAY.say(lang, "moved_to_fallback", &[("model", &larger.name()), ("detail", &detail)]));
                self.plan_with(larger, Style::Tools, session, notes).await
            }
            (result, _) => result,
        }
    }

    async fn plan_with(
        &self,
        model: &Model,
        style: Style,
        session: &mut Session,
        notes: &mut Vec<String>,
    ) -> Result<(), Stop> {
        let may_switch = style == Style::Tools && self.options.planner != Planner::ToolCalling;
        match planner::plan(session, model, style).await {
            Err(stop) if may_switch && stop.faults_tool_calling() => {
                let lang = self.runner.lang();
                notes.push(SAY.say(lang, "moved_to_guided", &[("detail", &stop.describe(lang))]));
                planner::plan(session, model, Style::Json).await
            }
            result => result,
        }
    }

    async fn diagnose(&self, attempt: &mut Attempt) {
        State::Diagnose.enter(self.runner.journal(), attempt.planner);
        let outcome = &mut attempt.outcome;
        let has_something_to_explain = outcome.error.is_none() && !outcome.steps.is_empty();
        // A remembered plan promises a run with no model call.
        let may_ask = !self.options.no_explain
            && attempt.planner != PlannedBy::Memory
            && !self.runner.monitor().interrupt.is_triggered();
        let model = self.model().filter(|_| may_ask && has_something_to_explain);
        diagnosis::diagnose(&self.runner, model, std::slice::from_mut(outcome)).await;
        if let Some(model) = model {
            diagnosis::explain(&self.runner, model, outcome).await;
        }
    }
}

fn nothing_tested(reading: &Reading) -> Accepted {
    let asking = reading.clauses.iter().filter(|clause| clause.meaning != Some(Meaning::Directive));
    Accepted { uncovered: asking.map(|clause| clause.text.clone()).collect(), ..Accepted::default() }
}

/// The parameter to ask for, when the lack of it is all that stands in the way.
fn only_missing(reading: &Reading) -> Option<String> {
    let mut missing = None;
    for clause in &reading.clauses {
        match &clause.meaning {
            Some(Meaning::Missing { parameter, .. }) => missing = missing.or(Some(parameter.clone())),
            Some(Meaning::Directive) => {}
            _ => return None,
        }
    }
    missing
}
