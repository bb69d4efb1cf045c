//! Cases of several calls, each only where the spec makes the promise that it tests.

use serde_json::Value;

use super::cases::Designer;
use super::checks;
use super::creators::IdSource;
use super::fresh::{UNIQUE, is_fresh};
use super::lexicon::WORDS;
use super::lifecycle::Lifecycle;
use super::names::is_key;
use super::roles::Role;
use super::stage::{Prospect, Stage};
use crate::check::Check;
use crate::project::Place;

impl Designer<'_> {
    /// The same creation twice, where a 409 is described as being for a thing that exists already.
    pub(super) fn duplicate(&mut self) {
        let conflict = self.operation().responses.iter().find(|response| response.status == "409");
        let (noun, _) = self.context.naming(self.operation());
        let has_key = self.call.inputs.own_fields().any(|(name, value)| is_key(name, &noun) && is_fresh(value));
        if self.call.role == Role::Create
            && has_key
            && conflict.is_some_and(|own| WORDS.duplicate.is_in(&own.description))
        {
            let mut stage = self.ready.clone();
            let mut first = stage.step(&self.call, Prospect::Success);
            stage.rely_on(&mut first, self.operation());
            stage.push(first);
            let second = self.refused(&mut stage, &self.call, &[409], &self.say("rule_duplicate", &[]));
            stage.push(second);
            self.add(stage, "state", "duplicate", &[]);
        }
    }

    pub(super) fn wrong_states(&mut self) {
        let operation = self.operation();
        let Some(lifecycle) = Lifecycle::of(&self.fresh, &self.call) else { return };
        let Some(state) = lifecycle.needed(operation).filter(|_| !checks::documented(operation, &[409]).is_empty())
        else {
            return;
        };
        let too_early = lifecycle.before(operation).map(|action| (self.fresh.clone(), "too_early", action));
        let too_late = lifecycle.exits(state).into_iter().filter_map(|action| {
            let mut stage: Stage<'_> = self.ready.clone();
            stage.perform(action).ok().map(|()| (stage, "too_late", action))
        });
        for (mut stage, key, action) in too_early.into_iter().chain(too_late).collect::<Vec<_>>() {
            let step = self.refused(&mut stage, &self.call, &[409], &self.say("rule_state", &[("state", &state)]));
            stage.push(step);
            self.add(stage, "state", key, &[("name", &action.id)]);
        }
    }

    /// The same creation twice with one key makes one thing.
    pub(super) fn idempotency(&mut self) {
        let (operation, header) = (self.operation(), &self.context.project.target.idempotency_header);
        let Some(key) = operation.parameters_in(Place::Header).find(|p| p.name.eq_ignore_ascii_case(header)) else {
            return;
        };
        let Some(IdSource::Response(id)) = self.context.resources.product(operation).map(|creator| &creator.id) else {
            return;
        };
        if ["format", "pattern", "minLength"].iter().any(|rule| key.schema.get(rule).is_some()) {
            return;
        }
        let (mut stage, mut call) = (self.ready.clone(), self.call.clone());
        call.inputs.headers.insert(key.name.clone(), Value::from(UNIQUE));
        let first = self.accepted(&mut stage, &call);
        let same = first.captures.first().and_then(|first| Check::parse(&format!("{id} == ${{{}}}", first.name)).ok());
        // The same again, without the guards: this time it is meant to give a thing that was there before.
        let mut second = stage.bare_step(&call);
        checks::add(&mut second, same);
        stage.push(first);
        let mut again = stage.clone();
        let adopted = again.step(&call, Prospect::Success);
        (second.captures, second.cleanup) = (adopted.captures, adopted.cleanup);
        stage.push(second);
        self.add(stage, "state", "idempotent", &[("name", &key.name)]);
    }
}
