//! The state that an operation needs its thing to be in, and how a case gets it there.
//!
//! States are the values of the thing's `status` or `state` field. An operation needs one when its description quotes
//! it first ("Refunds a `paid` order"); an action leads to one when its name is the root of it (`cancel`, `cancelled`).

use std::time::Duration;

use super::checks;
use super::names::{is_state, last_fixed};
use super::obstacle::Obstacle;
use super::resources::own_fields;
use super::stage::{Call, Stage};
use crate::case::Method;
use crate::case::{Poll, Repetition};
use crate::project::{Field, Operation, route, stem};

const POLL_EVERY: Duration = Duration::from_millis(200);
const POLL_FOR: Duration = Duration::from_secs(15);
/// An action, and the one that has to come before it.
const UNDOING: [(&str, &str); 6] = [
    ("stop", "start"),
    ("delete", "start"),
    ("resume", "pause"),
    ("enable", "disable"),
    ("restore", "archive"),
    ("reopen", "close"),
];

/// The states of the thing that a call acts on.
pub(super) struct Lifecycle<'a> {
    reader: &'a Operation,
    field: Field,
    creator: &'a Operation,
    /// The POSTs directly below the thing's path.
    actions: Vec<&'a Operation>,
}

impl<'a> Lifecycle<'a> {
    pub(super) fn of(stage: &Stage<'a>, call: &Call<'a>) -> Option<Self> {
        let (context, item) = (stage.context, call.subject.as_deref()?);
        let reader = context.resources.at(Method::GET, item)?;
        let fields = own_fields(&context.project.catalogue, reader, last_fixed(item));
        let field = fields.into_iter().find(|field| is_state(&field.name) && !field.values.is_empty())?;
        let is_action = |other: &&Operation| {
            other.method == Method::POST && route(&other.path) == format!("{item}/{}", last_fixed(&other.path))
        };
        let actions = context.project.catalogue.operations.iter().filter(is_action).collect();
        Some(Self { reader, field, creator: stage.bindings.get(item)?.creator?.operation, actions })
    }

    /// The states that its description quotes, in order.
    fn quoted(&self, operation: &Operation) -> Vec<&str> {
        let text = format!("{} {}", operation.description, operation.summary);
        let states = self.field.values.iter().filter_map(|value| value.as_str());
        let place = |state: &str| ['`', '"', '\''].iter().filter_map(|q| text.find(&format!("{q}{state}{q}"))).min();
        let mut found: Vec<(usize, &str)> = states.filter_map(|state| Some((place(state)?, state))).collect();
        found.sort_unstable();
        found.into_iter().map(|(_, state)| state).collect()
    }

    fn leads_to(action: &Operation, state: &str) -> bool {
        state.to_lowercase().starts_with(&stem(&last_fixed(&action.path).to_lowercase()))
    }

    /// The state that it needs, when its description names exactly one besides those that it leads to.
    pub(super) fn needed(&self, operation: &Operation) -> Option<&str> {
        let first = *self.quoted(operation).first()?;
        let sentence = operation.description.split_terminator(['.', '。']).next().unwrap_or_default();
        let in_sentence = self.quoted(operation).into_iter().filter(|state| sentence.contains(state)).count();
        let is_action = self.actions.iter().any(|action| action.id == operation.id);
        let is_outcome = (is_action && Self::leads_to(operation, first))
            || ["as", "to", "becomes"]
                .iter()
                .any(|word| sentence.replace(['`', '"', '\''], "").contains(&format!(" {word} {first}")));
        (operation.method != Method::GET && in_sentence == 1 && !is_outcome).then_some(first)
    }

    fn is_initial(&self, state: &str) -> bool {
        self.quoted(self.creator).first().copied().or(self.field.values.first().and_then(|first| first.as_str()))
            == Some(state)
    }

    /// The action that has to come first: the one that leads to the needed state, or that links to the operation.
    pub(super) fn before(&self, operation: &Operation) -> Option<&'a Operation> {
        let links = |from: &Operation| from.responses.iter().any(|response| response.links.contains(&operation.id));
        let needed = self.needed(operation);
        if needed.is_some_and(|state| self.is_initial(state)) || links(self.creator) {
            return None;
        }
        let brings = |action: &Operation| {
            needed.is_some_and(|state| {
                Self::leads_to(action, state) || self.quoted(action).iter().skip(1).any(|s| *s == state)
            })
        };
        let mut others = self.actions.iter().copied().filter(|action| action.id != operation.id);
        others.find(|action| brings(action) || (links(action) && operation.method != Method::GET))
    }

    /// The actions that take a thing out of `state` for good.
    pub(super) fn exits(&self, state: &str) -> Vec<&'a Operation> {
        let moves = |action: &Operation| {
            self.field.values.iter().filter_map(|v| v.as_str()).any(|to| to != state && Self::leads_to(action, to))
        };
        self.actions.iter().copied().filter(|action| self.needed(action) == Some(state) && moves(action)).collect()
    }

    /// Performs `action`, then waits for `state` if the action only starts the change.
    pub(super) fn perform(
        &self,
        stage: &mut Stage<'a>,
        action: &'a Operation,
        state: Option<&str>,
    ) -> Result<(), Obstacle> {
        stage.perform(action)?;
        let until = state.and_then(|state| checks::equals(&self.field.path, &super::sample::escaped(&state.into())));
        if let Some(until) = until.filter(|_| checks::successes(action).contains(&202)) {
            stage.perform(self.reader)?;
            let poll = Poll { until, fail_if: None, every: POLL_EVERY, timeout: POLL_FOR };
            stage
                .steps
                .last_mut()
                .into_iter()
                .for_each(|step| step.repetition = Some(Repetition::Poll(Box::new(poll.clone()))));
        }
        Ok(())
    }
}

impl<'a> Stage<'a> {
    pub(super) fn perform(&mut self, operation: &'a Operation) -> Result<(), Obstacle> {
        let call = self.prepare(operation)?;
        let step = self.step(&call, true, None);
        self.steps.push(step);
        Ok(())
    }

    /// Adds what has to happen to a new thing before the call can succeed.
    pub(super) fn make_ready(&mut self, call: &Call<'a>) -> Result<(), Obstacle> {
        let operation = call.operation;
        if let Some(lifecycle) = Lifecycle::of(self, call)
            && let Some(action) = lifecycle.before(operation)
        {
            return lifecycle.perform(self, action, lifecycle.needed(operation));
        }
        match self.undone_by(call) {
            Some(action) => self.perform(action),
            None => Ok(()),
        }
    }

    /// The operation that the call takes back: `PUT …/lock` for `DELETE …/lock`, `lock` for `unlock`.
    fn undone_by(&self, call: &Call<'a>) -> Option<&'a Operation> {
        let own = route(&call.operation.path);
        let (parent, name) = own.rsplit_once('/')?;
        if call.subject.is_none() || name.contains('{') || self.context.is_harmless(call.operation) {
            return None;
        }
        let opposite = UNDOING.iter().find(|(after, _)| *after == name).map(|(_, before)| *before);
        let names = (call.operation.method == Method::DELETE)
            .then_some(name)
            .into_iter()
            .chain(name.strip_prefix("un"))
            .chain(opposite);
        let at = |name| {
            [Method::POST, Method::PUT]
                .into_iter()
                .find_map(|method| self.context.resources.at(method, &format!("{parent}/{name}")))
        };
        names.filter_map(at).next()
    }
}
