//! Diagnoses the failures of a run: each by code, then each cause once by the model.

use std::cmp::Reverse;

use futures_util::future::BoxFuture;
use indexmap::IndexMap;

use super::failure::Failure;
use super::finding::SAY;
use super::log_search::LogSearch;
use super::{by_model, rules};
use crate::llm::Model;
use crate::outcome::{CaseOutcome, Diagnosis};
use crate::runner::Runner;

/// The model is asked about this many causes of a run, those with the most failures first.
const MAX_CAUSES_ASKED: usize = 5;

/// Sets `diagnosis` on each case that ended in FAIL or ERROR. Failures with one cause are put to the model once.
pub(crate) fn diagnose<'a>(
    runner: &'a Runner,
    model: Option<&'a Model>,
    cases: &'a mut [CaseOutcome],
) -> BoxFuture<'a, ()> {
    Box::pin(async move {
        let failures = cases.iter().enumerate().filter_map(|(index, case)| Failure::of(index, case));
        let failures: Vec<_> = failures.map(|failure| failure.within(runner.project())).collect();
        if failures.is_empty() {
            return;
        }
        let interrupt = &runner.monitor().interrupt;
        let search = tokio::select! {
            biased;
            () = interrupt.triggered() => LogSearch::default(),
            search = LogSearch::from_logs(runner, cases, &failures) => search,
        };
        let mut causes: IndexMap<String, Vec<(Failure<'_>, Diagnosis)>> = IndexMap::new();
        for failure in failures {
            let diagnosis = rules::first_answer(runner, &failure, &search);
            causes.entry(diagnosis.cause.clone()).or_default().push((failure, diagnosis));
        }
        let mut groups: Vec<_> = causes.into_values().collect();
        // With neither logs nor queries, the model could learn nothing that the code has not.
        if let Some(model) = model.filter(|_| !search.logs.is_empty() || !runner.project().queries.is_empty()) {
            tokio::select! {
                biased;
                () = interrupt.triggered() => {}
                () = consult(runner, model, &search, &mut groups) => {}
            }
        }
        let found: Vec<_> =
            groups.into_iter().flatten().map(|(failure, diagnosis)| (failure.index, diagnosis)).collect();
        for (index, diagnosis) in found {
            if let Some(case) = cases.get_mut(index) {
                case.diagnosis = Some(diagnosis);
            }
        }
    })
}

async fn consult(runner: &Runner, model: &Model, search: &LogSearch, groups: &mut [Vec<(Failure<'_>, Diagnosis)>]) {
    groups.sort_by_key(|group| Reverse(group.len()));
    let groups = groups.iter_mut().filter_map(|group| group.split_first_mut());
    for ((failure, diagnosis), others) in groups.filter(|(first, _)| first.0.step().is_some()).take(MAX_CAUSES_ASKED) {
        if !by_model::consult(runner, model, *failure, search, diagnosis).await {
            return;
        }
        // The others take the conclusion but keep their own evidence, and one that has none stays unknown.
        for (_, other) in others.iter_mut().filter(|(_, other)| diagnosis.by_model && !other.evidence.is_empty()) {
            (other.category, other.summary, other.by_model) = (diagnosis.category, diagnosis.summary.clone(), true);
            other.notes.push(SAY.say(runner.lang(), "shared", &[("case", &failure.case.name)]));
        }
    }
}
