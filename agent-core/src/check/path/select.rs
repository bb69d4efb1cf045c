//! Following a path through a value.

use std::borrow::Cow;
use std::cell::Cell;
use std::cmp::Ordering;

use serde_json::Value;

use super::ast::{Filter, JsonPath, Query, Selector, Step, Term};
use crate::check::{Comparison, pattern};
use crate::json;

/// Chained `..` and unions multiply their work; the largest body has a quarter of this many values.
const MAX_VISITS: usize = 32_000_000;

/// What a path found, and where it found less than it asked for.
#[derive(Debug, Default)]
pub(in crate::check) struct Selection<'a> {
    pub values: Vec<&'a Value>,
    /// The first value that lacked a name or an index, or had no children to go through.
    pub gap: Option<Gap<'a>>,
    /// The step after which nothing was left.
    pub end: Option<Gap<'a>>,
    /// It was given up as too much work, so `values` means nothing.
    pub abandoned: bool,
}

#[derive(Debug, Clone, Copy)]
pub(in crate::check) struct Gap<'a> {
    pub step: usize,
    pub parent: &'a Value,
    /// Whether `parent` is the kind of value that the step could have found something in.
    pub fits: bool,
}

impl JsonPath {
    pub(crate) fn select<'a>(&self, root: &'a Value) -> Vec<&'a Value> {
        walk(&self.steps, root, root).values
    }
}

/// Follows `steps` from `start`. `root` is what `$` means in a filter.
pub(in crate::check) fn walk<'a>(steps: &[Step], start: &'a Value, root: &'a Value) -> Selection<'a> {
    let walker = Walker { root, visits: Cell::new(0) };
    let selection = walker.walk(steps, start);
    if walker.visits.get() > MAX_VISITS { Selection { abandoned: true, ..Selection::default() } } else { selection }
}

pub(super) fn children(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|fields| fields.values()))
}

struct Walker<'a> {
    root: &'a Value,
    visits: Cell<usize>,
}

impl<'a> Walker<'a> {
    fn walk(&self, steps: &[Step], start: &'a Value) -> Selection<'a> {
        let mut selection = Selection { values: vec![start], ..Selection::default() };
        for (position, step) in steps.iter().enumerate() {
            let parents = std::mem::take(&mut selection.values);
            let gap = |parent: &'a Value| Gap { step: position, parent, fits: step.fits(parent) };
            for parent in &parents {
                if !self.apply(step, parent, &mut selection.values) {
                    selection.gap.get_or_insert_with(|| gap(parent));
                }
            }
            if selection.values.is_empty() {
                selection.end = parents.iter().find(|parent| step.fits(parent)).or(parents.first()).copied().map(gap);
                break;
            }
        }
        selection
    }

    /// Whether `parent` had all that the step names.
    fn apply(&self, step: &Step, parent: &'a Value, found: &mut Vec<&'a Value>) -> bool {
        let mut complete = step.fits(parent);
        for selector in &step.selectors {
            if self.visits.get() > MAX_VISITS {
                return false;
            }
            let before = found.len();
            self.pick(selector, parent, found);
            self.visits.set(self.visits.get() + 1 + found.len() - before);
            complete &= found.len() > before || !matches!(selector, Selector::Name(_) | Selector::Index(_));
        }
        if step.descendant {
            for child in children(parent) {
                self.apply(step, child, found);
            }
        }
        complete || step.descendant
    }

    fn pick(&self, selector: &Selector, parent: &'a Value, found: &mut Vec<&'a Value>) {
        let items = parent.as_array().map_or(&[][..], Vec::as_slice);
        let length = i64::try_from(items.len()).unwrap_or(i64::MAX);
        let from_start = |index: i64| if index < 0 { index + length } else { index };
        let item = |index: i64| items.get(usize::try_from(index).ok()?);
        match *selector {
            Selector::Name(ref name) => found.extend(parent.get(name)),
            Selector::Index(index) => found.extend(item(from_start(index))),
            Selector::Wildcard => found.extend(children(parent)),
            Selector::Filter(ref filter) => found.extend(children(parent).filter(|child| self.holds(filter, child))),
            Selector::Slice { step: 0, .. } | Selector::Template(_) => {}
            Selector::Slice { start, end, step } => {
                let stride = usize::try_from(step.unsigned_abs()).unwrap_or(usize::MAX);
                if step > 0 {
                    let bound = |index: i64| from_start(index).clamp(0, length);
                    found.extend((start.map_or(0, bound)..end.map_or(length, bound)).step_by(stride).filter_map(item));
                } else {
                    let bound = |index: i64| (from_start(index) + 1).clamp(0, length);
                    let indices = (end.map_or(0, bound)..start.map_or(length, bound)).rev();
                    found.extend(indices.step_by(stride).filter_map(item));
                }
            }
        }
    }

    fn holds(&self, filter: &Filter, current: &'a Value) -> bool {
        match filter {
            Filter::Or(filters) => filters.iter().any(|filter| self.holds(filter, current)),
            Filter::And(filters) => filters.iter().all(|filter| self.holds(filter, current)),
            Filter::Not(inner) => !self.holds(inner, current),
            Filter::Exists(query) => !self.query(query, current).is_empty(),
            Filter::Compare(left, comparison, right) => {
                let order = order(self.term(left, current).as_deref(), self.term(right, current).as_deref());
                order.map_or(*comparison == Comparison::Ne, |order| comparison.accepts(order))
            }
            Filter::Pattern { whole, text, pattern } => {
                match (self.term(text, current).as_deref(), self.term(pattern, current).as_deref()) {
                    (Some(Value::String(text)), Some(Value::String(pattern))) => {
                        pattern::interoperable(pattern, *whole).is_ok_and(|regex| regex.is_match(text))
                    }
                    _ => false,
                }
            }
        }
    }

    fn query(&self, query: &Query, current: &'a Value) -> Vec<&'a Value> {
        self.walk(&query.steps, if query.relative { current } else { self.root }).values
    }

    fn term<'t>(&self, term: &'t Term, current: &'a Value) -> Option<Cow<'t, Value>>
    where
        'a: 't,
    {
        let size = match term {
            Term::Literal(value) => return Some(Cow::Borrowed(value)),
            Term::Template(_) => return None,
            Term::Singular(query) | Term::Value(query) => {
                return <[_; 1]>::try_from(self.query(query, current)).ok().map(|[only]| Cow::Borrowed(only));
            }
            Term::Count(query) => self.query(query, current).len(),
            Term::Length(inner) => match self.term(inner, current)?.as_ref() {
                Value::String(text) => text.chars().count(),
                Value::Array(items) => items.len(),
                Value::Object(fields) => fields.len(),
                _ => return None,
            },
        };
        Some(Cow::Owned(size.into()))
    }
}

impl Step {
    fn fits(&self, parent: &Value) -> bool {
        self.selectors.iter().any(|selector| match selector {
            Selector::Name(_) if !self.descendant => parent.is_object(),
            Selector::Index(_) | Selector::Slice { .. } if !self.descendant => parent.is_array(),
            _ => parent.is_object() || parent.is_array(),
        })
    }
}

/// `None` for values that differ and have no order.
fn order(left: Option<&Value>, right: Option<&Value>) -> Option<Ordering> {
    match (left, right) {
        (Some(Value::Number(left)), Some(Value::Number(right))) => json::compare(left, right),
        (Some(Value::String(left)), Some(Value::String(right))) => Some(left.cmp(right)),
        (Some(left), Some(right)) => json::same(left, right).then_some(Ordering::Equal),
        (None, None) => Some(Ordering::Equal),
        _ => None,
    }
}
