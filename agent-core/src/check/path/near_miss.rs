//! The field that a path which found nothing was probably meant to reach.

use std::collections::VecDeque;

use serde_json::Value;

use super::ast::{Filter, JsonPath, Selector, Step, Term};
use super::select::{Gap, children, walk};
use crate::check::Comparison;
use crate::check::compute::spelt_number;
use crate::check::operand::{Likeness, likeness};
use crate::json;
use crate::text::nearest;

/// A suggestion is not worth a walk through a huge body.
const MAX_SEARCHED: usize = 5_000;
/// Where an element keeps its own fields: in events, JSON:API, GraphQL and Elasticsearch.
const WRAPPERS: [&str; 4] = ["data", "attributes", "node", "_source"];

/// A path much like `path` that gets further: one name respelt, or the field at another depth.
pub(in crate::check) fn near_miss(path: &JsonPath, gap: Gap<'_>, root: &Value) -> Option<JsonPath> {
    let (before, [broken, after @ ..]) = path.steps.split_at_checked(gap.step)? else { return None };
    let around = |middle: &[Step]| {
        let candidate = JsonPath { steps: [before, middle, after].concat() };
        (!candidate.select(root).is_empty()).then_some(candidate)
    };
    let respelt = name_of(broken).and_then(|name| nearest(name, keys(gap.parent)));
    let respelt = respelt.map(|name| [Step::child(Selector::Name(name.to_owned()))]);
    let wanted = path.steps.last().and_then(name_of);
    respelt
        .as_ref()
        .and_then(|step| around(step))
        .or_else(|| around(&[Step::child(Selector::Index(0)), broken.clone()]))
        .or_else(|| (!gap.fits && gap.parent.is_object() && !after.is_empty()).then(|| around(&[]))?)
        // When the path is right and only this element lacks the field, the field of another is no help.
        .or_else(|| elsewhere(wanted.filter(|_| !passes_element(path, gap))?, root))
        .or_else(|| Some(JsonPath { steps: [before, &respelt?, after].concat() }))
}

impl JsonPath {
    /// The path with its last name respelt, when it broke off there beside a name that is a slip of the pen away.
    pub(in crate::check) fn respelt(&self, gap: Gap<'_>) -> Option<Self> {
        let (last, before) = self.steps.split_last().filter(|(_, before)| before.len() == gap.step)?;
        let meant = Step::child(Selector::Name(slip_of(name_of(last)?, gap.parent)?.to_owned()));
        Some(Self { steps: [before, &[meant]].concat() })
    }
}

/// The key of `parent` that `written` is a slip of the pen for.
fn slip_of<'a>(written: &str, parent: &'a Value) -> Option<&'a str> {
    let fold = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let meant = nearest(written, keys(parent))?;
    let (own, other) = (fold(written), fold(meant));
    // One letter makes another word of a short name, and two letters that changed places do not.
    let is_swap = strsim::levenshtein(&own, &other) == 2;
    (strsim::osa_distance(&own, &other) <= usize::from(written.len() > 4 || is_swap)).then_some(meant)
}

fn passes_element(path: &JsonPath, gap: Gap<'_>) -> bool {
    let is_element = |step: &Step| name_of(step).is_none();
    gap.fits && path.steps.iter().take(gap.step + 1).any(is_element)
}

fn name_of(step: &Step) -> Option<&str> {
    if let Some(Selector::Name(name)) = step.only() { Some(name) } else { None }
}

fn keys(value: &Value) -> impl Iterator<Item = &str> {
    value.as_object().into_iter().flat_map(|fields| fields.keys()).take(MAX_SEARCHED).map(String::as_str)
}

/// The shallowest field called `name`, or else called something like it.
fn elsewhere(name: &str, root: &Value) -> Option<JsonPath> {
    let mut waiting = VecDeque::from([root]);
    let mut seen = Vec::new();
    while let Some(value) = waiting.pop_front() {
        seen.push(value);
        waiting.extend(children(value).take(MAX_SEARCHED.saturating_sub(seen.len() + waiting.len())));
    }
    let exact = seen.iter().find_map(|value| value.get(name));
    locate(exact.or_else(|| seen.iter().find_map(|value| value.get(nearest(name, keys(value))?)))?, root)
}

