//! The checks that generated steps carry.

use serde_json::Value;

use super::context::Context;
use crate::case::{Capture, Expectation, Method, Step, Weight};
use crate::check::{Check, Comparison, Expr, JsonPath, Subject, Test};
use crate::project::{Catalogue, Operation};

/// The statuses with which services turn down what a request holds or names.
pub(super) const REFUSALS: [u16; 9] = [400, 403, 404, 409, 410, 412, 413, 415, 422];

pub(super) fn add(step: &mut Step, checks: impl IntoIterator<Item = Check>) {
    weigh(step, checks, Weight::Full, "");
}

/// `clause` says in words what the checks are about; failures and notes are grouped by it.
pub(super) fn weigh(step: &mut Step, checks: impl IntoIterator<Item = Check>, weight: Weight, clause: &str) {
    let clause = (!clause.is_empty()).then(|| crate::text::printable(clause).replace(['\n', '\t'], " "));
    let expectation = |check| Expectation { clause: clause.clone(), weight, ..Expectation::new(check) };
    step.checks.extend(checks.into_iter().map(expectation));
    // What the case is about comes first, since a failure is reported by its first check.
    step.checks.sort_by_key(|own| matches!(own.weight, Weight::Guard | Weight::Premise));
}

pub(super) fn capture(name: &str, from: &str, optional: bool) -> Option<Capture> {
    Some(Capture {
        name: name.to_owned(),
        from: Expr::parse_capture(from).ok()?,
        regex: None,
        secret: false,
        when: Vec::new(),
        optional,
    })
}

fn on(subject: Subject, test: Test) -> Check {
    Check { quantifier: None, left: Expr::Subject(subject), test }
}

pub(super) fn exists(left: Expr) -> Check {
    Check { quantifier: None, left, test: Test::Exists }
}

pub(super) fn any(checks: impl IntoIterator<Item = Check>) -> Option<Check> {
    checks.into_iter().reduce(Check::or)
}

pub(super) fn outcome(word: &str) -> Check {
    on(Subject::Outcome, Test::Compare(Comparison::Eq, Expr::Literal(word.into())))
}

pub(super) fn not_broken() -> [Check; 1] {
    [on(Subject::Outcome, Test::Compare(Comparison::Ne, Expr::Literal("broken".into())))]
}

/// Any success, when `statuses` is empty.
pub(super) fn status(statuses: &[u16]) -> Check {
    let test = match statuses {
        [] => Test::Compare(Comparison::Eq, Expr::StatusClass(2)),
        [only] => Test::Compare(Comparison::Eq, Expr::Literal((*only).into())),
        several => Test::In { negated: false, list: Expr::Literal(several.into()) },
    };
    on(Subject::HttpStatus, test)
}

/// Success as the service means it. Which status that comes with is a matter of conformance.
pub(super) fn succeeds(operation: &Operation) -> Check {
    let statuses = successes(operation);
    if statuses.iter().any(|status| *status >= 300) { status(&statuses) } else { outcome("ok") }
}

/// That a refusal has one of the usual statuses but none of `others`, and is not about a dead token. A 405, a 429 or
/// a proxy's 407 says nothing of the input that was varied.
pub(super) fn not_for_another_reason(context: &Context<'_>, others: &[u16]) -> Vec<Check> {
    let expired = context.project.envelope.iter().flat_map(|envelope| &envelope.expired);
    let negated = expired.filter_map(|check| {
        let test = match check.test.clone() {
            Test::Compare(Comparison::Eq, value) => Test::Compare(Comparison::Ne, value),
            Test::In { negated, list } => Test::In { negated: !negated, list },
            _ => return None,
        };
        let absent = Check { test: Test::Missing, ..check.clone() };
        Some(Check::parse("http_status != 200").ok()?.or(Check { test, ..check.clone() }).or(absent))
    });
    let usual: Vec<u16> = REFUSALS.into_iter().filter(|status| !others.contains(status)).collect();
    let statuses = on(Subject::HttpStatus, Test::Compare(Comparison::Lt, Expr::Literal(400.into()))).or(status(&usual));
    std::iter::once(statuses).chain(negated).collect()
}

