//! A conversation: each turn is a task that may lean on the turns before it.

use serde_json::{Map, Value, json};

use super::machine::{Agent, Attempt};
use super::models::Models;
use super::progress::Consent;
use super::saving::{self, CaseFile, Saving};
use super::workspace::Workspace;
use super::{library, tool_log};
use crate::case::Case;
use crate::error::Error;
use crate::guard;
use crate::monitor::{Interrupt, Monitor};
use crate::options::TaskOptions;
use crate::outcome::{CaseOutcome, RunOutcome};
use crate::plan::Earlier;
use crate::project::{Project, typed_variables};
use crate::report::terminal::{self, Look};
use crate::runner::Runner;
use crate::secret::Redacted;
use crate::task::{Meaning, Reading};
use crate::text;

/// Only so much of the past is put to the model, so that a long conversation never outgrows its context.
const TURNS_REMEMBERED: usize = 8;
const LONGEST_TURN: usize = 400;
/// A longer reply to a question is a turn of its own.
const LONGEST_ANSWER: usize = 48;
const VARIABLES_REMEMBERED: usize = 40;

pub(crate) struct Chat {
    workspace: Workspace,
    options: TaskOptions,
    models: Models,
    runner: Runner,
    pub consent: Option<Consent>,
    /// The latest turn that had a subject, or asked for one.
    previous: Option<Reading>,
    /// The task that waits for the answer to the model's question.
    waiting: Option<String>,
    earlier: Earlier,
    cases: Vec<Case>,
    /// The turns that ran a suite.
    suites: Vec<String>,
    outcomes: Vec<CaseOutcome>,
    /// What the turns that ran a suite left untested.
    incomplete: Vec<String>,
}

pub(crate) struct Turn {
    /// What the user is shown.
    pub response: String,
    /// The operations that were sent and the rules that were checked.
    pub tool_calls: Vec<(String, Value)>,
    pub outcome: Redacted<RunOutcome>,
}

impl Chat {
    /// A conversation that leaves no journal of its own: the subject of a scenario.
    pub(crate) fn new(workspace: &Workspace) -> Result<Self, Error> {
        let lang = workspace.lang.unwrap_or_default();
        let runner =
            Runner::unrecorded(workspace.project.clone(), lang, workspace.monitor.clone()).map_err(Error::usage)?;
        Self::on(runner, workspace, TaskOptions::default())
    }

    pub(crate) fn on(runner: Runner, workspace: &Workspace, options: TaskOptions) -> Result<Self, Error> {
        Ok(Self {
            models: Models::configured(&workspace.project, options.planner)?,
            workspace: workspace.clone(),
            options,
            runner,
            consent: None,
            previous: None,
            waiting: None,
            earlier: Earlier { is_conversation: true, ..Earlier::default() },
            cases: Vec::new(),
            suites: Vec::new(),
            outcomes: Vec::new(),
            incomplete: Vec::new(),
        })
    }

    /// `interrupt` ends this turn alone.
    pub(crate) async fn turn(&mut self, input: &str, interrupt: Interrupt) -> Result<Turn, Error> {
        let input = &Project::take_secrets(&mut self.workspace.project, input).map_err(Error::usage)?;
        self.runner = self.runner.with_project(self.workspace.project.clone());
        let monitor = Monitor { interrupt, ..self.workspace.monitor.clone() };
        let workspace = Workspace { monitor: monitor.clone(), ..self.workspace.clone() };
        // `save` names the file of the whole conversation.
        let options = TaskOptions { save: None, ..self.options.clone() };
        if let Some(selection) = library::select(&workspace, input, &self.models, &options).await? {
            let outcome = library::run(&workspace, selection, &self.models, &options).await?;
            self.remember_suite(input, &outcome);
            return Ok(self.answer(input, outcome, vec![("run_saved_cases".to_owned(), json!({}))]));
        }
        let reading = self.read(input);
        let lang = self.workspace.lang_of(&reading.task);
        let mut agent = Agent::new(self.runner.for_turn(monitor, lang), self.models.clone(), self.options.clone())?;
        agent.consent.clone_from(&self.consent);
        let attempt = agent.run(reading.clone(), self.earlier.clone(), self.outcomes.len()).await;
        let mut outcome = agent.outcome(std::slice::from_ref(&attempt));
        let unset = typed_variables(input).iter().map(|variable| variable.to_uppercase()).collect();
        outcome.warnings.extend(saving::advice(lang, unset));
        let tool_calls = tool_log::of(&self.workspace.project, &attempt);
        self.remember(input, reading, attempt);
        Ok(self.answer(input, self.runner.redactor().redact(outcome), tool_calls))
    }

