//! `setNextRequest` and `skipRequest`. A request that Newman would pass over must not be sent here either.

use std::ops::Range;

use super::machine::conjunction;
use super::{Cond, Machine};
use crate::case::{Capture, Poll, Repetition};
use crate::check::{Check, Expr, Subject};
use crate::import::SAY;
use crate::import::postman::value::Val;
use crate::import::source::Call;

/// Whether a request is sent.
#[derive(Clone, Default)]
pub(in crate::import::postman) enum Passage {
    #[default]
    Open,
    /// Only if this check on variables holds.
    When(Check),
    /// Never, for this reason.
    Closed(String),
    /// It depends on something that was not translated.
    InDoubt,
}

/// A `setNextRequest` of the request in hand.
pub(super) struct Jump {
    cond: Cond,
    target: Val,
    source: String,
    is_on_own_response: bool,
}

/// The requests of a collection, and those that are passed over.
pub(in crate::import::postman) struct Jumps {
    /// The name and the id of each.
    labels: Vec<[String; 2]>,
    over: Vec<(Range<usize>, Passage)>,
}

impl Passage {
    /// A step has one `when`, so two conditions leave it in doubt.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Open, only) | (only, Self::Open) | (only @ Self::Closed(_), _) | (_, only @ Self::Closed(_)) => only,
            (Self::When(first), Self::When(second)) if first == second => Self::When(first),
            _ => Self::InDoubt,
        }
    }
}

impl Jumps {
    pub(in crate::import::postman) fn new(labels: Vec<[String; 2]>) -> Self {
        Self { labels, over: Vec::new() }
    }

    pub(in crate::import::postman) fn passage(&self, position: usize) -> Passage {
        let own = self.over.iter().filter(|(range, _)| range.contains(&position));
        own.fold(Passage::Open, |all, (_, passage)| all.and(passage.clone()))
    }

    /// A name that no request has ends the run, as `null` does.
    fn position_of(&self, target: &Val) -> Option<usize> {
        let named = |name: &str| self.labels.iter().rposition(|labels| labels.iter().any(|own| own == name));
        target.settled().is_constant().then(|| target.as_str().and_then(named).unwrap_or(self.labels.len()))
    }
}

impl Machine {
    pub(super) fn set_next_request(&mut self, target: &Val) {
        let (cond, is_on_own_response) =
            (conjunction(&self.frames), self.current == self.own_call && self.own_call.is_some());
        let source = self.statement.as_ref().map(|node| node.text().to_owned()).unwrap_or_default();
        // The last call wins.
        for earlier in self.jumps.iter_mut().filter(|_| !self.is_dry) {
            earlier.cond = Cond::all([earlier.cond.clone(), cond.clone().guard().not()]);
        }
        self.jumps.extend((!self.is_dry).then(|| Jump { cond, target: target.clone(), source, is_on_own_response }));
    }

    pub(super) fn skip_request(&mut self) {
        let passage = match conjunction(&self.frames) {
            _ if self.is_dry || self.own_call.is_some() => return,
            Cond::Always(true) => Passage::Closed(SAY.say(self.lang, "skips_itself", &[])),
            cond => self.condition(&cond.guard().not()).flatten().map_or(Passage::InDoubt, Passage::When),
        };
        self.sending.passage = std::mem::take(&mut self.sending.passage).and(passage);
    }

    /// A step's `when` that holds with `cond`: `Some(None)` if it always does, and `None` if there is no such check.
    pub(super) fn condition(&mut self, cond: &Cond) -> Option<Option<Check>> {
        match cond.checks()?.as_slice() {
            [] => Some(None),
            [only] if only.subjects().is_empty() => Check::parse_condition(&only.to_string()).ok().map(Some),
            checks => self.flag(checks.to_vec(), "exists").map(Some),
        }
    }

    /// Captures a variable if the checks hold on the response in hand, and gives the check that `test`s for it.
    fn flag(&mut self, when: Vec<Check>, test: &str) -> Option<Check> {
        let name = self.store.fresh_capture(if test == "exists" { "go_on" } else { "passed_over" });
        let capture = Capture { when, ..Capture::new(name.clone(), Expr::Subject(Subject::HttpStatus)) };
        self.source.calls.get_mut(self.current?)?.step.captures.push(capture);
        Check::parse_condition(&format!("{name} {test}")).ok()
    }

    pub(super) fn apply_passage(&mut self, call: &mut Call) {
        let own = call.step.when.take().map_or(Passage::Open, Passage::When);
        match self.sending.passage.clone().and(own) {
            Passage::Open => {}
            Passage::When(check) => call.step.when = Some(check),
            Passage::Closed(reason) => call.skip = Some(reason),
            Passage::InDoubt => self.hold(call, "send_anyway"),
        }
    }

    /// Keeps the call back until the user gives a value to a variable named like `key`.
    pub(super) fn hold(&mut self, call: &mut Call, key: &str) {
        let name = self.store.lost(key).operand().unwrap_or_default();
        call.step.when = Check::parse_condition(&format!("{name} != null")).ok();
    }

    /// After the test scripts of the request at `position`, whose call is `sent`.
    pub(in crate::import::postman) fn end(&mut self, sent: usize, position: usize, jumps: &mut Jumps) {
        self.current = Some(sent);
        let is_closed = matches!(self.sending.passage, Passage::Closed(_));
        for jump in std::mem::take(&mut self.jumps)
            .into_iter()
            .filter(|jump| !is_closed && !matches!(jump.cond, Cond::Always(false)))
        {
            let target = jumps.position_of(&jump.target);
            let checks = jump.cond.checks().filter(|checks| jump.is_on_own_response || checks.is_empty());
            let passage = match (target, checks) {
                (Some(target), _) if target == position + 1 => continue,
                (Some(target), _) if target == position && jump.is_on_own_response && self.poll(sent, &jump.cond) => {
                    continue;
                }
                (Some(target), Some(checks))
                    if target > position && checks.is_empty() && matches!(self.sending.passage, Passage::Open) =>
                {
                    Passage::Closed(SAY.say(self.lang, "passed_over", &[("request", &self.sending.name)]))
                }
                (Some(target), Some(checks)) if target > position => {
                    self.flag(checks, "missing").map_or(Passage::InDoubt, Passage::When)
                }
                _ => {
                    self.leave(jump.source, "jump");
                    Passage::InDoubt
                }
            };
            jumps.over.push((position + 1..target.unwrap_or(usize::MAX), passage));
        }
        self.let_response_go([0].into_iter());
    }

    /// A read that repeats itself while `cond` holds is a poll.
    fn poll(&mut self, sent: usize, cond: &Cond) -> bool {
        let until = cond.clone().guard().not().checks().and_then(|checks| <[Check; 1]>::try_from(checks).ok());
        let call = self.source.calls.get_mut(sent).filter(|call| call.is_read() && call.step.repetition.is_none());
        let (Some([until]), Some(call)) = (until.filter(|[until]| !until.subjects().is_empty()), call) else {
            return false;
        };
        // A request whose own script sets what it sends turns pages, and does not wait.
        let request = self.sending.request.to_string();
        if self.keys_set.iter().any(|key| request.contains(&format!("{{{{{key}}}}}"))) {
            return false;
        }
        call.step.repetition = Some(Repetition::Poll(Box::new(Poll::until(until))));
        self.source.notes.insert(SAY.say(self.lang, "polls", &[("request", &self.sending.name)]));
        true
    }
}
