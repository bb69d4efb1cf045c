//! What a loop over a list of the response gathers: a sum, a count, whether it found something, or another list.

use std::rc::Rc;

use super::choice::{choose, is_boolean};
use super::compare::truthy;
use super::machine::{Frame, conjunction};
use super::{Cond, List, Machine};
use crate::import::postman::value::Val;

/// A variable's value after the loop in hand, as its first pass found it.
pub(super) struct Tally {
    pub scope: usize,
    pub name: String,
    pub value: Val,
    /// For a search: the condition under which it finds, as a filter. A `break` under the same one changes nothing.
    finds: Option<String>,
}

pub(super) enum Gathering {
    Add,
    Assign,
    Push,
}

impl Machine {
    /// The one loop that the code in hand is in, and the condition on its element.
    fn round(&self) -> Option<(&Rc<List>, Cond)> {
        let at = self.frames.iter().position(|frame| matches!(frame, Frame::Each(_))).filter(|_| self.is_dry)?;
        let [Frame::Each(list), inner @ ..] = self.frames.get(at..)? else { return None };
        Some((list, conjunction(inner)))
    }

    /// Notes `name += part`, `name = part` or `name.push(part)`, before it takes effect.
    pub(super) fn tally(&mut self, name: &str, how: &Gathering, part: &Val) {
        let (Some((list, cond)), Some(scope), Some(start)) = (self.round(), self.scope_of(name), self.look_up(name))
        else {
            return;
        };
        let mapped = list.with_item(part.clone());
        let kept = if matches!(cond, Cond::Always(true)) { Some(mapped) } else { mapped.filtered(&cond) };
        let is_zero = start.as_f64() == Some(0.0);
        let (value, finds) = match (how, kept) {
            (Gathering::Add, Some(kept)) if is_zero && part.as_f64() == Some(1.0) => (kept.member("length"), None),
            (Gathering::Add, Some(kept)) if is_zero => (kept.sum(), None),
            (Gathering::Push, Some(kept)) if start.items().is_some_and(|items| items.is_empty()) => {
                (Val::List(Rc::new(kept)), None)
            }
            (Gathering::Assign, kept) if start.is_constant() && !matches!(cond, Cond::Always(true)) => {
                let some = Cond::Every(list.clone(), cond.clone().not().into()).not();
                let found =
                    if part.is_constant() { part.clone() } else { kept.map(|kept| kept.item).unwrap_or_default() };
                let value = match (truthy(&found), truthy(&start)) {
                    (Cond::Always(true), Cond::Always(false)) if is_boolean(&found) && is_boolean(&start) => {
                        some.into()
                    }
                    // A filter that finds nothing is `undefined` already.
                    _ if matches!(start, Val::Undefined) && !part.is_constant() => found,
                    _ => choose(some, found, start),
                };
                (value, cond.filter())
            }
            _ => (Val::Unknown, None),
        };
        let value = if self.has_broken { Val::Unknown } else { value };
        self.tallies.push(Tally { scope, name: name.to_owned(), value, finds });
    }

    /// A `break` ends a search that has found, and spoils any other tally.
    pub(super) fn tally_break(&mut self) {
        let filter = self.round().and_then(|(_, cond)| cond.filter());
        self.tallies.retain(|tally| tally.finds.is_some() && tally.finds == filter);
        self.has_broken = true;
    }
}
