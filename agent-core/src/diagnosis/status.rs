//! What an unwanted HTTP status says about the cause.

use serde_json::Value;

use super::failure::{Failure, route_of};
use super::finding::Finding;
use crate::check::Check;
use crate::outcome::Category::{Code, Data, Environment, Test, Unknown};
use crate::outcome::{Basis, CheckOutcome, ErrorKind};
use crate::project::{Operation, Project};
use crate::tools::signals::SignalMatch;
use crate::words::is_id_name;

/// The most edits that still count as a typing mistake.
const MAX_EDITS: usize = 2;

pub(super) fn is_gateway(failure: &Failure<'_>) -> bool {
    matches!(failure.step().and_then(|step| step.http_status), Some(429 | 502..=504))
}

/// `None` when the status was not the trouble.
pub(super) fn explain(project: &Project, failure: &Failure<'_>) -> Option<Finding> {
    let step = failure.step()?;
    let status = step.http_status?;
    let unmet = step.failed_checks().find(|check| Check::parse(&check.check).is_ok_and(|check| check.names_status()));
    let is_unwanted_outcome = |check: &CheckOutcome| check.check.starts_with("outcome ") && check.actual.is_string();
    // A clause names the rule that was broken, and one operation can break several.
    let accepted =
        |check: &CheckOutcome| Finding::new(Code, "accepted").at(failure).about(rule_of(check).unwrap_or_default());
    let is_unwanted =
        unmet.is_some() || step.failed_checks().any(is_unwanted_outcome) || step.has_error(ErrorKind::HttpStatus);
    let plain = |category, rule| Finding::new(category, rule).with("status", status);
    let finding = match status {
        200..300 if step.failed_checks().any(is_unwanted_success) => accepted(step.failed_checks().next()?),
        200..300 if unmet.is_some_and(expects_refusal) => accepted(unmet?),
        200..300 => against_spec(failure.operation(project)?, status, unmet?)?.at(failure),
        _ if !is_unwanted => return None,
        _ if is_gateway(failure) => plain(Environment, "gateway"),
        500.. => match SignalMatch::find(&wording(failure), None) {
            Some(signal) => Finding::of(&signal),
            None => return Some(plain(Unknown, "server_error").at(failure)),
        },
        404 | 410 => not_found(project, failure)?,
        300..400 if unmet.is_some_and(expects_refusal) => plain(Unknown, "redirect_for_refusal").at(failure),
        // Another refusal than the one expected: either side may be wrong.
        _ if unmet.is_some_and(expects_refusal) => return None,
        300..400 => Finding::new(Test, "redirect").at(failure),
        401 | 403 => plain(Test, "not_allowed"),
        409 | 412 | 423 => plain(Data, "conflict").at(failure),
        400.. => plain(Test, "rejected").at(failure),
        _ => return None,
    };
    Some(finding.citing_response(failure))
}

/// Another success than the one expected: the spec says which of the two is right.
fn against_spec(operation: &Operation, status: u16, unmet: &CheckOutcome) -> Option<Finding> {
    let is_declared = |status: String| operation.responses.iter().any(|response| response.status == status);
    let expected = unmet.expected.as_u64().filter(|expected| (200..300).contains(expected))?;
    match (is_declared(status.to_string()), is_declared(expected.to_string())) {
        (true, false) => Some(Finding::new(Test, "other_success").with("status", status)),
        (false, true) => Some(Finding::new(Code, "breaks_spec")),
        _ => None,
    }
}

/// The clause of a check that was designed or written by hand. One that quotes a task says one rule in many ways.
pub(super) fn rule_of(check: &CheckOutcome) -> Option<&str> {
    check.clause.as_deref().filter(|_| check.basis == Basis::File)
}

fn is_unwanted_success(check: &CheckOutcome) -> bool {
    check.actual == "ok" && Check::parse(&check.check).is_ok_and(|check| check.names_outcome())
}

fn expects_refusal(check: &CheckOutcome) -> bool {
    let written = check.check.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.len() == 3);
    let mut statuses = written.filter(|word| word.starts_with(|c: char| c.is_ascii_digit())).peekable();
    !check.check.contains('<') && statuses.peek().is_some() && statuses.all(|status| status.starts_with('4'))
}

fn not_found(project: &Project, failure: &Failure<'_>) -> Option<Finding> {
    let route = route_of(project, failure.step()?)?;
    let (operation, said) = (failure.operation(project), wording(failure));
    let signal =
        operation.map_or_else(|| SignalMatch::off_the_catalogue(&said), |_| SignalMatch::find(&said, Some(404)));
    let on_other_service = || project.catalogue.find_anywhere(&failure.step()?.request.method, &route).pop();
    let finding = match (operation, signal) {
        (Some(operation), _) if !names_a_record(project, operation) => return None,
        (Some(_), Some(signal)) => Finding::of(&signal),
        (Some(_), None) => Finding::new(Data, "missing_record"),
        (None, signal) => match (on_other_service().or_else(|| nearest_operation(project, &route)), signal) {
            (Some(meant), _) => Finding::new(Test, "misspelt_route").with("meant", meant.request()),
            (None, Some(signal)) => Finding::of(&signal),
            (None, None) if !project.knows_its_routes() => return None,
            (None, None) => Finding::new(Test, "unknown_route"),
        },
    };
    Some(finding.at(failure))
}

/// Whether the operation takes an id: in its path, or as a required part of its query or body.
fn names_a_record(project: &Project, operation: &Operation) -> bool {
    let body = operation.body.iter().flat_map(|body| project.catalogue.fields(&body.schema));
    operation.path.contains('{')
        || operation.parameters.iter().any(|parameter| parameter.required && is_id_name(&parameter.name))
        || body.into_iter().any(|field| field.required && is_id_name(&field.name))
}

fn nearest_operation<'a>(project: &'a Project, route: &str) -> Option<&'a Operation> {
    let segments: Vec<&str> = route.split('/').collect();
    let edits = |operation: &Operation| {
        let pairs = operation.path.split('/').zip(&segments).filter(|(known, _)| !known.contains('{'));
        let edits: usize = pairs.map(|(known, written)| strsim::osa_distance(known, written)).sum();
        (operation.path.split('/').count() == segments.len() && (1..=MAX_EDITS).contains(&edits)).then_some(edits)
    };
    let near = project.catalogue.operations.iter().filter_map(|operation| Some((edits(operation)?, operation)));
    near.min_by_key(|(edits, _)| *edits).map(|(_, operation)| operation)
}

/// The texts in the response's body, each on a line, without the names of its fields.
pub(super) fn wording(failure: &Failure<'_>) -> String {
    let mut pending: Vec<&Value> = failure.body().into_iter().collect();
    let mut lines = Vec::new();
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => lines.push(crate::text::printable(text)),
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values()),
            _ => {}
        }
    }
    lines.join("\n")
}
