//! Joining the outcomes of several shards, or of separate runs, into one.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::verdict::SAY;
use super::{CaseOutcome, RunOutcome, Verdict};
use crate::phrases::Lang;

const MISSING_LISTED: usize = 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum MergeError {
    #[error("no report to merge; name the files that --report-json wrote")]
    Nothing,
    #[error("{0} and {1} are not shards of one suite; give every shard the same cases, tags and shard count")]
    Mismatch(String, String),
}

/// Each part comes with the name of its file. Shards must all be of one suite; runs without shards are joined in order.
pub(crate) fn merge(mut parts: Vec<(String, RunOutcome)>, lang: Option<Lang>) -> Result<RunOutcome, MergeError> {
    let (first_file, first) = parts.first().ok_or(MergeError::Nothing)?;
    let split = |run: &RunOutcome| run.shard.as_ref().map(|shard| (shard.count, shard.suite.clone()));
    if let Some((other, _)) = parts.iter().find(|(_, run)| split(run) != split(first)) {
        return Err(MergeError::Mismatch(first_file.clone(), other.clone()));
    }
    let one_kind = parts.iter().all(|(_, run)| run.kind == first.kind);
    let mut whole = RunOutcome {
        kind: if one_kind { first.kind } else { Default::default() },
        lang: lang.unwrap_or(first.lang),
        started: parts.iter().map(|(_, run)| run.started.clone()).min().unwrap_or_default(),
        base_url: distinct(parts.iter().map(|(_, run)| &run.base_url)).join(", "),
        planner: Some(distinct(parts.iter().flat_map(|(_, run)| &run.planner)).join(", ")).filter(|p| !p.is_empty()),
        warnings: distinct(parts.iter().flat_map(|(_, run)| &run.warnings)),
        ..RunOutcome::default()
    };
    parts.sort_by_key(|(_, run)| run.shard.as_ref().map(|shard| shard.index));
    let origins: Vec<usize> = parts.iter().map(|(_, run)| origin(&parts, run)).collect();
    whole.incomplete = gaps(&parts, &origins, whole.lang);

    let mut cases: BTreeMap<(usize, usize), CaseOutcome> = BTreeMap::new();
    for ((_, run), origin) in parts.into_iter().zip(origins) {
        // Shards run side by side; separate runs are taken to follow one another.
        let sharded = run.shard.is_some();
        whole.duration_ms = if sharded {
            whole.duration_ms.max(run.duration_ms)
        } else {
            whole.duration_ms.saturating_add(run.duration_ms)
        };
        whole.model.add(run.model);
        for (index, case) in run.cases.into_iter().enumerate() {
            match cases.entry(if sharded { (case.position, origin) } else { (origin, index) }) {
                Entry::Vacant(place) => drop(place.insert(case)),
                // A repeat must not hide a failure.
                Entry::Occupied(mut seen) if case.verdict.severity() > seen.get().verdict.severity() => {
                    drop(seen.insert(case))
                }
                Entry::Occupied(_) => {}
            }
        }
    }
    whole.cases = cases.into_values().enumerate().map(|(position, case)| CaseOutcome { position, ..case }).collect();
    Ok(whole)
}

/// The first part that is the same shard, or the same run, as this one.
fn origin(parts: &[(String, RunOutcome)], run: &RunOutcome) -> usize {
    let same = |other: &RunOutcome| match &run.shard {
        Some(_) => other.shard == run.shard,
        None => {
            std::ptr::eq(other, run)
                || (!run.run.is_empty() && (&other.run, &other.started) == (&run.run, &run.started))
        }
    };
    parts.iter().position(|(_, other)| same(other)).unwrap_or_default()
}

