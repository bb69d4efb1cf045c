//! The state that an operation needs its thing to be in, and how a case gets it there.
//!
//! States are the values of the thing's `status` or `state` field. An operation needs one when its description quotes
//! it first ("Refunds a `paid` order"); an action leads to one when its name is the root of it (`cancel`, `cancelled`).

use std::time::Duration;

use super::lexicon::WORDS;
use super::names::is_state;
use super::obstacle::Obstacle;
use super::roles::{Role, last_words};
use super::stage::{Call, Stage};
use super::{SAY, checks};
use crate::case::{Method, Poll, Repetition, Step, Weight};
use crate::check::Check;
use crate::project::{Field, Operation, route, stem};

const POLL_EVERY: Duration = Duration::from_millis(200);
const POLL_FOR: Duration = Duration::from_secs(15);
/// As in pay, ship, deliver.
const LONGEST_HISTORY: usize = 3;

/// It only starts the change.
pub(super) fn is_deferred(operation: &Operation) -> bool {
    checks::successes(operation).contains(&202)
        || WORDS.later.is_in(&format!("{} {}", operation.summary, operation.description))
}

/// `cancel` for `/orders/{id}/cancel`, `/order/cancel/{id}` and `/cancelOrder`; `checkin` for `check-in`.
fn action_name(operation: &Operation) -> String {
    let words = last_words(&operation.path);
    words.iter().find(|word| WORDS.act.has(word)).cloned().unwrap_or_else(|| words.concat())
}

/// The states of the thing that a call acts on.
pub(super) struct Lifecycle<'a> {
    reader: &'a Operation,
    field: Field,
    creator: &'a Operation,
    /// The writes that do something to the thing other than edit or delete it.
    actions: Vec<&'a Operation>,
}

impl<'a> Lifecycle<'a> {
    pub(super) fn of(stage: &Stage<'a>, call: &Call<'a>) -> Option<Self> {
        let (context, creator) = (stage.context, stage.creator_of(call.subject.as_deref()?)?);
        let reader = stage.reading(creator)?.operation;
        let fields = context.resources.own_fields(reader, &creator.noun);
        let field = fields.into_iter().find(|field| is_state(&field.name))?;
        Some(Self { reader, field, creator: creator.operation, actions: stage.actions(call) })
    }

    /// The state that a plain action must leave the thing in: `cancelled` after `cancel`.
    pub(super) fn result_of(&self, action: &Operation) -> Option<Check> {
        let states = self.field.values.iter().filter_map(|value| value.as_str());
        let reached: Vec<&str> = states.filter(|state| Self::leads_to(action, state)).collect();
        // With an amount, a refund may be partial.
        let is_plain = action.body.is_none() && self.actions.iter().any(|own| own.id == action.id);
        let [state] = reached.as_slice() else { return None };
        checks::equals(&self.field.path, &super::sample::escaped(&(*state).into()))
            .filter(|_| is_plain && state.to_lowercase().ends_with("ed"))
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
        state.to_lowercase().starts_with(&stem(&action_name(action)))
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

    /// Performs `action`. If that only starts the change, waits for `state`, or else for any other than before.
    fn perform(&self, stage: &mut Stage<'a>, action: &'a Operation, state: Option<&str>) -> Result<(), Obstacle> {
        if !is_deferred(action) {
            return stage.perform(action);
        }
        let path = &self.field.path;
        let until = match state {
            Some(state) => checks::equals(path, &super::sample::escaped(&state.into())),
            None => {
                let name = stage.free_name("earlier_state");
                stage.perform(self.reader)?;
                stage
                    .steps
                    .last_mut()
                    .into_iter()
                    .for_each(|step| step.captures.extend(checks::capture(&name, path, false)));
                Check::parse(&format!("{path} != ${{{name}}}")).ok()
            }
        };
        stage.perform(action)?;
        stage.perform(self.reader)?;
        if let Some((step, until)) = stage.steps.last_mut().zip(until) {
            let poll = Poll { until, fail_if: None, every: POLL_EVERY, timeout: POLL_FOR };
            step.repetition = Some(Repetition::Poll(Box::new(poll)));
        }
        Ok(())
    }
}

impl<'a> Stage<'a> {
    fn actions(&self, call: &Call<'a>) -> Vec<&'a Operation> {
        let Some(creator) = call.subject.as_deref().and_then(|item| self.creator_of(item)) else { return Vec::new() };
        let resources = &self.context.resources;
        let mut actions = resources.with_role(creator, Role::Action);
        actions.retain(|action| {
            let own = route(&action.path);
            let below = resources.subject(action).and_then(|(address, _)| own.strip_prefix(&address.item));
            let is_direct = below.is_none_or(|rest| rest.matches('/').count() <= 1);
            is_direct
                && action.method != Method::DELETE
                && !self.context.is_harmless(action)
                && !resources.creates(action)
        });
        actions
    }

    /// An action that lists a 409, and does not say which state it needs, may rightly refuse the thing that the case made.
    pub(super) fn allow_for_state(&self, step: &mut Step, call: &Call<'a>) {
        let is_known = || Lifecycle::of(self, call).is_some_and(|own| own.needed(call.operation).is_some());
        if !checks::documented(call.operation, &[409]).is_empty() && !is_known() {
            let clause = SAY.say(self.context.lang, "right_state", &[]);
            checks::weigh(step, Check::parse("http_status != 409").ok(), Weight::Premise, &clause);
        }
    }

    /// Adds what has to happen to a new thing before the call can succeed.
    pub(super) fn make_ready(&mut self, call: &Call<'a>) -> Result<(), Obstacle> {
        let (lifecycle, actions) = (Lifecycle::of(self, call), self.actions(call));
        let before = |operation: &Operation| {
            let by_name = || {
                let earlier = WORDS.after.get(&action_name(operation)).filter(|_| call.role == Role::Action)?;
                earlier.iter().find_map(|name| actions.iter().copied().find(|action| action_name(action) == name))
            };
            match &lifecycle {
                Some(lifecycle) if lifecycle.needed(operation).is_some() => lifecycle.before(operation),
                other => other.as_ref().and_then(|lifecycle| lifecycle.before(operation)).or_else(by_name),
            }
        };
        let mut history = vec![call.operation];
        while let Some(action) =
            history.last().and_then(|last| before(last)).filter(|_| history.len() <= LONGEST_HISTORY)
        {
            if history.iter().any(|known| known.id == action.id) {
                break;
            }
            history.push(action);
        }
        if history.len() == 1 {
            return self.undone_by(call).map_or(Ok(()), |action| self.perform(action));
        }
        for (next, action) in history.iter().zip(history.iter().skip(1)).rev() {
            match &lifecycle {
                Some(lifecycle) => lifecycle.perform(self, action, lifecycle.needed(next))?,
                None => self.perform(action)?,
            }
        }
        Ok(())
    }

    /// The operation that the call takes back: `PUT …/lock` for `DELETE …/lock`, `lock` for `unlock`.
    fn undone_by(&self, call: &Call<'a>) -> Option<&'a Operation> {
        let own = route(&call.operation.path);
        let is_membership =
            self.context.resources.subject(call.operation).is_some_and(|(own, _)| self.is_membership(own));
        if is_membership && call.operation.method != Method::PUT {
            return self.context.resources.at(Method::PUT, call.subject.as_deref()?);
        }
        let (parent, name) = own.rsplit_once('/')?;
        if call.subject.is_none() || name.contains('{') || self.context.is_harmless(call.operation) {
            return None;
        }
        let opposite = WORDS.after.get(name).into_iter().flat_map(|earlier| earlier.iter());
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
