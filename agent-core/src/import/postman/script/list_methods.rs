//! `map`, `filter`, `find`, `every` and their like.

use std::rc::Rc;

use super::compare::{defined, equal, truthy};
use super::lists::path;
use super::machine::Frame;
use super::statements::Flow;
use super::syntax::Node;
use super::tallies::Gathering;
use super::text::includes;
use super::{Cond, List, Machine};
use crate::import::postman::value::{Form, Term, Ty, Val};

impl Machine {
    pub(super) fn list_of(&self, value: &Val) -> Option<Rc<List>> {
        match value {
            Val::List(list) => Some(list.clone()),
            Val::Term(term) if term.is_path() => self.unless_in_loop(List::of(&term.text)),
            _ => None,
        }
    }

    /// Inside a loop over it, a check would read its path from the element in hand.
    pub(super) fn unless_in_loop(&self, list: Rc<List>) -> Option<Rc<List>> {
        let is_looped = |frame: &Frame| matches!(frame, Frame::Each(own) if own.each == list.each || (own.array.is_some() && own.array == list.array));
        Some(list.clone()).filter(|_| !self.frames.iter().any(is_looped))
    }

    pub(super) fn copy_of(&self, value: &Val) -> Val {
        self.list_of(value).map_or(Val::Unknown, Val::List)
    }

    pub(super) fn set_of(&self, value: &Val) -> Val {
        self.list_of(value).map_or(Val::Unknown, |list| Val::List(Rc::new(List { is_set: true, ..List::clone(&list) })))
    }

    pub(super) fn list_method(
        &mut self,
        whole: &Val,
        name: &str,
        arguments: &[Val],
        receiver: Option<&Rc<Node>>,
    ) -> Option<Val> {
        if let ("forEach", [function @ Val::Function(_)]) = (name, arguments) {
            self.each_of(whole, &mut |own, item, index| {
                own.invoke(function, &[item.clone(), index, whole.clone()], true);
                Flow::Next
            });
            return Some(Val::Undefined);
        }
        if let ("push", [item], Some(receiver)) = (name, arguments, receiver) {
            self.tally(receiver.text(), &Gathering::Push, item);
        }
        // An array that is no longer known takes one more all the same.
        if matches!((whole, name), (Val::Array(_), "push")) && whole.items().is_none() {
            return Some(Val::Undefined);
        }
        if let Some(items) = whole.items() {
            return self.of_known_items(whole, items, name, arguments);
        }
        let list = self.list_of(whole)?;
        let mut result_for = |function: &Val, before: &[Val]| {
            let arguments = [before, &[list.item.clone(), list.index(), whole.clone()]].concat();
            self.under(Frame::Each(list.clone()), |own| own.invoke(function, &arguments, false)).0
        };
        Some(match (name, arguments) {
            ("slice", []) => Val::List(list),
            ("map", [function @ Val::Function(_)]) => {
                Val::List(Rc::new(List { item: result_for(function, &[]), ..List::clone(&list) }))
            }
            ("every" | "some" | "filter" | "find" | "findIndex", [function @ Val::Function(_)]) => {
                let cond = truthy(&result_for(function, &[]));
                let some = Cond::Every(list.clone(), cond.clone().not().into()).not();
                match name {
                    "every" => Val::Cond(Cond::Every(list, cond.into())),
                    "some" => Val::Cond(some),
                    "findIndex" => Val::Position(some, -1),
                    "find" => list.filtered(&cond).map_or(Val::Truth(some), |found| found.item),
                    _ => list.filtered(&cond).map_or(Val::Kept(some), |kept| Val::List(Rc::new(kept))),
                }
            }
            ("flatMap", [function @ Val::Function(_)]) => {
                let inner = list.with_item(result_for(function, &[]));
                Val::List(List::of_values(inner.items().filter(|_| list.order.is_none() && !list.is_set)?).into())
            }
            // With no start, the first item is the start, and is not passed through the function.
            ("reduce", [function @ Val::Function(_), start @ ..]) if !list.is_set => {
                start.iter().all(|start| start.as_f64() == Some(0.0)).then_some(())?;
                let total = result_for(function, &[Term::of_response("#total", Ty::Number, Form::Computed).into()]);
                let part = total.term()?.text.strip_prefix("(#total + ")?.strip_suffix(')')?;
                (!start.is_empty() || Some(part) == list.items()).then_some(())?;
                list.with_item(Term::of_response(part, Ty::Number, Form::Computed).into()).sum()
            }
            ("join", [] | [Val::Const(_)]) if list.is_whole() => {
                let by = arguments.first().cloned().unwrap_or(Val::text(","));
                Val::applied("join", &[&path(list.items()?.to_owned()), &by], Ty::Text)
            }
            ("sort", _) => {
                let order = self.order_by(&list, arguments.first());
                let sorted = order.map_or(Val::Unknown, |order| {
                    Val::List(Rc::new(List {
                        order: Some(order),
                        is_plainly_sorted: arguments.is_empty(),
                        ..List::clone(&list)
                    }))
                });
                // It sorts in place, so the name that it was called on is no longer the list as it came.
                match receiver.map(|node| (node.kind(), node.text())) {
                    Some(("identifier", name)) if whole.term().is_none() => self.assign(name, sorted.clone()),
                    Some(("array" | "call_expression", _)) if whole.term().is_none() => {}
                    _ => self.leave_change(whole),
                }
                sorted
            }
            _ => return None,
        })
    }

    /// The check that `list` is in the order of `(a, b) => a.x - b.x`.
    fn order_by(&mut self, list: &List, function: Option<&Val>) -> Option<String> {
        // With no function the order is that of text, for numbers too.
        let Some(function) = function else { return Some(format!("sorted(concat({}))", list.items()?)) };
        let difference = self.invoke(function, &["#a", "#b"].map(|place| list.item_at(place)), false);
        let text =
            difference.term()?.text.replace("number(", "(").replace("timestamp_ms(", "(").replace(['(', ')'], "");
        let (first, second) = text.trim_start_matches("#text ").split_once(" - ")?;
        let (function, field) = match first.strip_prefix("#a") {
            Some(field) => ("sorted", field),
            None => ("sorted_desc", first.strip_prefix("#b")?),
        };
        let items = if text.starts_with("#text ") {
            format!("lower({}{field})", list.each)
        } else {
            format!("{}{field}", list.each)
        };
        (second != first && second.get(2..) == Some(field)).then(|| format!("{function}({items})"))
    }

    /// Chai's `include`: a part of a string, an element of an array, or some of an object's fields.
    pub(super) fn chai_include(&mut self, whole: &Val, part: &Val, is_deep: bool) -> Cond {
        if let Val::Keys(term) = whole {
            return defined(&self.member(&Val::Term(term.clone()), part));
        }
        let Some(fields) = part.fields() else { return includes(whole, part) };
        let is_plain = fields.values().all(|field| field.items().is_none() && field.fields().is_none());
        let subset = Cond::all(
            fields.iter().map(|(key, field)| equal(&self.member(whole, &Val::text(key)), field)).collect::<Vec<_>>(),
        );
        match whole {
            Val::Term(term) if is_deep && term.is_path() => Cond::any([includes(whole, part), subset]),
            Val::List(_) | Val::Array(_) if is_deep => includes(whole, part),
            _ if is_plain => subset,
            _ => Cond::Unknown,
        }
    }
}
