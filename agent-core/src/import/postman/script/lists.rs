//! An array of the response, or a list that a script has made of one.

use std::rc::Rc;

use super::Cond;
use super::choice::choose;
use super::compare::equal;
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
    pub(super) order: Option<String>,
    /// By `sort()` with no function, which compares text.
    pub(super) is_plainly_sorted: bool,
    pub(super) is_set: bool,
}

pub(super) fn path(text: String) -> Val {
    Term::of_response(text, Ty::Any, Form::Path).into()
}

impl List {
    pub(super) fn of(array: &str) -> Rc<Self> {
        let each = format!("{array}[*]");
        Rc::new(Self {
            array: Some(array.to_owned()),
            item: path(each.clone()),
            each,
            order: None,
            is_plainly_sorted: false,
            is_set: false,
        })
    }

    /// `Object.values`
    pub(super) fn of_values(object: &str) -> Self {
        Self { array: None, ..Self::clone(&Self::of(object)) }
    }

    pub(super) fn with_item(&self, item: Val) -> Self {
        Self { item, ..self.clone() }
    }

    /// Its item for the counter of a loop.
    pub(super) fn at(&self, index: &Val) -> Val {
        match index {
            Val::Index(array, _) if self.array.as_ref() != Some(array) || !self.is_whole() => Val::Unknown,
            Val::Index(array, Some(offset)) => self.item_at(&format!("{array}[#{offset}#]")),
            Val::Index(_, None) => self.item.clone(),
            _ => Val::Unknown,
        }
    }

    /// A check finds no sum of nothing, where JavaScript has 0.
    pub(super) fn sum(&self) -> Val {
        let is_empty = equal(&self.member("length"), &Val::number(0.0));
        let is_of_element = self.item.term().is_some_and(|term| term.text.contains(&self.each)) && !self.is_set;
        if is_of_element {
            choose(is_empty, Val::number(0.0), Val::applied("sum", &[&self.item], Ty::Number))
        } else {
            Val::Unknown
        }
    }

    /// Whether it has one item for each element of the array, in their order.
    pub(super) fn is_whole(&self) -> bool {
        self.each.ends_with("[*]") && self.order.is_none() && !self.is_set
    }

    pub(super) fn index(&self) -> Val {
        self.array.clone().filter(|_| self.is_whole()).map_or(Val::Unknown, |array| Val::Index(array, None))
    }

    /// The path to its items, if they are parts of the response as they are.
    pub(super) fn items(&self) -> Option<&str> {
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

    pub(super) fn equals(self: &Rc<Self>, other: &Val) -> Cond {
        let as_text = |items: &Vec<Val>| {
            items.iter().map(|item| Val::joined([item.clone()]).as_str().map(str::to_owned)).collect::<Option<Vec<_>>>()
        };
        if let Some(wanted) =
            other.items().filter(|wanted| self.is_plainly_sorted && as_text(wanted).is_some_and(|all| all.is_sorted()))
        {
            return self.has_members(&wanted, true);
        }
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
