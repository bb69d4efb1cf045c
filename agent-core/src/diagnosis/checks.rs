//! What a failed check says about the cause, when the call itself worked.

use serde_json::Value;

use super::failure::{Failure, route_of};
use super::finding::{Finding, SAY};
use super::status;
use crate::check::{Check, JsonPath, Segment, Test as Predicate};
use crate::json::{JsonKind, type_name};
use crate::outcome::Category::{Code, Data, Environment, Test, Unknown};
use crate::outcome::{Basis, CheckOutcome, StepOutcome};
use crate::phrases::Lang;
use crate::project::{Access, Field, Project};
use crate::runner::is_gathered;
use crate::tools::signals::SignalMatch;
use crate::words::split_words;

const QUOTED: usize = 5;
const OWNERS: [&str; 5] = ["user", "uid", "owner", "tenant", "customer"];

pub(super) fn explain(project: &Project, failure: &Failure<'_>, lang: Lang) -> Option<Finding> {
    let step = failure.step()?;
    if let Some(finding) = failure.body().filter(|_| step.http_status.is_none()).and_then(of_suite) {
        return Some(finding.at(failure));
    }
    // A failed `always` rule usually means an error inside a 200, and the other failed checks only follow from it.
    let is_hidden_error = step.failed_checks().any(|check| check.basis == Basis::Rule);
    let signal = is_hidden_error.then(|| SignalMatch::find(&status::wording(failure), None)).flatten();
    if let Some(signal) = signal {
        return Some(Finding::of(&signal).citing_response(failure));
    }
    let (first, finding) = step.failed_checks().find_map(|check| Some((check, of_check(project, failure, check)?)))?;
    if is_hidden_error && first.absent && first.near_miss.is_none() {
        return None;
    }
    let subject = Check::parse(&first.check).map(|check| check.left.to_string()).unwrap_or_default();
    // Operations share schemas, so a field that breaks the spec in one way is one cause wherever it shows.
    let violation = first.actual.get(0).and_then(Value::as_str).filter(|_| first.check.ends_with("body conforms"));
    let finding = match violation.and_then(|violation| violation.split_once(": ")) {
        Some((_, what)) if is_missing_field(what, lang) => finding.about(what),
        Some((path, what)) if path.contains('.') => finding.about(path.rsplit('.').next()?).about(what),
        _ => finding.at(failure).about(subject),
    };
    Some(step.failed_checks().take(QUOTED).fold(finding, |finding, check| {
        let key = if check.absent { "found_nothing" } else { "found" };
        finding.citing("check", &SAY.say(lang, key, &[("check", &check.check), ("actual", &check.actual)]))
    }))
}

/// A violation is recorded in the language of the run.
fn is_missing_field(violation: &str, lang: Lang) -> bool {
    let name = violation.split('"').nth(1).unwrap_or_default();
    violation == lang.translate_error(&format!("\"{name}\" is a required property"))
}

/// The result of a `command:` step.
fn of_suite(result: &Value) -> Option<Finding> {
    let failed = result.get("failed_tests")?.as_array()?;
    if result.get("ran")?.as_u64() == Some(0) {
        return Some(Finding::new(Test, "no_tests").citing("junit", &format!("tests: {}", result.get("tests")?)));
    }
    let text = |test: &Value, key| test.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
    // An exception in a test is as likely the test's fault as the service's, but a lost connection is neither's.
    let outage = |test| SignalMatch::find(&text(test, "message"), None).filter(|signal| signal.category == Environment);
    let finding = match outage(failed.first()?).filter(|_| failed.iter().all(|test| outage(test).is_some())) {
        Some(signal) => Finding::of(&signal),
        None => {
            Finding::new(Unknown, "failed_tests").with("n", result.get("failed")?).about(text(failed.first()?, "name"))
        }
    };
    let cite =
        |finding: Finding, test| finding.citing("junit", &format!("{}: {}", text(test, "name"), text(test, "message")));
    Some(failed.iter().take(QUOTED).fold(finding, cite))
}

