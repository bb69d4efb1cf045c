//! What a case knows as it runs: its variables and cookies.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::Runner;
use super::identity::Session;
use crate::case::{As, Case, Repetition, Step};
use crate::project::Project;
use crate::secret::{Redactor, is_secret_name};
use crate::template::{self, Variables};

/// `None` is a variable that a step should have captured and did not. It hides one of the same name in the project,
/// so that a clean-up cannot act on that by mistake.
pub(super) type Bindings = HashMap<String, Option<Value>>;

#[derive(Clone, Default)]
pub(super) struct CaseState {
    pub identity: Option<As>,
    pub bindings: Bindings,
    pub sessions: Vec<Session>,
    pub writes_permitted: bool,
    /// The case comes from a task, where a poll is the planner's idea and not the user's check.
    pub planned: bool,
    /// Of the calls so far, for a `logs` step.
    pub trace_ids: Vec<String>,
}

impl CaseState {
    pub(super) fn new(case: &Case, unique: &str, runner: &Runner) -> Self {
        let (project, redactor) = (runner.project(), runner.redactor());
        let mut state = Self { identity: case.identity.clone(), planned: case.task.is_some(), ..Self::default() };
        state.bindings.insert("unique".to_owned(), Some(unique.into()));
        // Each may use those before it. They beat the project file's, and `--var` beats them.
        for (name, value) in case.vars.iter().filter(|(name, _)| !runner.is_given(name)) {
            let value = template::fill_value(value, &state.lookup(project, redactor, &Map::new())).ok();
            if let Some(secret) = value.as_ref().and_then(Value::as_str).filter(|_| is_secret_name(name)) {
                redactor.learn_if_distinctive(secret);
            }
            state.bindings.insert(name.clone(), value);
        }
        state
    }

    pub(super) fn lookup<'a>(
        &'a self,
        project: &'a Project,
        redactor: &'a Redactor,
        locals: &'a Map<String, Value>,
    ) -> Lookup<'a> {
        Lookup { project, redactor, bindings: Some(&self.bindings), locals: Some(locals) }
    }
}

/// Variables, from the nearest: a loop's or an operation's, the case's, the project's, the environment's.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    pub project: &'a Project,
    pub redactor: &'a Redactor,
    pub bindings: Option<&'a Bindings>,
    pub locals: Option<&'a Map<String, Value>>,
}

impl<'a> Lookup<'a> {
    pub(super) fn of_project(project: &'a Project, redactor: &'a Redactor) -> Self {
        Self { project, redactor, bindings: None, locals: None }
    }

    fn environment(&self, name: &str) -> Option<Value> {
        let value = self.project.environment.get(name)?;
        if super::secrets::is_secret_variable(name) {
            self.redactor.learn(value);
        }
        Some(value.as_str().into())
    }

    fn identity(&self, path: &str) -> Option<Value> {
        let (name, field) = path.rsplit_once('.')?;
        let identity = self.project.identities.get(name)?;
        let written = match field {
            "user" => identity.user.as_ref()?,
            "password" => identity.password.as_ref()?,
            _ => return None,
        };
        template::fill_text(written, &Configured(*self)).ok().map(Value::from)
    }
}

impl Variables for Lookup<'_> {
    fn get(&self, name: &str) -> Option<Value> {
        if let Some(value) = self.locals.and_then(|locals| locals.get(name)) {
            return Some(value.clone());
        }
        if let Some(value) = self.bindings.and_then(|bindings| bindings.get(name)) {
            return value.clone();
        }
        match name.strip_prefix("identity.") {
            Some(path) => self.identity(path),
            None => Configured(*self).get(name),
        }
    }
}

/// What the project file's own strings may use: its variables, and the environment.
struct Configured<'a>(Lookup<'a>);

impl Variables for Configured<'_> {
    fn get(&self, name: &str) -> Option<Value> {
        let environment = Environment(self.0);
        environment.get(name).or_else(|| template::fill_value(self.0.project.vars.get(name)?, &environment).ok())
    }
}

struct Environment<'a>(Lookup<'a>);

impl Variables for Environment<'_> {
    fn get(&self, name: &str) -> Option<Value> {
        self.0.environment(name.strip_prefix("env.")?)
    }
}

pub(super) fn round_count(step: &Step) -> usize {
    match &step.repetition {
        Some(Repetition::Repeat(count)) => *count,
        Some(Repetition::Each(lists)) => lists.first().map_or(0, |(_, values)| values.len()),
        _ => 1,
    }
}

/// The variables of a loop's round, which counts from 0.
pub(super) fn round_variables(step: &Step, round: usize, outer: &dyn Variables) -> Map<String, Value> {
    let mut locals = Map::new();
    if let Some(Repetition::Repeat(_) | Repetition::Each(_)) = &step.repetition {
        locals.insert("index".to_owned(), (round + 1).into());
    }
    if let Some(Repetition::Each(lists)) = &step.repetition {
        for (name, values) in lists {
            // One that cannot be filled stays undefined, and the request that uses it says so.
            let filled = values.get(round).and_then(|value| template::fill_value(value, outer).ok());
            locals.extend(filled.map(|value| (name.clone(), value)));
        }
    }
    locals
}

/// Twelve letters and digits, beginning with a letter: a valid name almost anywhere. Generated cases rely on the length.
pub(super) fn new_unique() -> String {
    let alphanumeric = || fastrand::digit(36);
    std::iter::once(fastrand::lowercase()).chain(std::iter::repeat_with(alphanumeric).take(11)).collect()
}
