//! One task, through the agent's states: understand, plan and execute, decide, diagnose, report.

use serde_json::{Map, Value, json};

use super::budget::Budget;
use super::memory::Memory;
use super::session::{Consent, Examination, Session};
use super::state::State;
use super::stop::Stop;
use super::{SAY, guided, offline, tool_calling};
use crate::api::{Error, Planner, TaskOptions};
use crate::audit::{Draft, Earlier};
use crate::case::Case;
use crate::diagnosis;
use crate::llm::{Model, ModelConfig};
use crate::outcome::{CaseOutcome, ErrorKind, ModelUsage, RunOutcome, StepError, Verdict};
use crate::project::Project;
use crate::runner::{Ending, Execution, Runner};
use crate::task::{Meaning, Reading};

/// The configured models. Settled before a run begins, so that half a configuration leaves nothing behind.
#[derive(Clone, Default)]
pub(crate) struct Models {
    main: Option<ModelConfig>,
    fallback: Option<ModelConfig>,
}

impl Models {
    pub(super) fn main(&self) -> Option<&ModelConfig> {
        self.main.as_ref()
    }

    pub(crate) fn configured(project: &Project, planner: Planner) -> Result<Self, Error> {
        if planner == Planner::Offline {
            return Ok(Self::default());
        }
        let main = ModelConfig::main(project).map_err(Error::usage)?;
        if main.is_none() && planner != Planner::Auto {
            return Err(Error::usage(
                "this planner needs a model: set LLM_BASE_URL and LLM_MODEL (and LLM_API_KEY), or use --planner offline",
            ));
        }
        Ok(Self { main, fallback: ModelConfig::fallback(project).map_err(Error::usage)? })
    }
}

pub(crate) struct Agent {
    pub(super) runner: Runner,
    pub(super) options: TaskOptions,
    pub(super) main: Option<(ModelConfig, Model)>,
    pub(super) fallback: Option<(ModelConfig, Model)>,
    pub(super) consent: Option<Consent>,
}

/// What came of a task.
pub(crate) struct Attempt {
    pub case: Case,
    /// In a dry run it has no steps, and no verdict to speak of.
    pub outcome: CaseOutcome,
    pub planner: &'static str,
    pub refused_calls: u64,
    /// It ended with a question to the user.
    pub asks: bool,
    /// What its steps captured.
    pub(super) variables: Map<String, Value>,
    /// Between the task and the spec; they are among the outcome's warnings too.
    pub disagreements: Vec<String>,
}

impl Agent {
    pub(crate) fn new(runner: Runner, models: Models, options: TaskOptions) -> Result<Self, Error> {
        let connect = |config: Option<ModelConfig>| {
            config
                .map(|config| Model::new(&config, &runner).map(|model| (config, model)))
                .transpose()
                .map_err(Error::usage)
        };
        let (main, fallback) = (connect(models.main)?, connect(models.fallback)?);
        Ok(Self { runner, options, main, fallback, consent: None })
    }

    pub(crate) fn model(&self) -> Option<&Model> {
        self.main.as_ref().map(|(_, model)| model)
    }

    /// The outcome of the run around these attempts.
    pub(crate) fn outcome(&self, attempts: &[Attempt]) -> RunOutcome {
        let mut outcome = self.runner.outcome(attempts.iter().map(|attempt| attempt.outcome.clone()).collect());
        let mut planners: Vec<&str> = attempts.iter().map(|attempt| attempt.planner).collect();
        planners.sort_unstable();
        planners.dedup();
        outcome.planner = Some(planners.join(", "));
        outcome.model = self.usage();
        outcome.model.refused_tool_calls += attempts.iter().map(|attempt| attempt.refused_calls).sum::<u64>();
        outcome
    }

    pub(crate) fn usage(&self) -> ModelUsage {
        self.main.iter().chain(&self.fallback).map(|(_, model)| model.usage()).fold(
            ModelUsage::default(),
            |sum, one| ModelUsage {
                calls: sum.calls + one.calls,
                prompt_tokens: sum.prompt_tokens + one.prompt_tokens,
                completion_tokens: sum.completion_tokens + one.completion_tokens,
                cached_tokens: sum.cached_tokens + one.cached_tokens,
                planning_calls: sum.planning_calls + one.planning_calls,
                refused_tool_calls: sum.refused_tool_calls + one.refused_tool_calls,
            },
        )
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

    async fn recall_or_attempt(&self, reading: Reading, earlier: Earlier, position: Option<usize>) -> Attempt {
        // A plan that has never met the server is not one to run in place of planning.
        let memory = self.memory(&reading, &earlier, position.is_none());
        let draft = self.understand(reading, earlier);
        if let Some((case, disagreements)) = memory.as_ref().and_then(Memory::recall) {
            let mut outcome = CaseOutcome::default();
            if let Some(position) = position {
                State::Execute.enter(self.runner.journal(), "memory");
                outcome = self.runner.run(&case, position).await;
            }
            outcome.warnings.extend(disagreements.iter().cloned());
            let (refused_calls, asks, variables) = (0, false, Map::new());
            return Attempt { case, outcome, planner: "memory", refused_calls, asks, variables, disagreements };
        }
        let attempt = self.attempt(draft, position).await;
        let worked = position.is_none() || matches!(attempt.outcome.verdict, Verdict::Pass | Verdict::Fail);
        if let Some(memory) = memory.filter(|_| worked && attempt.case.uncovered.is_empty()) {
            let yaml = attempt.case.to_yaml();
            if self.runner.redactor().known(&yaml) == yaml {
                memory.keep(yaml, attempt.disagreements.clone());
            }
        }
        attempt
    }

    fn understand(&self, reading: Reading, earlier: Earlier) -> Draft {
        let clauses: Vec<&str> = reading.clauses.iter().map(|clause| clause.text.as_str()).collect();
        self.runner.journal().note("task", json!({ "task": reading.task, "clauses": clauses }));
        State::Understand.enter(self.runner.journal(), self.first_planner());
        Draft::new(self.runner.project().clone(), reading, earlier, self.options.strict)
    }

    fn first_planner(&self) -> &'static str {
        match (self.options.planner, &self.main) {
            (Planner::Offline, _) | (_, None) => "offline",
            (Planner::Guided, _) => "guided",
            _ => "tool-calling",
        }
    }

