//! Arrays of the response under `map`, `filter`, `find`, `every` and their like.

use std::rc::Rc;

use super::compare::{defined, equal, includes, truthy};
use super::expressions::spoil;
use super::machine::Frame;
use super::statements::Flow;
use super::syntax::Node;
use super::{Cond, Machine};
use crate::import::postman::value::{Form, Term, Ty, Val};

#[derive(Clone)]
pub(in crate::import::postman) struct List {
    /// The path of the array that it is made from.
    pub(super) array: Option<String>,
    /// The path to the elements that it keeps: `$.items[*]`, or with a filter.
    pub(super) each: String,
    /// What it holds for each of them.
    pub(super) item: Val,
    /// After `sort`: the function that says whether the list was in that order already.
    order: Option<String>,
    pub(super) is_set: bool,
}

fn path(text: String) -> Val {
    Term::of_response(text, Ty::Any, Form::Path).into()
}

impl List {
    pub(super) fn of(array: &str) -> Rc<Self> {
        let each = format!("{array}[*]");
        Rc::new(Self { array: Some(array.to_owned()), item: path(each.clone()), each, order: None, is_set: false })
    }

    /// Whether it has one item for each element of the array, in their order.
    fn is_whole(&self) -> bool {
        self.each.ends_with("[*]") && self.order.is_none() && !self.is_set
    }

    pub(super) fn index(&self) -> Val {
        self.array.clone().filter(|_| self.is_whole()).map_or(Val::Unknown, |array| Val::Index(array, None))
    }

    /// The path to its items, if they are parts of the response as they are.
    fn items(&self) -> Option<&str> {
        self.item.term().filter(|term| term.is_path() && term.text.starts_with(&self.each)).map(|term| &*term.text)
    }

    pub(super) fn filtered(&self, cond: &Cond) -> Option<Self> {
        let filter = cond.filter()?.replace(&self.each, "@");
        let each = match self.each.strip_suffix("[*]") {
            Some(array) => format!("{array}[?{filter}]"),
            None => format!("{} && {filter}]", self.each.strip_suffix(']')?),
        };
        Some(Self { item: self.item_at(&each), each, ..self.clone() })
    }

    /// Its item for the element at `place`.
    pub(super) fn item_at(&self, place: &str) -> Val {
        let moved = |term: &Rc<Term>| {
            let form = if term.is_path() { Form::Path } else { Form::Computed };
            Term { text: term.text.replace(&self.each, place), form, optional: Vec::new(), ..Term::clone(term) }.into()
        };
        self.item.term().map(moved).unwrap_or_default()
    }

    pub(super) fn member(&self, name: &str) -> Val {
        let number = |text: String| Term::of_response(text, Ty::Number, Form::Computed).into();
        match (name, self.array.as_ref().zip(name.parse::<u32>().ok())) {
            // No check has this function; see `all_distinct`.
            ("size" | "length", _) if self.is_set => {
                self.items().map_or(Val::Unknown, |items| number(format!("#distinct {items}")))
            }
            ("length", _) => number(format!("count({})", self.each)),
            (_, Some((array, index))) if self.is_whole() => self.item_at(&format!("{array}[{index}]")),
            ("0", _) if self.order.is_none() => self.item.clone(),
            _ => Val::Unknown,
        }
    }

    pub(super) fn has(self: &Rc<Self>, part: &Val) -> Cond {
        Cond::Every(self.clone(), equal(&self.item, part).not().into()).not()
    }

    /// The same items as `wanted`, in any order.
    pub(super) fn has_members(self: &Rc<Self>, wanted: &[Val], and_no_more: bool) -> Cond {
        let constants: Option<Vec<_>> = wanted.iter().map(Val::operand).collect();
        let is_distinct =
            constants.is_some_and(|all| all.iter().collect::<std::collections::HashSet<_>>().len() == all.len());
        let size = match and_no_more {
            true if is_distinct => equal(&self.member("length"), &Val::Const(wanted.len().into())),
            true => Cond::Unknown,
            false => Cond::Always(true),
        };
        Cond::all(wanted.iter().map(|item| self.has(item)).chain([size]))
    }

    pub(super) fn equals(&self, other: &Val) -> Cond {
        if let Some(wanted) = other.items().filter(|wanted| self.is_whole() || wanted.is_empty()) {
            let items = wanted.iter().enumerate().map(|(index, item)| equal(&self.member(&index.to_string()), item));
            return Cond::all(
                [equal(&self.member("length"), &Val::Const(wanted.len().into()))].into_iter().chain(items),
            );
        }
        let other = match other {
            Val::List(other) => other.clone(),
            Val::Term(term) if term.is_path() => Self::of(&term.text),
            _ => return Cond::Unknown,
        };
        match (&self.order, &other.order) {
            _ if self.items().is_none() || self.items() != other.items() || self.is_set || other.is_set => {
                Cond::Unknown
            }
            (Some(order), None) | (None, Some(order)) => unless_empty(&self.each, order.clone()),
            _ => Cond::Unknown,
        }
    }
}

fn unless_empty(each: &str, check: String) -> Cond {
    Cond::any([Cond::of(format!("count({each}) == 0"), []), Cond::of(check, [])])
}

