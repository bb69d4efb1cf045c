//! What the journal holds of one case that a resumed run has yet to go through again.

use std::collections::{BTreeMap, VecDeque};

use super::entry::{Drawn, Place, Saved, Spot};
use crate::outcome::StepOutcome;

#[derive(Default)]
pub(crate) struct Trail {
    unique: Option<String>,
    vars: Drawn,
    locals: BTreeMap<Place, Drawn>,
    /// Each round with its amendments, and the key of the step as it was at each.
    rounds: BTreeMap<Place, VecDeque<(String, Saved)>>,
    /// Writes that left and have no result: the step's key, and the request.
    in_flight: BTreeMap<Place, (String, String)>,
    wrote: bool,
    closing: bool,
    restart: bool,
    unreliable: bool,
}

pub(crate) enum Recollection {
    Nothing,
    Round(Box<Saved>),
    InFlight(String),
    /// Another step stood at that place, and the case has written something.
    Different,
}

impl Trail {
    pub(super) fn restart() -> Self {
        Self { restart: true, ..Self::default() }
    }

    pub(super) fn add_sending(&mut self, spot: Spot, request: String) {
        self.enter(&spot);
        self.wrote = true;
        self.in_flight.insert(spot.place, (spot.key, request));
    }

    pub(super) fn add_round(&mut self, spot: Spot, saved: Saved, amended: bool) {
        self.enter(&spot);
        self.wrote |= saved.cleanup.is_some();
        self.in_flight.remove(&spot.place);
        // A resumed run took another course from here.
        if !amended && self.rounds.contains_key(&spot.place) {
            self.rounds.split_off(&spot.place);
        }
        self.rounds.entry(spot.place).or_default().push_back((spot.key, saved));
    }

    /// Another `${unique}` means another execution of the case, which takes the place of the old one.
    fn enter(&mut self, spot: &Spot) {
        if self.unique.as_ref() != Some(&spot.unique) {
            *self = Self { unique: Some(spot.unique.clone()), restart: self.restart, ..Self::default() };
        }
        self.vars.clone_from(&spot.vars);
        if !spot.locals.is_empty() {
            self.locals.insert(spot.place, spot.locals.clone());
        }
        self.closing |= spot.place.cleanup.is_some();
    }

    /// The journal could not be written at some point, so more may have happened than it says.
    pub(super) fn distrust(&mut self) {
        self.unreliable = self.wrote;
    }

    /// With nothing written, a case that would lack a secret is better run from its start.
    pub(super) fn usable(self) -> Self {
        let needs_secret = |(_, saved): &(String, Saved)| !saved.lost.is_empty() || saved.opened_session;
        let lacks_secret = self.vars.values().any(|value| value.is_null());
        if !self.wrote && (lacks_secret || self.rounds.values().flatten().any(needs_secret)) {
            Self::default()
        } else {
            self
        }
    }

    pub(super) fn has_written(&self) -> bool {
        self.wrote
    }

    pub(super) fn steps(&self) -> impl Iterator<Item = &StepOutcome> {
        self.rounds.values().filter_map(|all| Some(&all.back()?.1.outcome))
    }

    pub(super) fn requests_in_flight(&self) -> impl Iterator<Item = &str> {
        self.in_flight.values().map(|(_, request)| request.as_str())
    }

    pub(crate) fn unique(&self) -> Option<&str> {
        self.unique.as_deref()
    }

    pub(crate) fn vars(&self) -> &Drawn {
        &self.vars
    }

    pub(crate) fn locals(&self, place: Place) -> Option<&Drawn> {
        self.locals.get(&place)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rounds.is_empty() && self.in_flight.is_empty()
    }

    /// Its clean-up had begun, so no further step of the test may be sent.
    pub(crate) fn is_closing(&self) -> bool {
        self.closing
    }

    pub(crate) fn is_restart(&self) -> bool {
        self.restart
    }

    pub(crate) fn is_unreliable(&self) -> bool {
        self.unreliable
    }

    pub(crate) fn holds(&self, place: Place) -> bool {
        self.rounds.contains_key(&place) || self.in_flight.contains_key(&place)
    }

    pub(crate) fn recall(&mut self, place: Place, key: &str) -> Recollection {
        if let Some(saved) = self.amendment(place, key) {
            return Recollection::Round(Box::new(saved));
        }
        if let Some((_, request)) = self.in_flight.get(&place).filter(|(known, _)| known == key).cloned() {
            self.in_flight.remove(&place);
            return Recollection::InFlight(request);
        }
        if self.holds(place) && self.wrote {
            return Recollection::Different;
        }
        if self.holds(place) {
            self.rounds.clear();
        }
        Recollection::Nothing
    }

    /// The next entry for the place, if it is for this step.
    pub(crate) fn amendment(&mut self, place: Place, key: &str) -> Option<Saved> {
        let all = self.rounds.get_mut(&place)?;
        let (_, saved) = all.pop_front_if(|(known, _)| known == key)?;
        if all.is_empty() {
            self.rounds.remove(&place);
        }
        Some(saved)
    }

    /// The clean-ups of rounds that were not gone through again, bar those that were done.
    pub(crate) fn unreached_cleanups(&self) -> Vec<String> {
        let last = |place: &Place| self.rounds.get(place).and_then(VecDeque::back).map(|(_, saved)| saved);
        let is_done = |of: &Place| last(&Place { cleanup: Some(0), ..*of }).is_some_and(|saved| saved.outcome.success);
        self.rounds.keys().filter(|place| !is_done(place)).filter_map(|place| last(place)?.cleanup.clone()).collect()
    }
}
