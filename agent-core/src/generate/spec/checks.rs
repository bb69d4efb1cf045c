//! The checks that generated steps carry.

use serde_json::Value;

use super::names::{is_free_text, is_state, last_fixed};
use super::resources::own_fields;
use super::sample::UNIQUE;
use super::stage::Call;
use crate::case::Method;
use crate::case::{Expectation, Step};
use crate::check::{Check, Comparison, Expr, JsonPath, Subject, Test};
use crate::json::JsonKind;
use crate::outcome::Basis;
use crate::project::{Catalogue, Operation};
use crate::secret::is_secret_name;
use crate::template;

pub(super) fn add(step: &mut Step, checks: impl IntoIterator<Item = Check>) {
    let expectation =
        |check| Expectation { check, clause: None, basis: Basis::File, weight: Default::default(), line: None };
    step.checks.extend(checks.into_iter().map(expectation));
}

fn on(subject: Subject, test: Test) -> Check {
    Check { quantifier: None, left: Expr::Subject(subject), test }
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

/// `body conforms`, if the spec describes the body for each of the statuses.
pub(super) fn conforms(catalogue: &Catalogue, operation: &Operation, statuses: &[u16]) -> Option<Check> {
    let statuses = if statuses.is_empty() { &[200] } else { statuses };
    let is_described = |status: &u16| *status != 204 && catalogue.describes_body(operation, *status);
    (operation.method != Method::HEAD && statuses.iter().all(is_described)).then(|| on(Subject::Body, Test::Conforms))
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

/// That the response of `shown_by` has what `call` sent. Only for values that a server has no reason to rewrite:
/// numbers, booleans, a listed value, free text, or a name that we made up.
pub(super) fn echoes(catalogue: &Catalogue, call: &Call<'_>, shown_by: &Operation) -> Vec<Check> {
    let mut sent = call.inputs.body.as_ref().and_then(Value::as_object);
    if let Some(fields) = sent.filter(|fields| fields.len() == 1) {
        sent = fields.values().find_map(Value::as_object).or(sent);
    }
    let shown = own_fields(catalogue, shown_by, last_fixed(&call.operation.path));
    let echo = |(name, value): (&String, &Value)| {
        let field = shown.iter().find(|field| field.name == *name && field.kind == JsonKind::of(value))?;
        let is_plain = match value {
            Value::String(text) if text.contains(UNIQUE) => template::names(text).is_ok_and(|names| names.len() == 1),
            Value::String(_) => field.values.contains(value) || is_free_text(name),
            other => other.is_number() || other.is_boolean(),
        };
        let is_the_servers = is_state(name) && call.operation.method == Method::POST;
        equals(&field.path, value).filter(|_| is_plain && !is_the_servers && !is_secret_name(name))
    };
    sent.into_iter().flatten().filter_map(echo).collect()
}