/// `new Set(ids).size === ids.length`
pub(super) fn all_distinct(size: &Term, length: &Term) -> Option<Cond> {
    let items = size.text.strip_prefix("#distinct ")?;
    let each = match &length.form {
        Form::Length(array) => format!("{array}[*]"),
        _ => length.text.strip_prefix("count(")?.strip_suffix(')')?.to_owned(),
    };
    items.starts_with(&each).then(|| unless_empty(&each, format!("unique({items})")))
}

/// `items[i - 1].price <= items[i].price`, for every `i`.
pub(super) fn neighbours_in_order(left: &Val, operator: &str, right: &Val) -> Option<Cond> {
    let split = |value: &Val| {
        let text = &value.term()?.text;
        let text = text.strip_prefix("timestamp_ms(").and_then(|inner| inner.strip_suffix(')')).unwrap_or(text);
        let (array, rest) = text.split_once("[#").filter(|_| text.starts_with('$'))?;
        let (offset, field) = rest.split_once("#]")?;
        Some((format!("{array}[*]"), field.to_owned(), offset.parse::<i64>().ok()?))
    };
    let ((each, field, first), (other_each, other_field, second)) = (split(left)?, split(right)?);
    let is_pair = each == other_each && field == other_field && first.abs_diff(second) == 1;
    let function = if (first < second) == operator.starts_with('<') { "sorted" } else { "sorted_desc" };
    let functions = [function].into_iter().chain((operator.len() == 1).then_some("unique"));
    is_pair.then(|| Cond::all(functions.map(|function| unless_empty(&each, format!("{function}({each}{field})")))))
}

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
        let is_looped = |frame: &Frame| matches!(frame, Frame::Each(own) if own.array == list.array);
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
                    "findIndex" => Val::Position(some),
                    "find" => list.filtered(&cond).map_or(Val::Truth(some), |found| found.item),
                    _ => list.filtered(&cond).map_or(Val::Unknown, |kept| Val::List(Rc::new(kept))),
                }
            }
            ("reduce", [function @ Val::Function(_), start]) if start.as_f64() == Some(0.0) && !list.is_set => {
                let total = result_for(function, &[Term::of_response("#total", Ty::Number, Form::Computed).into()]);
                let part = total.term()?.text.strip_prefix("(#total + ")?.strip_suffix(')')?;
                Val::applied("sum", &[&path(part.to_owned())], Ty::Number)
            }
            ("join", [by @ Val::Const(_)]) if list.is_whole() => {
                Val::applied("join", &[&path(list.items()?.to_owned()), by], Ty::Text)
            }
            ("sort", _) => {
                let order = self.order_by(&list, arguments.first());
                let sorted = order.map_or(Val::Unknown, |order| {
                    Val::List(Rc::new(List { order: Some(order), ..List::clone(&list) }))
                });
                // It sorts in place, so the name that it was called on is no longer the list as it came.
                match receiver.map(|node| (node.kind(), node.text())) {
                    Some(("identifier", name)) if whole.term().is_none() => self.assign(name, sorted.clone()),
                    Some(("array" | "call_expression", _)) if whole.term().is_none() => {}
                    _ => self.leave_statement(),
                }
                sorted
            }
            _ => return None,
        })
    }

    /// The check that `list` is in the order of `(a, b) => a.x - b.x`.
    fn order_by(&mut self, list: &List, function: Option<&Val>) -> Option<String> {
        let pair = ["#a", "#b"].map(|place| list.item_at(place));
        let difference = self.invoke(function?, &pair, false);
        let text =
            difference.term()?.text.replace("number(", "(").replace("timestamp_ms(", "(").replace(['(', ')'], "");
        let (first, second) = text.split_once(" - ")?;
        let (function, field) = match first.strip_prefix("#a") {
            Some(field) => ("sorted", field),
            None => ("sorted_desc", first.strip_prefix("#b")?),
        };
        (second != first && second.get(2..) == Some(field)).then(|| format!("{function}({}{field})", list.each))
    }

    fn of_known_items(&mut self, whole: &Val, items: Vec<Val>, name: &str, arguments: &[Val]) -> Option<Val> {
        let mut results = |function: &Val| -> Vec<Val> {
            items
                .iter()
                .enumerate()
                .map(|(index, item)| self.invoke(function, &[item.clone(), Val::Const(index.into())], false))
                .collect()
        };
        Some(match (name, arguments) {
            ("map", [function @ Val::Function(_)]) => Val::array(results(function)),
            ("every", [function @ Val::Function(_)]) => Cond::all(results(function).iter().map(truthy)).into(),
            ("some", [function @ Val::Function(_)]) => Cond::any(results(function).iter().map(truthy)).into(),
            ("slice", []) => Val::array(items),
            ("concat", [more]) => Val::array([items, more.items()?].concat()),
            ("join", [by]) => Val::joined(items.iter().flat_map(|item| [by.clone(), item.clone()]).skip(1)),
            ("push", _) => {
                match whole {
                    Val::Array(shared) if self.frames.is_empty() => {
                        drop(shared.replace(Some([&items, arguments].concat())))
                    }
                    _ => spoil(whole),
                }
                Val::Undefined
            }
            _ => return None,
        })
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
