//! Finds a world in which a clause's checks all hold, and its near neighbours on both sides.

use serde_json::Value;

use super::candidates::{Candidates, LONGEST_LIST};
use super::paper::Situation;
use super::samples::around;
use super::world::{Fill, Slot, World};
use crate::audit::draft::{Draft, Entry};
use crate::audit::refusal::{Refusal, refuse};
use crate::json;

const MOST_CHECKS: usize = 12;
const MOST_SITUATIONS: usize = 14;
const CLIMBS: usize = 8;

struct Search<'a> {
    draft: &'a Draft,
    entries: Vec<&'a Entry>,
    slots: Vec<Slot>,
    pools: Vec<Vec<Fill>>,
    files: Vec<String>,
}

pub(super) fn situations(draft: &Draft, clause: usize) -> Result<Vec<Situation>, Refusal> {
    let entries: Vec<&Entry> = draft.entries(clause).collect();
    if entries.len() > MOST_CHECKS {
        return refuse("too_many_checks", &[("most", &MOST_CHECKS)]);
    }
    let Candidates { slots, files, .. } = Candidates::of(draft, clause, &entries);
    let (slots, pools) = slots.into_iter().unzip();
    let search = Search { draft, entries, slots, pools, files };
    let Some(base) = search.satisfying() else { return refuse("cannot_hold", &[("clause", &(clause + 1))]) };

    let neighbours = search.neighbours(&base);
    let mut chosen: Vec<&(Vec<Fill>, Vec<bool>)> = Vec::new();
    for (at, entry) in search.entries.iter().enumerate() {
        match neighbours.iter().find(|(_, held)| held.get(at) == Some(&false)) {
            Some(failing) => chosen.push(failing),
            None => return refuse("cannot_fail", &[("check", &entry.check)]),
        }
    }
    // Worlds that the checks accept come next: a false PASS could hide only among those.
    let (accepted, rejected): (Vec<_>, Vec<_>) = neighbours.iter().partition(|(_, held)| !held.contains(&false));
    let mut situations = vec![Situation { shown: search.world(&base).shown(&search.files), meets: true }];
    for (fills, held) in chosen.into_iter().chain(accepted).chain(rejected) {
        let situation = Situation { shown: search.world(fills).shown(&search.files), meets: !held.contains(&false) };
        if situations.len() < MOST_SITUATIONS.max(search.entries.len() * 2) && !situations.contains(&situation) {
            situations.push(situation);
        }
    }
    // The order must not give the answers away, and must be the same each time, for recordings and caches.
    let seed = situations
        .iter()
        .flat_map(|s| s.shown.to_string().into_bytes())
        .fold(0_u64, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    fastrand::Rng::with_seed(seed).shuffle(&mut situations);
    Ok(situations)
}

impl Search<'_> {
    fn world(&self, fills: &[Fill]) -> World<'_> {
        World::new(self.draft, &self.slots, fills)
    }

    fn held(&self, fills: &[Fill]) -> Vec<bool> {
        let world = self.world(fills);
        self.entries.iter().map(|entry| world.judge(entry).is_some_and(|judgement| judgement.passed)).collect()
    }

    /// Changes one slot at a time for as long as more checks hold, from a few starting points.
    fn satisfying(&self) -> Option<Vec<Fill>> {
        let score = |held: &[bool]| held.iter().filter(|held| **held).count();
        let mut random = fastrand::Rng::with_seed(1);
        (0..CLIMBS).find_map(|climb| {
            let mut pick =
                |pool: &Vec<Fill>| pool.get(if climb == 0 { 0 } else { random.usize(..pool.len().max(1)) }).cloned();
            let mut fills: Vec<Fill> = self.pools.iter().map(|pool| pick(pool).unwrap_or(Fill::Absent)).collect();
            let mut best = score(&self.held(&fills));
            while best < self.entries.len() {
                let (better, held) = self.neighbours(&fills).into_iter().find(|(_, held)| score(held) > best)?;
                (fills, best) = (better, score(&held));
            }
            Some(fills)
        })
    }

    /// The worlds that differ from `fills` in one slot, with the checks that hold in each.
    fn neighbours(&self, fills: &[Fill]) -> Vec<(Vec<Fill>, Vec<bool>)> {
        let mut neighbours = Vec::new();
        for (at, (slot, pool)) in self.slots.iter().zip(&self.pools).enumerate() {
            let with = |fill: Fill| -> Vec<Fill> {
                fills.iter().enumerate().map(|(i, old)| if i == at { fill.clone() } else { old.clone() }).collect()
            };
            let solved =
                if matches!(slot, Slot::Conforms(_)) { Vec::new() } else { self.solutions(fills, slot, pool, &with) };
            for changed in pool.iter().cloned().chain(solved).map(with).filter(|changed| changed != fills) {
                let held = self.held(&changed);
                neighbours.push((changed, held));
            }
        }
        neighbours
    }

    /// For a check between two observed values, the value of this slot that would make the sides equal, and its neighbours.
    fn solutions(&self, fills: &[Fill], slot: &Slot, pool: &[Fill], with: &dyn Fn(Fill) -> Vec<Fill>) -> Vec<Fill> {
        let world = self.world(fills);
        let mut solutions = Vec::new();
        for entry in self.entries.iter().filter(|entry| relates_values(entry)) {
            let Some(judgement) = world.judge(entry) else { continue };
            for value in [judgement.expected, judgement.actual].into_iter().flatten() {
                let is_short = |value: &Value| {
                    !matches!(slot, Slot::Length(..)) || value.as_u64().is_some_and(|n| n <= LONGEST_LIST)
                };
                let even = self.world(&with(Fill::All(value.clone()))).judge(entry).filter(|_| is_short(&value));
                let is_even = even.is_some_and(|j| j.expected.zip(j.actual).is_some_and(|(a, b)| json::same(&a, &b)));
                let moves_it = || {
                    let mut others = pool.iter().filter_map(|fill| self.world(&with(fill.clone())).judge(entry));
                    others.any(|j| !j.expected.zip(j.actual).is_some_and(|(a, b)| json::same(&a, &b)))
                };
                if is_short(&value) && is_even && moves_it() {
                    let near = value.as_number().and_then(json::decimal).map(|number| around(&number).to_vec());
                    solutions.extend(near.unwrap_or_else(|| vec![value]).into_iter().filter(is_short).map(Fill::All));
                }
            }
        }
        solutions
    }
}

fn relates_values(entry: &Entry) -> bool {
    let computes = entry.check.expressions().iter().any(|expr| matches!(expr, crate::check::Expr::Binary(..)));
    computes || crate::audit::parts::subjects(&entry.check).count() + entry.check.variables().len() > 1
}
