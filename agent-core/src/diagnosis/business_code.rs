//! What the code and the message inside a 200 say about the cause, in a project that has an `[envelope]`.

use serde_json::Value;

use super::failure::Failure;
use super::finding::{Finding, body_text};
use super::status::wording;
use crate::check::{Check, Comparison, Envelope, Rejection, Reported, Test as Predicate};
use crate::outcome::Category::{Code, Data, Test, Unknown};
use crate::outcome::CheckOutcome;
use crate::project::Project;
use crate::tools::signals::SignalMatch;

/// `None` when the envelope was not the trouble.
pub(super) fn explain(project: &Project, failure: &Failure<'_>) -> Option<Finding> {
    let (envelope, step, body) = (failure.envelope(project)?, failure.step()?, failure.body()?);
    let code = envelope.code_in(body).filter(|_| matches!(step.http_status, Some(200..300)));
    let message = envelope.message_in(body).unwrap_or_default();
    let expects_refusal = step.checks.iter().any(|check| expects_refusal(envelope, check, failure.reported));
    let expects_success = step.failed_checks().any(|check| expects_success(envelope, check));
    let (category, rule) = match failure.reported {
        None if code.is_some() && expects_refusal => {
            let rule = step.failed_checks().find_map(super::status::rule_of).unwrap_or_default();
            return Some(Finding::new(Code, "accepted").at(failure).about(rule).citing_response(failure));
        }
        None => return None,
        Some(Reported::Broken) => match SignalMatch::find(&wording(failure), None) {
            Some(signal) => return Some(Finding::of(&signal).citing_response(failure)),
            None => (Unknown, "fault_inside"),
        },
        Some(Reported::Rejected) if expects_refusal => (Unknown, "other_refusal"),
        Some(Reported::Expired) => (Test, "code_not_allowed"),
        Some(Reported::Rejected) => match Rejection::of(code, message) {
            Rejection::NotLoggedIn | Rejection::Forbidden => (Test, "code_not_allowed"),
            Rejection::NotFound => (Data, "code_missing_record"),
            Rejection::Conflict => (Data, "code_conflict"),
            Rejection::Invalid if expects_success => (Test, "success_refused"),
            Rejection::Invalid => (Test, "code_rejected"),
        },
    };
    let code = code.filter(|code| !code.is_boolean()).map(body_text).unwrap_or_default();
    let said = crate::text::one_line(&format!("{code} {message}"));
    let finding = Finding::new(category, rule).quoting(&crate::text::shorten(said.trim(), 200)).about(code);
    // A dead token is one cause, on however many operations it shows.
    Some(if rule == "code_not_allowed" { finding } else { finding.at(failure) }.citing_response(failure))
}

/// A check that asks for the code of a success. The value is the recorded one, since the check may name a variable.
fn expects_success(envelope: &Envelope, outcome: &CheckOutcome) -> bool {
    let Ok(check) = Check::parse(&outcome.check) else { return false };
    let is_success =
        |code: &Value| envelope.means_success(&check.left, code) || (check.names_outcome() && code == "ok");
    envelope.ok.contains(&check)
        || match (&check.test, &outcome.expected) {
            (Predicate::Compare(Comparison::Eq, _), code) => is_success(code),
            (Predicate::In { negated: false, .. }, Value::Array(codes)) => codes.iter().any(is_success),
            _ => false,
        }
}

/// A check on the outcome, the code or the message that a success would not satisfy.
fn expects_refusal(envelope: &Envelope, outcome: &CheckOutcome, reported: Option<Reported>) -> bool {
    let Ok(check) = Check::parse(&outcome.check) else { return false };
    let is_about_it = check.names_outcome() || envelope.is_judged_by(&check);
    match (reported, outcome.passed) {
        (_, None) => false,
        (_, Some(false)) if expects_success(envelope, outcome) => false,
        (None, Some(passed)) => !passed && is_about_it,
        (Some(_), Some(true)) => is_about_it,
        (Some(_), Some(false)) => is_about_it && !check.names_outcome(),
    }
}