/// That the request was not refused with one of `statuses`; under an envelope, in any way. A dead token or a rate
/// limit is no such refusal.
pub(super) fn not_refused(context: &Context<'_>, statuses: &[u16]) -> Option<Check> {
    let Some(envelope) = &context.project.envelope else {
        return Some(on(Subject::HttpStatus, Test::In { negated: true, list: Expr::Literal(statuses.into()) }));
    };
    let accepted = on(Subject::Outcome, Test::Compare(Comparison::Ne, Expr::Literal("rejected".into())));
    any([accepted, status(&[401, 429])].into_iter().chain(envelope.expired.iter().cloned()))
}

/// A read finds no such thing. Inside an envelope, a success without data says that too.
pub(super) fn nothing_there(context: &Context<'_>, reader: &Operation, noun: &str) -> Vec<Check> {
    let place = context.resources.own_place(reader, noun);
    let empty = Check::parse(&format!(r#"outcome == "rejected" or {place} == null or {place} missing"#)).ok();
    let listed = documented(reader, &[404, 410]);
    match &context.project.envelope {
        Some(_) if place != "$" => {
            empty.into_iter().chain(not_broken()).chain(not_for_another_reason(context, &[])).collect()
        }
        // Some services do not tell a stranger whether a thing exists.
        None if !listed.is_empty() => vec![status(&[listed, documented(reader, &[403])].concat())],
        _ => [outcome("rejected")].into_iter().chain(not_for_another_reason(context, &[])).collect(),
    }
}

/// The operation's 2xx statuses, or its redirects when it has none.
pub(super) fn successes(operation: &Operation) -> Vec<u16> {
    let of_class = |class: char| operation.responses.iter().filter(move |response| response.status.starts_with(class));
    let class = if of_class('2').next().is_some() { '2' } else { '3' };
    of_class(class).map(|response| response.status.parse().ok()).collect::<Option<_>>().unwrap_or_default()
}

/// Those of `statuses` that the operation lists by number.
pub(super) fn documented(operation: &Operation, statuses: &[u16]) -> Vec<u16> {
    let is_listed = |status: &u16| operation.responses.iter().any(|response| response.status == status.to_string());
    statuses.iter().copied().filter(is_listed).collect()
}

/// `body conforms`, for those of the statuses whose body the spec describes.
pub(super) fn conforms(catalogue: &Catalogue, operation: &Operation, statuses: &[u16]) -> Option<Check> {
    let statuses = if statuses.is_empty() { &[200] } else { statuses };
    let is_described = |status: &u16| *status != 204 && catalogue.describes_body(operation, *status);
    let described: Vec<u16> = statuses.iter().copied().filter(is_described).collect();
    let check =
        (operation.method != Method::HEAD && !described.is_empty()).then(|| on(Subject::Body, Test::Conforms))?;
    Some(if described == statuses { check } else { unless_another(&described, check) })
}

/// The check, for a response with one of these statuses.
pub(super) fn unless_another(statuses: &[u16], check: Check) -> Check {
    on(Subject::HttpStatus, Test::In { negated: true, list: Expr::Literal(statuses.into()) }).or(check)
}

/// The headers that the spec requires with each of the statuses.
pub(super) fn headers(operation: &Operation, statuses: &[u16]) -> Vec<Check> {
    let lists: Vec<_> = statuses.iter().filter_map(|s| operation.response(*s)).map(|r| &r.required_headers).collect();
    let is_common = |name: &&String| lists.iter().all(|list| list.contains(name));
    let common = lists.first().copied().into_iter().flatten().filter(is_common);
    common.filter_map(|name| Check::parse(&format!("header.{name} exists")).ok()).collect()
}

pub(super) fn equals(path: &str, value: &Value) -> Option<Check> {
    let subject = Subject::Path(JsonPath::parse(path).ok()?);
    Some(on(subject, Test::Compare(Comparison::Eq, Expr::Literal(value.clone()))))
}