fn of_check(project: &Project, failure: &Failure<'_>, outcome: &CheckOutcome) -> Option<Finding> {
    let check = Check::parse(&outcome.check).ok()?;
    if check.test == Predicate::Conforms {
        return Some(Finding::new(Code, "breaks_spec"));
    }
    let paths: Vec<&JsonPath> = check.paths().collect();
    let is_mistyped = matches!(check.test, Predicate::Is(_))
        || (matches!(check.test, Predicate::Compare(..))
            && [&outcome.actual, &outcome.expected].iter().all(|value| !value.is_null())
            && type_name(&outcome.actual) != type_name(&outcome.expected));
    let is_response = failure.step()?.http_status.is_some();
    if outcome.absent || outcome.near_miss.is_some() || is_mistyped {
        // The spec describes one page, and the check is about all of them together.
        let operation = failure.operation(project).filter(|_| !failure.body().is_some_and(is_gathered));
        let fields = operation.map(|operation| project.catalogue.response_fields(operation));
        return against_spec(outcome, paths.first()?, &fields.unwrap_or_default());
    }
    let is_log = failure.body().is_some_and(|body| !is_response && body.get("rows").is_none());
    match paths.len() {
        _ if outcome.basis == Basis::Rule || is_log => None,
        0 => None,
        count if is_response && (count > 1 || check.test == Predicate::Holds) => {
            Some(Finding::new(Code, "inconsistent"))
        }
        _ if failure.earlier_steps().iter().chain(failure.step()).any(|step| wrote(project, step)) => {
            Some(Finding::new(Code, "wrong_after_write"))
        }
        _ if paths.iter().any(|path| is_owner_in_list(path)) => Some(Finding::new(Code, "foreign_record")),
        _ => Some(Finding::new(Data, "wrong_data")),
    }
}

/// `$.list[*].userId`. Whose records a list holds is the service's choice, whatever is stored.
fn is_owner_in_list(path: &JsonPath) -> bool {
    let segments = path.segments().unwrap_or_default();
    let is_owner = |name: &str| split_words(name).iter().any(|word| OWNERS.contains(&word.as_str()));
    segments.contains(&Segment::Wildcard) && matches!(segments.last(), Some(Segment::Name(name)) if is_owner(name))
}

/// A field that is absent or of another type: the spec says whether the check or the service is wrong.
fn against_spec(outcome: &CheckOutcome, path: &JsonPath, fields: &[Field]) -> Option<Finding> {
    let any_index = |segment| if matches!(segment, Segment::Index(_)) { Segment::Wildcard } else { segment };
    let general = path.segments().map(|segments| segments.into_iter().map(any_index).collect::<Vec<_>>());
    let written = general.as_deref().map(|segments| JsonPath::from_segments(segments).to_string());
    let field = fields.iter().find(|field| Some(&field.path) == written.as_ref());
    let is_in_list = general.as_ref().is_none_or(|segments| segments.contains(&Segment::Wildcard));
    match (field, &outcome.near_miss) {
        (None, Some(meant)) => Some(Finding::new(Test, "misspelt_field").with("meant", meant)),
        (None, None) => {
            (outcome.absent && written.is_some() && !fields.is_empty()).then(|| Finding::new(Test, "unknown_field"))
        }
        (Some(_), Some(_)) => Some(Finding::new(Code, "breaks_spec")),
        (Some(field), None) if outcome.absent => {
            (field.required && !is_in_list).then(|| Finding::new(Code, "breaks_spec"))
        }
        (Some(field), None) if field.kind == JsonKind::Unknown || is_in_list => None,
        (Some(field), None) if field.kind == JsonKind::of(&outcome.actual) => Some(Finding::new(Test, "wrong_type")),
        (Some(_), None) => Some(Finding::new(Code, "breaks_spec")),
    }
}

fn wrote(project: &Project, step: &StepOutcome) -> bool {
    let route = route_of(project, step).filter(|_| step.success);
    route.is_some_and(|route| project.access_on(step.service.as_deref(), &step.request.method, &route) != Access::Read)
}
