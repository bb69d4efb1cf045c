//! What a case knows as it runs: its variables and cookies.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::context::Context;
use super::identity::Session;
use super::journal::Drawn;
use crate::case::{As, Case, Repetition, Step};
use crate::project::Project;
use crate::secret::{Redactor, is_secret_name, is_secret_variable};
use crate::template::{self, TemplateError, Variables};

/// A shorter one, such as `1` in a row of bad passwords, would hide every value that happens to equal it.
const SHORTEST_SECRET_CELL: usize = 4;

/// `None` is a variable that a step should have captured and did not. It hides one of the same name in the project,
/// so that a clean-up cannot act on that by mistake.
pub(super) type Bindings = HashMap<String, Option<Value>>;

#[derive(Clone, Default)]
pub(super) struct CaseState {
    pub identity: Option<As>,
    pub bindings: Bindings,
    pub sessions: Vec<Session>,
    pub writes_permitted: bool,
    pub keep_going: bool,
    /// The case comes from a task, where a poll is the planner's idea and not the user's check.
    pub planned: bool,
    /// Of the calls so far, for a `logs` step.
    pub trace_ids: Vec<String>,
    /// The `vars` that came from the clock or from chance, as they were at the start.
    pub drawn: Drawn,
    /// The `vars` that a resumed case cannot have again, because they were drawn and are secret.
    pub lost: Vec<String>,
    /// Why one of the `vars` could not be computed.
    pub fault: Option<String>,
}

impl CaseState {
    /// `recalled` is what an interrupted execution drew, which this one goes on with.
    pub(super) fn new(case: &Case, unique: &str, context: &Context, given: &[String], recalled: &Drawn) -> Self {
        let (project, redactor) = (context.project(), context.redactor());
        let mut state = Self { identity: case.identity.clone(), planned: case.task.is_some(), ..Self::default() };
        state.keep_going = case.keep_going;
        state.bindings.insert("unique".to_owned(), Some(unique.into()));
        // Each may use those before it. They beat the project file's, and `--var` beats all but a row's.
        let own = case.vars.iter().filter(|(name, _)| !given.contains(name) || case.columns.contains(name));
        // `phone = "${random_phone()}"` in the project file is one number for the whole case.
        let is_shadowed = |name: &String| own.clone().any(|(own, _)| own == name);
        let shared = project.vars.iter().filter(|(name, value)| template::is_volatile(value) && !is_shadowed(name));
        for (name, written) in shared.chain(own.clone()) {
            let is_drawn = template::is_volatile(written);
            let value = match recalled.get(name).filter(|_| is_drawn) {
                Some(Value::Null) => Err(TemplateError::Undefined(name.clone())),
                Some(used) => Ok(used.clone()),
                None => template::fill_value(written, &state.lookup(project, redactor, &Map::new())),
            };
            match &value {
                Ok(cell @ (Value::String(_) | Value::Number(_)))
                    if case.columns.contains(name) && is_secret_name(name) =>
                {
                    let secret = template::as_text(cell.clone());
                    if secret.len() >= SHORTEST_SECRET_CELL {
                        redactor.learn(&secret);
                    }
                }
                Ok(Value::String(secret)) if is_secret_name(name) => redactor.learn_if_distinctive(secret),
                Err(TemplateError::Undefined(cause)) if cause == name && is_drawn || state.lost.contains(cause) => {
                    state.lost.push(name.clone());
                }
                Err(TemplateError::Invalid(why)) => {
                    state.fault = state.fault.take().or(Some(format!("`{name}`: {why}")))
                }
                _ => {}
            }
            if is_drawn {
                state.drawn.insert(name.clone(), value.clone().unwrap_or_default());
            }
            state.bindings.insert(name.clone(), value.ok());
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
        if is_secret_variable(name) {
            self.redactor.learn(value);
        }
        Some(value.as_str().into())
    }

    fn identity(&self, path: &str) -> Option<Value> {
        let (name, field) = path.rsplit_once('.')?;
        let identity = self.project.identities.get(name)?;
        let written = match field {
            "user" => identity.user.as_deref()?,
            "password" => identity.password.as_ref()?.expose(),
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

    fn time_zone(&self) -> jiff::tz::TimeZone {
        self.project.target.time_zone()
    }

    fn redactor(&self) -> Option<&Redactor> {
        Some(self.redactor)
    }
}

/// What the project file's own strings may use: its variables, and the environment.
struct Configured<'a>(Lookup<'a>);

impl Variables for Configured<'_> {
    fn get(&self, name: &str) -> Option<Value> {
        let environment = Environment(self.0);
        environment.get(name).or_else(|| template::fill_value(self.0.project.vars.get(name)?, &environment).ok())
    }

    fn time_zone(&self) -> jiff::tz::TimeZone {
        self.0.time_zone()
    }

    fn redactor(&self) -> Option<&Redactor> {
        self.0.redactor()
    }
}

struct Environment<'a>(Lookup<'a>);

impl Variables for Environment<'_> {
    fn get(&self, name: &str) -> Option<Value> {
        self.0.environment(name.strip_prefix("env.")?)
    }

    fn time_zone(&self) -> jiff::tz::TimeZone {
        self.0.time_zone()
    }

    fn redactor(&self) -> Option<&Redactor> {
        self.0.redactor()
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
