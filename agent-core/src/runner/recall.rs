//! A case's rounds into the journal, and out of it again when the run is resumed.

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::call::Purpose;
use super::execution::{Execution, variables_of};
use super::journal::{Place, Recollection, Saved, Spot};
use super::round::Round;
use crate::case::{Repetition, Step};
use crate::outcome::ErrorKind;
use crate::secret::is_secret_name;
use crate::template::is_volatile;

impl Execution {
    pub(super) fn spot(&self, place: Place, step: &Step, locals: &Map<String, Value>) -> Spot {
        let redactor = self.runner.redactor();
        let kept = |name: &String, value: Option<&Value>| {
            let is_plain = |value: &&Value| !is_secret_name(name) && redactor.value(value) == **value;
            (name.clone(), value.filter(is_plain).cloned().unwrap_or_default())
        };
        let lists = if let Some(Repetition::Each(lists)) = &step.repetition { lists.as_slice() } else { &[] };
        let drawn = lists
            .iter()
            .filter(|(_, values)| values.get(place.cleanup.unwrap_or(place.round)).is_some_and(is_volatile));
        Spot {
            position: self.outcome.position,
            unique: self.unique.clone(),
            place,
            key: self.key(step),
            vars: self.state.drawn.iter().map(|(name, value)| kept(name, Some(value))).collect(),
            locals: drawn.map(|(name, _)| kept(name, locals.get(name))).collect(),
        }
    }

    pub(super) fn save(&self, place: Place, step: &Step, round: &Round, amended: bool) {
        let (runner, outcome) = (&self.runner, &round.outcome);
        let is_result = !outcome.has_error(ErrorKind::Interrupted) && !outcome.has_error(ErrorKind::Journal);
        if self.recording && is_result && runner.journal().is_kept() {
            let saved = round.saved(runner.is_detailed() || self.amendable, runner.redactor());
            runner.journal().round(self.spot(place, step, &round.locals), runner.redactor().redact(saved), amended);
        }
    }

    /// The round as it went before the interruption. `None` when it has yet to be sent, or the case must halt.
    pub(super) fn recall(&mut self, place: Place, step: &Step, purpose: Purpose) -> Option<Round> {
        if self.trail.is_empty() || (self.halted.is_some() && purpose == Purpose::Test) {
            return None;
        }
        let key = self.key(step);
        match self.trail.recall(place, &key) {
            Recollection::Nothing => None,
            Recollection::Round(saved) => Some(self.restore(*saved)),
            Recollection::InFlight(request) => {
                let round = self.unsent(step, purpose, self.runner.context().in_flight(&request));
                Some(Round { effect: true, wrote: true, ..round })
            }
            Recollection::Different => {
                let name = Round::of(step, purpose, Default::default()).outcome.name;
                self.halted = Some(self.runner.context().say("changed", &[("name", &name)]));
                None
            }
        }
    }

    pub(super) fn recall_amendment(&mut self, place: Place, step: &Step) -> Option<Round> {
        let key = self.key(step);
        let saved = self.trail.amendment(place, &key)?;
        Some(self.restore(saved))
    }

    fn restore(&mut self, mut saved: Saved) -> Round {
        self.lost.extend(std::mem::take(&mut saved.lost));
        self.lost_session |= saved.opened_session;
        Round::recalled(saved)
    }

    /// Why a resumed case cannot send this step as it would have.
    pub(super) fn obstacle(&self, step: &Step) -> Option<String> {
        if self.trail.is_unreliable() {
            return Some(self.runner.context().say("unrecorded", &[]));
        }
        if self.lost.is_empty() && !self.lost_session {
            return None;
        }
        let mut names: Vec<_> = variables_of(step).into_iter().filter(|name| self.lost.contains(name)).collect();
        let who = step.identity.as_ref().or(self.state.identity.as_ref());
        let project = self.runner.project();
        let has_own = super::identity::name_of(who, project).is_none_or(|name| project.identities.contains_key(name));
        if self.lost_session && step.uses_identity() && !has_own {
            names.push("Cookie".to_owned());
        }
        names.dedup();
        (!names.is_empty()).then(|| self.runner.context().say("lost_secret", &[("names", &names.join(", "))]))
    }

    /// Tells whether a resumed run has come to the same step. It is too short to help guess a password in the step.
    fn key(&self, step: &Step) -> String {
        let digest = Sha256::digest(step.to_value().to_string() + &self.frame.written);
        digest.iter().take(3).map(|byte| format!("{byte:02x}")).collect()
    }
}
