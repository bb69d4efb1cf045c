//! Loops. One over constants is unrolled, and one over a part of the response is gone through once, for any element.

use std::rc::Rc;

use super::compare::truthy;
use super::machine::Frame;
use super::statements::Flow;
use super::syntax::Node;
use super::tallies::Tally;
use super::{Cond, List, Machine};
use crate::import::postman::value::Val;

const MOST_ROUNDS: usize = 1000;

impl Machine {
    /// `for (…; …; …)` and `while`.
    pub(super) fn counted_loop(&mut self, node: &Rc<Node>) -> Flow {
        let outer = self.enter(false);
        if let Some(start) = node.get("initializer") {
            if start.kind().ends_with("expression") { drop(self.evaluate(start)) } else { drop(self.execute(start)) }
        }
        let mut flow = Flow::Next;
        if let Some((counter, list, offset)) = self.counts_through(node) {
            let index = Val::Index(list.array.clone().unwrap_or_default(), offset);
            let frame = if offset.is_some() { Frame::If(Cond::Always(true)) } else { Frame::Each(list) };
            self.for_any_round(frame, &mut |own| {
                own.assign(&counter, index.clone());
                own.execute_field(node, "body");
            });
        } else {
            for round in 0.. {
                match truthy(&self.field(node, "condition")) {
                    Cond::Always(false) => break,
                    Cond::Always(true) if round < MOST_ROUNDS => {}
                    Cond::Always(true) => {
                        self.abandon(node);
                        break;
                    }
                    _ => {
                        self.for_any_round(Frame::If(Cond::Unknown), &mut |own| {
                            own.execute_field(node, "body");
                            own.field(node, "increment");
                        });
                        break;
                    }
                }
                if let Some(end) = self.one_round(|own| own.execute_field(node, "body")) {
                    flow = end;
                    break;
                }
                self.field(node, "increment");
            }
        }
        self.scope = outer;
        flow
    }

    /// For `i = 0; i < list.length; i++`: the counter and the list. The offset is there when it leaves out one end.
    fn counts_through(&mut self, node: &Node) -> Option<(String, Rc<List>, Option<i64>)> {
        let test = node.get("condition").filter(|test| test.text_of("operator") == "<")?;
        let counter = test.text_of("left").to_owned();
        let step = node.text_of("increment").replace(' ', "");
        let start = self
            .look_up(&counter)?
            .as_f64()
            .filter(|_| ["#++", "++#", "#+=1"].contains(&&*step.replace(&counter, "#")))?;
        let end = test.get("right")?;
        let is_short = end.text_of("operator") == "-" && end.text_of("right") == "1";
        let length = end.get("left").filter(|_| is_short).unwrap_or(end);
        let whole = Some(length)
            .filter(|length| length.text_of("property") == "length")
            .map(|own| self.field(own, "object"))?;
        let list = self.list_of(&whole).filter(|list| matches!(list.index(), Val::Index(..)))?;
        let offset = match (start as u8, is_short) {
            (0, false) => None,
            (0, true) | (1, false) => Some(0),
            _ => return None,
        };
        Some((counter, list, offset))
    }

    /// `for … of` and `for … in`.
    pub(super) fn loop_over(&mut self, node: &Rc<Node>) -> Flow {
        let (whole, wants_keys) = (self.field(node, "right"), node.text_of("operator") == "in");
        let whole = match whole.fields().filter(|_| wants_keys) {
            Some(fields) => Val::array(fields.keys().map(Val::text).collect()),
            None if wants_keys => match (whole.items(), whole.term().filter(|term| term.is_path())) {
                (Some(items), _) => Val::array((0..items.len()).map(|index| Val::text(index.to_string())).collect()),
                (_, Some(term)) => Val::Keys(term.clone()),
                _ => Val::Unknown,
            },
            None => whole,
        };
        self.each_of(&whole, &mut |own, item, _| {
            let outer = own.enter(false);
            node.get("left").into_iter().for_each(|name| own.bind(name, item.clone(), false));
            let flow = own.execute_field(node, "body");
            own.scope = outer;
            flow
        })
    }

    /// `body` for each element and its index.
    pub(super) fn each_of(&mut self, whole: &Val, body: &mut dyn FnMut(&mut Self, &Val, Val) -> Flow) -> Flow {
        if let Some(items) = whole.items() {
            let mut ends = items
                .iter()
                .enumerate()
                .map(|(index, item)| self.one_round(|own| body(own, item, Val::Const(index.into()))));
            return ends.find_map(|end| end).unwrap_or_default();
        }
        // The key in hand is good for one thing: to read its value.
        let of_keys = if let Val::Keys(term) = whole { Some(&term.text) } else { None };
        let of_keys = of_keys.map(|object| List::of_values(object).with_item(Val::Index(object.clone(), None)));
        let (frame, item, index) = match of_keys.map_or(self.list_of(whole), |keys| self.unless_in_loop(keys.into())) {
            Some(list) => (Frame::Each(list.clone()), list.item.clone(), list.index()),
            None => (Frame::If(Cond::Unknown), Val::Unknown, Val::Unknown),
        };
        self.for_any_round(frame, &mut |own| drop(body(own, &item, index.clone())));
        Flow::Next
    }

    /// One round of a loop that is unrolled. Gives the flow after the loop, if it ends here.
    fn one_round(&mut self, body: impl FnOnce(&mut Self) -> Flow) -> Option<Flow> {
        let (frames, returns, mark, newest) = (self.frames.len(), self.returns, self.writes.len(), self.scopes.len());
        let had_broken = std::mem::take(&mut self.has_broken);
        let flow = body(self);
        let may_leave = std::mem::replace(&mut self.has_broken, had_broken) || self.returns > returns;
        if self.frames.len() > frames {
            self.frames.truncate(frames);
            self.doubt_writes(mark, newest);
            self.frames.extend(may_leave.then_some(Frame::If(Cond::Unknown)));
        }
        match flow {
            Flow::Next | Flow::Continue => None,
            Flow::Break => Some(Flow::Next),
            Flow::Return(_) => Some(flow),
        }
    }

    /// A round sees what the rounds before it assigned, so a first pass finds those variables and makes them unknown.
    fn for_any_round(&mut self, frame: Frame, body: &mut dyn FnMut(&mut Self)) {
        let (returns, mark, outer) = (self.returns, self.writes.len(), std::mem::take(&mut self.tallies));
        let (was_dry, had_broken) = (std::mem::replace(&mut self.is_dry, true), std::mem::take(&mut self.has_broken));
        self.under(frame.clone(), |own| body(own));
        self.is_dry = was_dry;
        let tallies = std::mem::take(&mut self.tallies);
        let is_only_change = |tally: &&Tally| {
            let writes =
                self.writes.iter().skip(mark).filter(|(scope, name)| (*scope, name) == (tally.scope, &tally.name));
            writes.count().max(tallies.iter().filter(|own| own.name == tally.name).count()) == 1
        };
        let sound: Vec<&Tally> = tallies.iter().filter(is_only_change).collect();
        let may_return = self.returns > returns;
        self.under(if may_return || self.has_broken { Frame::If(Cond::Unknown) } else { frame }, |own| body(own));
        (self.tallies, self.has_broken) = (outer, had_broken);
        if may_return {
            return self.frames.push(Frame::If(Cond::Unknown));
        }
        sound.into_iter().for_each(|tally| self.write(tally.scope, &tally.name, tally.value.clone()));
    }
}