    /// The turns that made calls, as one case; `None` while none has.
    pub(crate) fn case(&self) -> Option<Redacted<CaseFile>> {
        let mut whole = Case { name: self.cases.first()?.name.clone(), ..Case::default() };
        whole.task = Some(self.cases.iter().filter_map(|case| case.task.as_deref()).collect::<Vec<_>>().join("\n"));
        whole.uncovered.clone_from(&self.suites);
        for (turn, case) in self.cases.iter().enumerate() {
            whole.uncovered.extend(case.uncovered.iter().cloned());
            whole.background.extend(case.background.iter().cloned());
            whole.steps.extend(case.steps.iter().cloned().map(|mut step| {
                step.name = step.name.map(|name| format!("turn{}-{name}", turn + 1));
                step
            }));
        }
        Some(Saving::new(&self.runner, whole.task.as_deref().unwrap_or_default()).file([&whole]))
    }

    /// Closes the journal, and gives the outcome of all the turns.
    pub(crate) fn end(self) -> Redacted<RunOutcome> {
        let mut outcome = self.runner.outcome(self.outcomes);
        outcome.incomplete.extend(self.incomplete);
        self.runner.end(outcome)
    }

    fn read(&mut self, input: &str) -> Reading {
        let project = &self.workspace.project;
        let read = |task: &str| match &self.previous {
            Some(previous) => Reading::after(task, project, previous),
            None => Reading::new(task, project),
        };
        let reading = read(input);
        let expects = reading.clauses.iter().any(|clause| matches!(clause.meaning, Some(Meaning::Expectation(_))));
        let is_answer = !expects && input.len() <= LONGEST_ANSWER;
        match self.waiting.take().filter(|_| is_answer) {
            Some(task) => {
                let again = Reading::after(&task, project, &reading);
                self.earlier.turns.push(input.to_owned());
                again
            }
            None => reading,
        }
    }

    /// A saved conversation cannot hold the suite's cases, so it names the turn as untested.
    fn remember_suite(&mut self, input: &str, outcome: &RunOutcome) {
        for case in outcome.each_case() {
            self.outcomes.push(CaseOutcome { position: self.outcomes.len(), ..case.into_owned() });
        }
        self.incomplete.extend(outcome.incomplete.iter().cloned());
        self.suites.push(input.to_owned());
    }

    fn remember(&mut self, input: &str, reading: Reading, attempt: Attempt) {
        let turns = &mut self.earlier.turns;
        if turns.last().is_none_or(|last| last != input) {
            turns.push(text::shorten(input, LONGEST_TURN).into_owned());
        }
        turns.drain(..turns.len().saturating_sub(TURNS_REMEMBERED));
        // A step that failed or never ran leaves its variable as it was, perhaps naming somebody else's record.
        let Earlier { created, variables, .. } = &self.earlier;
        let is_new =
            |name: &String| attempt.variables.get(name).is_some_and(|value| variables.get(name) != Some(value));
        let planned = guard::created(&self.workspace.project, created, &attempt.case.steps);
        self.earlier.created = planned.into_iter().filter(|name| created.contains(name) || is_new(name)).collect();
        let all =
            std::mem::take(&mut self.earlier.variables).into_iter().chain(attempt.variables).collect::<Map<_, _>>();
        let excess = all.len().saturating_sub(VARIABLES_REMEMBERED);
        self.earlier.variables = all.into_iter().skip(excess).collect();

        self.waiting = attempt.asks.then(|| reading.task.clone());
        let lacks_subject =
            reading.clauses.iter().any(|clause| matches!(clause.meaning, Some(Meaning::Missing { .. })));
        if lacks_subject {
            (self.waiting, self.previous) = (None, Some(reading));
        } else if !attempt.is_read {
            // The words that the reader missed may have named another subject, which "it" would then mean.
            self.previous = None;
        } else if !reading.calls.is_empty() {
            self.previous = Some(reading);
        }
        if !tool_log::sent(&attempt.outcome).is_empty() {
            self.cases.push(attempt.case);
        }
        self.outcomes.push(attempt.outcome);
    }

    fn answer(&self, input: &str, outcome: Redacted<RunOutcome>, tool_calls: Vec<(String, Value)>) -> Turn {
        let response = terminal::render(&outcome, Look::default());
        let calls: Vec<Value> =
            tool_calls.iter().map(|(name, arguments)| json!({ "name": name, "arguments": arguments })).collect();
        self.runner.journal().note("turn", json!({ "input": input, "response": response, "tool_calls": calls }));
        Turn { response, tool_calls, outcome }
    }
}
