//! Which operations, and which of their documented statuses, a set of cases reaches.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use serde_json::Value;

use crate::case::{Case, Step, Weight};
use crate::check::{Comparison, Expr, Subject, Test};
use crate::project::Catalogue;

#[derive(Debug, Serialize)]
pub(crate) struct Reach {
    pub operation: String,
    pub request: String,
    /// Some case that is not skipped calls it, other than to clean up.
    pub reached: bool,
    /// The statuses of the spec that no step expects. `default` names none, so it is never listed.
    pub unreached_statuses: Vec<String>,
}

/// One entry for each operation, in the catalogue's order.
pub(crate) fn reach<'a>(catalogue: &Catalogue, cases: impl IntoIterator<Item = &'a Case>) -> Vec<Reach> {
    let mut by_request = HashMap::<_, HashSet<String>>::new();
    for step in cases.into_iter().filter(|case| case.skip.is_none()).flat_map(|case| &case.steps) {
        if let Some(request) = step.request() {
            by_request
                .entry((step.service(), &request.method, &request.target))
                .or_default()
                .extend(expected_statuses(step));
        }
    }
    let mut expected = HashMap::<_, HashSet<String>>::new();
    for ((service, method, target), statuses) in by_request {
        if let Some((operation, _)) = catalogue.find_on(service, method, target) {
            expected.entry(&operation.id).or_default().extend(statuses);
        }
    }
    let entries = catalogue.operations.iter().map(|operation| {
        let own = expected.get(&operation.id);
        let is_expected = |status: &str| own.into_iter().flatten().any(|other| overlap(status, other));
        let documented = operation.responses.iter().map(|response| response.status.clone());
        Reach {
            operation: operation.id.clone(),
            request: operation.request(),
            reached: own.is_some(),
            unreached_statuses: documented.filter(|status| status != "default" && !is_expected(status)).collect(),
        }
    });
    entries.collect()
}

/// `404` and `4XX` overlap.
fn overlap(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.chars().zip(b.chars()).all(|(a, b)| a == b || a == 'X' || b == 'X')
}

/// A step that names no status, and no other outcome, expects a success.
fn expected_statuses(step: &Step) -> Vec<String> {
    let checks = || step.checks.iter().filter(|own| own.weight != Weight::Premise);
    let on_status = checks().filter(|own| own.check.left == Expr::Subject(Subject::HttpStatus));
    let named: Vec<String> = on_status
        .flat_map(|own| match &own.check.test {
            Test::Compare(Comparison::Eq, status) | Test::In { negated: false, list: status } => statuses(status),
            _ => Vec::new(),
        })
        .collect();
    let expects_success = checks().all(|own| own.check.left != Expr::Subject(Subject::Outcome))
        || checks().any(|own| own.check.test == Test::Compare(Comparison::Eq, Expr::Literal("ok".into())));
    if named.is_empty() && expects_success { vec!["2XX".to_owned()] } else { named }
}

fn statuses(expression: &Expr) -> Vec<String> {
    match expression {
        Expr::Literal(Value::Array(numbers)) => numbers.iter().map(Value::to_string).collect(),
        Expr::Literal(number) => vec![number.to_string()],
        Expr::StatusClass(class) => vec![format!("{class}XX")],
        Expr::List(items) => items.iter().flat_map(statuses).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Project;

    #[test]
    fn skipped_cases_and_clean_ups_reach_nothing() {
        let spec = "openapi: 3.0.0\npaths:\n  /a/{id}:\n    get: {responses: {200: {}, 404: {}, 5XX: {}, default: {}}}\n    \
                    delete: {responses: {204: {}}}\n";
        let cases = "steps:\n  - request: GET /a/${id}\n    http_status: 404\n    cleanup: DELETE /a/1\n---\n\
                     skip: later\nsteps:\n  - request: GET /a/1\n    http_status: 200\n";
        let found = reach(&Project::for_test(None, Some(spec)).catalogue, &crate::case::parse(cases).unwrap());
        let found: Vec<_> = found.iter().map(|entry| (entry.reached, entry.unreached_statuses.join(" "))).collect();
        assert_eq!(found, [(true, "200 5XX".to_owned()), (false, "204".to_owned())]);
    }
}
