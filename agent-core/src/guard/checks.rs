//! A check reads only what it may, and must be able to fail.

use serde_json::Value;

use super::refusal::{Code, Refusal, refuse};
use super::sending;
use super::view::View;
use crate::case::Repetition;
use crate::check::{Check, Comparison, Expr, Function, Subject, Test};

pub(super) fn guard(view: View<'_>) -> Result<(), Refusal> {
    let mut conditions: Vec<&Check> = view.step.stream_until().into_iter().collect();
    if let Some(Repetition::Poll(poll)) = &view.step.repetition {
        conditions.extend(std::iter::once(&poll.until).chain(&poll.fail_if));
    }
    for check in view.step.checks.iter().map(|expectation| &*expectation.check).chain(conditions) {
        sending::reach(view, &check.variables(), check.subjects())?;
        if holds_anyway(check, &|name| view.capture(name).is_some() || view.task.earlier.variables.contains_key(name)) {
            return refuse(Code::CannotFail, &[("check", check)]);
        }
    }
    Ok(())
}

/// Whether no response could fail the check. `is_observed` tells the variables that come from a response.
pub(crate) fn holds_anyway(check: &Check, is_observed: &dyn Fn(&str) -> bool) -> bool {
    let sides = check.sides();
    check.takes_any_status()
        || sides.iter().any(|side| cannot_fail(side, is_observed) || sides.iter().any(|other| is_opposite(side, other)))
}

/// Whether one of the two holds wherever the other does not.
fn is_opposite(one: &Check, other: &Check) -> bool {
    use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
    one.left == other.left
        && match (&one.test, &other.test) {
            (Test::Exists, Test::Missing) => true,
            (Test::Is(kind), Test::IsNot(same)) => kind == same,
            (Test::Compare(a, value), Test::Compare(b, same)) => {
                value == same && matches!((a, b), (Eq, Ne) | (Gt | Ge, Le) | (Ge, Lt))
            }
            _ => false,
        }
}

fn cannot_fail(check: &Check, is_observed: &dyn Fn(&str) -> bool) -> bool {
    let reads_response = check.subjects().iter().any(|subject| !matches!(subject, Subject::File(_)));
    if !reads_response && !check.variables().iter().any(|name| is_observed(name)) {
        return true;
    }
    match &check.test {
        test if test.right() == Some(&check.left) => true,
        Test::Compare(comparison, Expr::Duration(limit)) if limit.is_zero() => {
            matches!(comparison, Comparison::Ge | Comparison::Gt | Comparison::Ne)
                && check.left == Subject::Duration.into()
        }
        Test::Compare(comparison, Expr::Literal(limit)) => is_below_least(&check.left, *comparison, limit),
        Test::Compare(comparison, right) => match &check.left {
            Expr::Literal(limit) => is_below_least(right, comparison.mirrored(), limit),
            _ => false,
        },
        Test::Contains { negated: false, part: Expr::Literal(part) } => part == "",
        Test::Matches { negated: false, pattern: Expr::Literal(Value::String(pattern)) } => {
            crate::check::regex(pattern).is_ok_and(|regex| ["", "a", "0 \n"].iter().all(|text| regex.is_match(text)))
        }
        Test::Exists => matches!(check.left, Expr::Subject(Subject::HttpStatus | Subject::Duration | Subject::Body)),
        _ => false,
    }
}

/// Whether the check asks for no more than the least value that `expr` can have, as `count(…) >= 0` does.
fn is_below_least(expr: &Expr, comparison: Comparison, limit: &Value) -> bool {
    let least = match expr {
        Expr::Call(Function::Count | Function::Length, ..) | Expr::Subject(Subject::Duration) => 0.0,
        Expr::Subject(Subject::HttpStatus) => 100.0,
        _ => return false,
    };
    limit.as_f64().is_some_and(|limit| match comparison {
        Comparison::Ge => limit <= least,
        Comparison::Gt | Comparison::Ne => limit < least,
        _ => false,
    })
}