fn gaps(parts: &[(String, RunOutcome)], origins: &[usize], lang: Lang) -> Vec<String> {
    let mut gaps = distinct(parts.iter().flat_map(|(_, run)| &run.incomplete));
    let shards = || parts.iter().filter_map(|(_, run)| run.shard.as_ref());
    if let Some(count) = shards().map(|shard| shard.count).next() {
        let missing = (1..=count).filter(|index| shards().all(|shard| shard.index != *index));
        let missing: Vec<_> = missing.take(MISSING_LISTED).map(|index| index.to_string()).collect();
        if !missing.is_empty() {
            gaps.push(SAY.say(lang, "shards_missing", &[("shards", &missing.join(", ")), ("count", &count)]));
        }
    }
    for (at, ((file, run), origin)) in parts.iter().zip(origins).enumerate() {
        if let Some((first, _)) = parts.get(*origin).filter(|_| *origin != at) {
            let (index, count) = run.shard.as_ref().map_or((1, 1), |shard| (shard.index, shard.count));
            let key = if run.shard.is_some() { "shard_repeated" } else { "part_repeated" };
            gaps.push(SAY.say(lang, key, &[("file", file), ("first", first), ("index", &index), ("count", &count)]));
        }
        if run.interrupted {
            gaps.push(SAY.say(lang, "part_interrupted", &[("file", file)]));
        } else if run.shard.is_none() && run.cases.iter().all(|case| case.verdict == Verdict::Skipped) {
            gaps.push(SAY.say(lang, "part_empty", &[("file", file)]));
        }
    }
    gaps
}

fn distinct<'a>(texts: impl Iterator<Item = &'a String>) -> Vec<String> {
    texts.collect::<indexmap::IndexSet<_>>().into_iter().cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::Shard;
    use crate::outcome::samples::*;

    /// One of three shards of six passing cases.
    fn shard(index: usize) -> (String, RunOutcome) {
        let named = |number: usize| case_with(vec![passing()], |case| case.name = number.to_string());
        let mut run = run((0..6).map(named).collect());
        run.cases.retain(|case| case.position % 3 + 1 == index);
        run.shard = Some(Shard { index, count: 3, suite: "s".into() });
        (format!("{index}.json"), run)
    }

    #[test]
    fn shards_in_any_order_give_the_cases_in_their_own() {
        let whole = merge(vec![shard(3), shard(1), shard(2)], None).unwrap();
        assert_eq!(whole.cases.iter().map(|case| case.name.as_str()).collect::<String>(), "012345");
        assert_eq!((whole.verdict(), whole.shard), (Verdict::Pass, None));
    }

    #[test]
    fn a_missing_repeated_or_interrupted_shard_cannot_pass() {
        let mut interrupted = shard(2);
        interrupted.1.interrupted = true;
        for (parts, said) in [
            (vec![shard(1), shard(3)], "no report for shard 2 of 3"),
            (vec![shard(1), shard(2), shard(3), shard(3)], "shard 3/3 is repeated"),
            (vec![shard(1), interrupted, shard(3)], "2.json was interrupted"),
        ] {
            let whole = merge(parts, None).unwrap();
            assert_eq!(whole.exit_code(), 4);
            assert!(whole.incomplete[0].contains(said) && whole.cases.len() <= 6, "{:?}", whole.incomplete);
        }
    }

    #[test]
    fn a_repeat_does_not_hide_a_failure() {
        let mut failed = shard(1);
        failed.1.cases[0].verdict = Verdict::Fail;
        assert_eq!(merge(vec![shard(1), failed.clone(), shard(1)], None).unwrap().summary().fail, 1);
    }

    #[test]
    fn shards_of_different_suites_are_refused() {
        let mut other = shard(2);
        other.1.shard.as_mut().unwrap().suite = "t".into();
        assert!(matches!(merge(vec![shard(1), other], None), Err(MergeError::Mismatch(..))));
        assert!(matches!(merge(vec![shard(1), ("all.json".into(), mixed())], None), Err(MergeError::Mismatch(..))));
    }

    #[test]
    fn separate_runs_are_joined_in_order() {
        let whole = merge(vec![("a".into(), mixed()), ("b".into(), mixed())], None).unwrap();
        assert_eq!((whole.summary().cases, whole.cases[6].name.as_str(), whole.incomplete.len()), (12, "good", 0));
    }
}
