//! Which calls belong in one case.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use indexmap::IndexSet;

use super::source::{Call, Source, Variable};
use crate::template;

/// A capture that finds nothing is an error, so those that no later call uses are dropped.
pub(super) fn drop_unused_captures(calls: &mut [Call]) {
    let mut needed: HashSet<String> = HashSet::new();
    for call in calls.iter_mut().rev() {
        call.step.captures.retain(|capture| needed.contains(&capture.name));
        for capture in call.step.captures.iter().filter(|capture| capture.when.is_empty() && call.step.when.is_none()) {
            needed.remove(&capture.name);
        }
        needed.extend(call.variables());
    }
}

/// `names` and the variables that they are computed from, each after those that it needs.
pub(super) fn with_ingredients(source: &Source, names: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut found: IndexSet<String> = names.into_iter().collect();
    let mut next = 0;
    while let Some(name) = found.get_index(next) {
        if let Some(Variable::Computed(value)) = source.variables.get(name) {
            found.extend(template::names_in(value).unwrap_or_default());
        }
        next += 1;
    }
    let mut found: Vec<String> = found.into_iter().collect();
    found.sort_by_key(|name| source.variables.get_index_of(name));
    found
}

/// The calls of each case. A case also takes the calls between two that share a value, because they may change what
/// the later one sees.
pub(super) fn of(source: &Source, calls: &[Call]) -> Vec<Range<usize>> {
    let has_writes = source.is_sequence && !calls.iter().all(Call::is_read);
    let is_column = |name: &String| source.variables.get(name) == Some(&Variable::Column);
    // Each row went through the whole sequence, and what it wrote was read or reset by calls that name no column.
    if has_writes && with_ingredients(source, calls.iter().flat_map(Call::variables)).iter().any(is_column) {
        return std::iter::once(0..calls.len()).collect();
    }
    // The first call that each value depends on.
    let mut since: HashMap<String, usize> = HashMap::new();
    let mut chains: Vec<Range<usize>> = Vec::new();
    for (place, call) in calls.iter().enumerate() {
        let mut start = place.saturating_sub(usize::from(call.follows));
        for name in with_ingredients(source, call.variables()) {
            let first = match source.variables.get(&name) {
                Some(Variable::Computed(value)) if template::is_volatile(value) => *since.entry(name).or_insert(place),
                _ => since.get(&name).copied().unwrap_or(place),
            };
            start = start.min(first);
        }
        for capture in &call.step.captures {
            let first = since.entry(capture.name.clone()).or_insert(place);
            if capture.when.is_empty() && call.step.when.is_none() {
                *first = place;
            }
        }
        while let Some(joined) = chains.pop_if(|chain| chain.end > start) {
            start = start.min(joined.start);
        }
        chains.push(start..place + 1);
    }
    chains
}
