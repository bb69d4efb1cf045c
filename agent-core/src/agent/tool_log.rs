//! A turn's work as a list of tool calls, whichever planner did it.

use serde_json::{Map, Value};

use super::machine::Attempt;
use crate::check::{Check, Expr, Test};
use crate::outcome::{CaseOutcome, ErrorKind, Role, StepOutcome};
use crate::project::Project;

/// The steps that reached the system under test.
pub(super) fn sent(outcome: &CaseOutcome) -> Vec<&StepOutcome> {
    let never_left = |step: &StepOutcome| {
        step.error.as_ref().is_some_and(|error| matches!(error.kind, ErrorKind::Refused | ErrorKind::InvalidRequest))
    };
    outcome.steps.iter().filter(|step| !step.skipped && step.role != Role::Cleanup && !never_left(step)).collect()
}

pub(super) fn of(project: &Project, attempt: &Attempt) -> Vec<(String, Value)> {
    let mut calls = Vec::new();
    for step in sent(&attempt.outcome) {
        calls.push((step.tool.clone(), arguments(project, step).into()));
        let made = step.checks.iter().filter(|check| check.passed.is_some() && !check.automatic);
        calls.extend(made.filter_map(|check| rule_call(project, &Check::parse(&check.check).ok()?)));
    }
    calls
}

/// Path parameters, query and the fields of a JSON body, side by side.
fn arguments(project: &Project, step: &StepOutcome) -> Map<String, Value> {
    let mut arguments = Map::new();
    if let Ok(url) = url::Url::parse(&step.request.url) {
        let service = step.service.as_deref();
        let found = project.catalogue.find_on(service, &step.request.method, project.path_on(service, &url));
        arguments.extend(found.into_iter().flat_map(|(_, values)| values));
        arguments.extend(url.query_pairs().map(|(name, value)| (name.into_owned(), value.into_owned().into())));
    }
    arguments.extend(
        step.request
            .body
            .iter()
            .filter_map(Value::as_object)
            .flatten()
            .map(|(name, value)| (name.clone(), value.clone())),
    );
    arguments
}

fn rule_call(project: &Project, check: &Check) -> Option<(String, Value)> {
    let expected = match &check.test {
        Test::Compare(_, Expr::Literal(value)) => Some(value),
        _ => None,
    };
    project.rules.iter().find_map(|(name, rule)| {
        let expecting =
            rule.expecting.as_ref().zip(expected).filter(|(rule, value)| rule.with("expected", value) == *check);
        let arguments = expecting.map(|(_, value)| ("expected".to_owned(), value.clone()));
        (arguments.is_some() || rule.check == *check)
            .then(|| (name.clone(), Value::Object(arguments.into_iter().collect())))
    })
}
