//! What is broken: the cases that did not pass, by cause and worst first.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::words::{self, Words};
use crate::case::on_service;
use crate::outcome::{CaseOutcome, CheckOutcome, ErrorKind, Role, RunOutcome, StepOutcome, Verdict};

pub(super) struct Cause<'a> {
    /// The first of `cases`, which has the worst verdict.
    pub first: &'a CaseOutcome,
    pub cases: Vec<&'a CaseOutcome>,
}

/// One way in which a cause shows.
#[derive(Default)]
pub(super) struct Symptom {
    /// `POST /api/orders/*/pay`, or the name of a query or a turn. Empty for a case with no step to blame.
    pub operation: String,
    pub difference: String,
}

pub(super) fn of(run: &RunOutcome) -> Vec<Cause<'_>> {
    let mut groups: IndexMap<[&str; 3], Vec<&CaseOutcome>> = IndexMap::new();
    for case in words::worst_first(run).into_iter().filter(|case| words::is_problem(case)) {
        groups.entry(key(case)).or_default().push(case);
    }
    let causes = groups.into_values().filter_map(|cases| Some(Cause { first: cases.first()?, cases }));
    let mut causes: Vec<_> = causes.collect();
    // A crash is only an ERROR where no check expected a status, but it is worse than a wrong value.
    causes.sort_by_key(|cause| Reverse((is_breakdown(cause.first), cause.first.verdict.severity(), cause.cases.len())));
    causes
}

/// The diagnosis knows best. Where it found nothing, one check that fails on one operation is one cause.
fn key(case: &CaseOutcome) -> [&str; 3] {
    let cause = case.diagnosis.as_ref().map(|found| found.cause.as_str());
    let cause = cause.filter(|cause| !cause.is_empty() && !cause.starts_with("no_evidence"));
    match (cause, words::culprit(case).filter(|_| case.verdict != Verdict::Inconclusive)) {
        (Some(cause), _) => [cause, "", ""],
        (None, Some(step)) => {
            let check = step.failed_checks().next().map(|check| &check.check);
            [
                service(step),
                &step.tool,
                check.or(step.error.as_ref().map(|error| &error.message)).unwrap_or(&case.reason),
            ]
        }
        (None, None) => [case.verdict.label(), "", &case.reason],
    }
}

fn service(step: &StepOutcome) -> &str {
    step.service.as_deref().unwrap_or_default()
}

/// The service answered 5xx, or not at all.
fn is_breakdown(case: &CaseOutcome) -> bool {
    use ErrorKind::{Connection, ConnectionRefused, Dns, HttpStatus, Timeout, TruncatedBody};
    words::culprit(case).is_some_and(|step| match step.http_status {
        Some(500..) => true,
        // The project's envelope takes this 200 for a 5xx.
        Some(200..300) if step.has_error(HttpStatus) => true,
        _ => [Connection, ConnectionRefused, Dns, Timeout, TruncatedBody].into_iter().any(|kind| step.has_error(kind)),
    })
}

impl Cause<'_> {
    /// One for each operation and check, with the values of the first case that shows it.
    pub(super) fn symptoms(&self, words: Words) -> Vec<Symptom> {
        let mut seen: IndexMap<[&str; 3], (String, Vec<&StepOutcome>)> = IndexMap::new();
        for case in &self.cases {
            let step = words::culprit(case).filter(|_| case.verdict != Verdict::Inconclusive);
            let check = step.and_then(|step| step.failed_checks().next()).map_or("", |check| &check.check);
            let entry = seen.entry([step.map_or("", service), step.map_or("", |step| &step.tool), check]);
            entry.or_insert_with(|| (difference(case, step, words), Vec::new())).1.extend(step);
        }
        seen.into_values()
            .map(|(difference, steps)| Symptom { operation: operation(&steps, words), difference })
            .collect()
    }
}

fn difference(case: &CaseOutcome, step: Option<&StepOutcome>, words: Words) -> String {
    match step.map(|step| (step.failed_checks().next(), &step.error)) {
        Some((Some(check), _)) => {
            // With no clause to say what was expected, the finding says it unless the check spells it.
            let spelt = CheckOutcome { clause: Some(String::new()), ..check.clone() };
            words.labelled(&check.check, &words.finding(&spelt))
        }
        Some((None, Some(error))) => error.message.clone(),
        _ => case.reason.clone(),
    }
}

/// What the steps' calls have in common: a part of the path that differs among them is `*`.
fn operation(steps: &[&StepOutcome], words: Words) -> String {
    let Some(first) = steps.first() else { return String::new() };
    if first.request.url.is_empty() {
        return words.step_title(first);
    }
    let parts = |step: &StepOutcome| -> Vec<String> {
        words::path_of(&step.request.url)
            .split('?')
            .take(1)
            .flat_map(|path| path.split('/'))
            .map(String::from)
            .collect()
    };
    let mut common = parts(first);
    for other in steps.iter().filter(|step| !step.request.url.is_empty()) {
        common
            .iter_mut()
            .zip(parts(other))
            .filter(|(ours, theirs)| *ours != theirs)
            .for_each(|(ours, _)| *ours = "*".into());
    }
    let call = on_service(first.service.as_deref(), format!("{} {}", first.request.method, common.join("/")));
    if first.role == Role::Cleanup { format!("[{}] {call}", words.get("cleanup")) } else { call }
}