    fn memory(&self, reading: &Reading, earlier: &Earlier, is_dry: bool) -> Option<Memory> {
        let (config, _) = self.main.as_ref().filter(|_| !self.options.no_cache && earlier.turns.is_empty())?;
        let fallback = self.fallback.as_ref().map(|(config, _)| config.fingerprint()).unwrap_or_default();
        let how = format!("{:?} {} {:?} {is_dry}", self.options.planner, self.options.strict, self.runner.lang());
        Some(Memory::new(self.runner.project(), &[&reading.task, &config.fingerprint(), &fallback, &how]))
    }

    async fn attempt(&self, draft: Draft, position: Option<usize>) -> Attempt {
        let lang = self.runner.lang();
        let budget = Budget::new(&self.options, draft.reading().clauses.len());
        let execution = position.map(|position| self.runner.start(&draft.heading(), position).amendable());
        let mut session = Session::new(self.runner.clone(), draft, budget, execution);
        session.planner = self.first_planner();
        session.consent.clone_from(&self.consent);
        let mut ending = Ending::default();
        let stop = self.cover(&mut session, &mut ending.warnings).await.err();
        let stop = stop.filter(|_| !session.is_settled() || session.has_unsent_steps());

        State::Decide.enter(self.runner.journal(), session.planner);
        let (planner, refused_calls) = (session.planner, session.refused_calls);
        let (draft, execution) = session.close().await;
        let asks = matches!(stop, Some(Stop::Question(_)));
        let variables = execution.as_ref().map(Execution::variables).unwrap_or_default();
        match stop {
            Some(Stop::Model(error)) => {
                ending.error = Some(StepError { kind: ErrorKind::Model, retryable: false, message: error.to_string() });
            }
            stop => ending.stopped = stop.map(|stop| stop.describe(lang)),
        }
        ending.warnings.extend(self.model().and_then(Model::warning));
        ending.uncovered = draft.uncovered();
        let disagreements = draft.disagreements(lang);
        ending.warnings.extend(disagreements.iter().cloned());
        let outcome = match execution {
            Some(execution) => execution.finish(ending).await,
            None => {
                let Ending { uncovered, stopped, error, warnings } = ending;
                CaseOutcome { uncovered, stopped, error, warnings, ..CaseOutcome::default() }
            }
        };
        Attempt { case: draft.case(), outcome, planner, refused_calls, asks, variables, disagreements }
    }

    /// The first planner, then whichever may do better. Each carries on from the last, so no step is sent twice.
    async fn cover(&self, session: &mut Session, notes: &mut Vec<String>) -> Result<(), Stop> {
        if let Some(parameter) = only_missing(session.draft.reading()) {
            return Err(Stop::Missing(parameter));
        }
        let Some((config, model)) = &self.main else { return offline::plan(session).await };
        let lang = self.runner.lang();
        self.runner.monitor().progress(&SAY.say(lang, "planning", &[("model", &config.name())]));
        let mut result = self.plan_with(model, session, notes).await;
        if let (Err(stop), Some((config, larger))) = (&result, &self.fallback)
            && stop.faults_the_model()
        {
            notes.push(SAY.say(
                lang,
                "moved_to_fallback",
                &[("model", &config.name()), ("detail", &stop.describe(lang))],
            ));
            session.planner = "tool-calling";
            session.budget.renew_rounds();
            session.draft.forget_exams();
            result = self.plan_with(larger, session, notes).await;
        }
        result
    }

    async fn plan_with(&self, model: &Model, session: &mut Session, notes: &mut Vec<String>) -> Result<(), Stop> {
        session.examiner = Some(model.clone());
        if session.planner == "tool-calling" {
            session.examination = Examination::Sheet;
            match tool_calling::plan(session, model).await {
                Err(stop) if stop.faults_tool_calling() && self.options.planner != Planner::ToolCalling => {
                    let lang = self.runner.lang();
                    notes.push(SAY.say(lang, "moved_to_guided", &[("detail", &stop.describe(lang))]));
                    session.planner = "guided";
                    session.budget.renew_rounds();
                }
                result => return result,
            }
        }
        guided::plan(session, model).await
    }

    async fn diagnose(&self, attempt: &mut Attempt) {
        State::Diagnose.enter(self.runner.journal(), attempt.planner);
        let outcome = &mut attempt.outcome;
        let has_something_to_explain = outcome.error.is_none() && !outcome.steps.is_empty();
        // A remembered plan promises a run with no model call.
        let may_ask =
            !self.options.no_explain && attempt.planner != "memory" && !self.runner.monitor().interrupt.is_triggered();
        let model = self.model().filter(|_| may_ask && has_something_to_explain);
        diagnosis::diagnose(&self.runner, model, std::slice::from_mut(outcome)).await;
        if let Some(model) = model.filter(|_| !outcome.diagnosis.as_ref().is_some_and(|diagnosis| diagnosis.by_model)) {
            diagnosis::explain(&self.runner, model, outcome).await;
        }
    }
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