/// The path of `target`, which is a part of `root` itself and not a copy.
pub(in crate::check) fn locate(target: &Value, root: &Value) -> Option<JsonPath> {
    if std::ptr::eq(target, root) {
        return Some(JsonPath::default());
    }
    let (selector, mut path) = match root {
        Value::Array(items) => items
            .iter()
            .zip(0..)
            .find_map(|(item, index)| locate(target, item).map(|path| (Selector::Index(index), path)))?,
        Value::Object(fields) => fields
            .iter()
            .find_map(|(key, field)| locate(target, field).map(|path| (Selector::Name(key.clone()), path)))?,
        _ => return None,
    };
    path.steps.insert(0, Step::child(selector));
    Some(path)
}

/// A mistake in a filter, which made it keep nothing whatever the data.
pub(in crate::check) enum Slip<'a> {
    /// No element has the field, while they have one that is a slip of the pen away, or have it in a wrapper.
    Misspelt { written: &'a str, meant: String },
    /// An element has a value that is asked for, but for its quotes.
    OnlyTypeDiffers { found: &'a Value, asked: &'a Value },
}

/// Why the filter of `step` kept none of `parent`'s children, if that was by mistake.
pub(in crate::check) fn slip_in_filter<'a>(step: &'a Step, parent: &'a Value) -> Option<Slip<'a>> {
    let Some(Selector::Filter(filter)) = step.only() else { return None };
    let mut waiting = vec![&**filter];
    while let Some(filter) = waiting.pop() {
        let (field, asked) = match filter {
            Filter::Or(filters) | Filter::And(filters) => {
                waiting.extend(filters);
                continue;
            }
            Filter::Compare(Term::Singular(field), comparison, Term::Literal(asked)) => {
                (field, Some((*comparison, asked)))
            }
            Filter::Compare(Term::Singular(field), ..) | Filter::Pattern { text: Term::Singular(field), .. } => {
                (field, None)
            }
            Filter::Exists(query) if query.relative => match slip_in_nested(&query.steps, parent) {
                None => continue,
                slip => return slip,
            },
            _ => continue,
        };
        let slip = || misspelling(&field.steps, parent).or_else(|| mistyping(&field.steps, asked?, parent));
        if let Some(slip) = field.relative.then(slip).flatten() {
            return Some(slip);
        }
    }
    None
}

/// For `[?@.lines[?@.skuu == "TEA"]]`: a mistake in the inner filter, for all the lists that it looks at.
fn slip_in_nested<'a>(steps: &'a [Step], parent: &'a Value) -> Option<Slip<'a>> {
    let at = steps.iter().position(|step| matches!(step.only(), Some(Selector::Filter(_))))?;
    let (way, [inner, ..]) = steps.split_at_checked(at)? else { return None };
    let lists = children(parent).flat_map(|element| walk(way, element, element).values);
    let slips = lists.filter(|list| children(list).next().is_some()).map(|list| slip_in_filter(inner, list));
    let slips: Vec<_> = slips.collect();
    let in_all = slips.iter().all(Option::is_some);
    let mut slips = slips.into_iter().flatten();
    misspelling(way, parent).or_else(|| slips.find(|slip| in_all || matches!(slip, Slip::OnlyTypeDiffers { .. })))
}

fn mistyping<'a>(steps: &[Step], (comparison, asked): (Comparison, &'a Value), parent: &'a Value) -> Option<Slip<'a>> {
    let number = |value: &Value| value.as_str().map_or(Some(value.clone()), spelt_number)?.as_number().cloned();
    let would_be_kept = |value: &&Value| match comparison {
        Comparison::Eq => likeness(value, asked) == Likeness::OnlyTypeDiffers,
        _ => {
            let order = number(value).zip(number(asked)).and_then(|(left, right)| json::compare(&left, &right));
            value.is_string() != asked.is_string() && order.is_some_and(|order| comparison.accepts(order))
        }
    };
    let mut values = children(parent).flat_map(|element| walk(steps, element, element).values);
    let found = values.find(would_be_kept)?;
    Some(Slip::OnlyTypeDiffers { found, asked })
}

fn misspelling<'a>(steps: &'a [Step], parent: &'a Value) -> Option<Slip<'a>> {
    let ends: Vec<Gap<'_>> =
        children(parent).map(|element| walk(steps, element, element).end).collect::<Option<_>>()?;
    let furthest = ends.iter().map(|end| end.step).max()?;
    let written = name_of(steps.get(furthest)?)?;
    let meant = ends.iter().filter(|end| end.step == furthest).take(MAX_SEARCHED).find_map(|end| {
        let wrapper =
            || WRAPPERS.iter().find(|name| end.parent.get(name).is_some_and(|own| own.get(written).is_some()));
        slip_of(written, end.parent).map(str::to_owned).or_else(|| Some(format!("{}.{written}", wrapper()?)))
    })?;
    Some(Slip::Misspelt { written, meant })
}
