//! What looks clear clause by clause, and is not once the whole task is in view.

use std::cmp::Ordering;

use serde_json::Value;

use crate::check::{Comparison, Expr, JsonPath, Subject, Test};
use crate::json;
use crate::task::reader::grammar::request::writes;
use crate::task::reader::grammar::syntax::Part;
use crate::task::reader::meaning::context::{Draft, Found, Occasion, Sense};
use crate::task::reader::words::class::Class;
use crate::task::reader::words::scan::Form;
use crate::task::reader::words::token::Token;

/// A correction such as "no, 199" or 应该没有 has at most this many tokens.
const LONGEST_CORRECTION: usize = 4;
/// How many clauses on each side can correct or contradict one. It keeps a long task from costing quadratic time.
const NEAR: usize = 64;

/// Takes the meaning from each clause that the rest of the task puts in doubt.
pub(crate) fn withdraw_all(found: &mut [Found], tokens: &[Token]) {
    let is_test = found.iter().any(Found::claims);
    // An unread clause may be the claim that a subject is waiting for, and keeps the task from passing anyway.
    let is_whole = found.iter().all(|one| !matches!(one.sense, None | Some(Sense::Awaited)));
    let is_overturned =
        |one: &Found| one.sense.is_none() && one.own(tokens).iter().any(|token| token.is(Class::Reversal));
    if found.iter().any(is_overturned) {
        found.iter_mut().for_each(|one| drop(one.sense.take_if(|sense| *sense != Sense::Directive)));
    }
    let is_doubtful = |at: usize| {
        let Some((before, [one, after @ ..])) = found.split_at_checked(at) else { return false };
        let near = || before.iter().rev().take(NEAR).chain(after.iter().take(NEAR));
        match &one.sense {
            Some(Sense::Claims(drafts)) => {
                near().flat_map(Found::drafts).any(|other| drafts.iter().any(|own| contradicts(own, other)))
                    || after.iter().take(NEAR).any(|later| corrects(later, one, tokens))
            }
            // "What is the amount?" is answered by fetching it; "check the amount" is not.
            Some(Sense::Announcement(_)) if !is_test && only_looks(one) => false,
            Some(Sense::Announcement(paths)) => {
                !one.subjects.iter().all(|subject| paths.iter().all(|path| is_checked(subject, path, after)))
            }
            Some(Sense::Action) => {
                is_test && is_whole && !one.subjects.iter().all(|own| is_used(own, one, before, after))
            }
            _ => false,
        }
    };
    let doubtful: Vec<bool> = (0..found.len()).map(is_doubtful).collect();
    found
        .iter_mut()
        .zip(doubtful)
        .filter(|(_, is_doubtful)| *is_doubtful)
        .for_each(|(one, _)| (one.sense, one.is_cause) = (None, true));
}

fn only_looks(one: &Found) -> bool {
    one.statement
        .as_ref()
        .is_some_and(|said| said.has(Class::Ask) || (said.has(Class::Lookup) && !said.has(Class::Check)))
}

fn is_checked(subject: &Occasion, path: &JsonPath, after: &[Found]) -> bool {
    let reads = |draft: &Draft| {
        let is_path = |expr: &&Expr| matches!(expr, Expr::Subject(Subject::Path(own)) if own == path);
        (draft.on == *subject && draft.check.expressions().iter().any(is_path))
            || draft.borrow.as_ref().is_some_and(|(lender, lent)| lender == subject && lent == path)
    };
    after.iter().flat_map(Found::drafts).any(reads)
}

/// In "A is paid. Check B as well", B is fetched and nothing is asked of it.
fn is_used(subject: &Occasion, one: &Found, before: &[Found], after: &[Found]) -> bool {
    let checks = |other: &Found| {
        other
            .drafts()
            .iter()
            .any(|draft| draft.on == *subject || draft.borrow.as_ref().is_some_and(|(lender, _)| lender == subject))
    };
    let is_acted_on = |other: &Found| {
        other.write().is_some_and(|write| {
            write.call.target.starts_with(&subject.call.target)
                && write.call.arguments.values().eq(subject.call.arguments.values())
        })
    };
    // "The amount is 5. The order is X." only says what the claim was about.
    let only_names = one.statement.as_ref().is_some_and(|said| said.frame.is_empty());
    writes(&subject.call)
        || after.iter().any(|other| checks(other) || is_acted_on(other))
        || (only_names && before.iter().any(checks))
}

/// Two claims that cannot both hold are a correction or a report: "expected 199, got 200".
fn contradicts(one: &Draft, other: &Draft) -> bool {
    let is_same_value = one.on == other.on
        && one.check.left == other.check.left
        && one.check.quantifier.is_none()
        && other.check.quantifier.is_none();
    is_same_value && (rules_out(&one.check.test, &other.check.test) || rules_out(&other.check.test, &one.check.test))
}

fn rules_out(exact: &Test, other: &Test) -> bool {
    let (Test::Compare(Comparison::Eq, Expr::Literal(value)), Test::Compare(comparison, Expr::Literal(bound))) =
        (exact, other)
    else {
        return false;
    };
    let order = match (value, bound) {
        (Value::Number(value), Value::Number(bound)) => json::compare(value, bound),
        _ => None,
    };
    match comparison {
        Comparison::Eq => !json::same(value, bound),
        Comparison::Ne => json::same(value, bound),
        Comparison::Gt => order.is_some_and(Ordering::is_le),
        Comparison::Ge => order.is_some_and(Ordering::is_lt),
        Comparison::Lt => order.is_some_and(Ordering::is_ge),
        Comparison::Le => order.is_some_and(Ordering::is_gt),
    }
}

/// Whether unread words may take a claim back: they speak of its field again, or are a bare denial or value.
fn corrects(later: &Found, claim: &Found, tokens: &[Token]) -> bool {
    let (None, Some(said)) = (&later.sense, &claim.statement) else { return false };
    let own = later.own(tokens);
    let is_topic = |token: &Token| {
        token.is(Class::Name)
            && said.topics.iter().flatten().any(|part| matches!(part, Part::Name(word) if word.key == token.key))
    };
    let is_nameless = !own.iter().any(|token| token.is(Class::Name) || token.form == Form::Path);
    let is_bare = own.len() <= LONGEST_CORRECTION && !own.iter().any(Token::is_unknown);
    let denies = own.iter().take(2).any(|token| token.is(Class::Not)) && !claim.is_about_status();
    let is_elsewhere = later.subjects.iter().any(|subject| !claim.subjects.contains(subject));
    let is_answer = denies || (is_bare && own.iter().any(|token| token.is(Class::Not) || token.number().is_some()));
    !is_elsewhere && (own.iter().any(is_topic) || (is_nameless && is_answer))
}
