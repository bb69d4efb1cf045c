//! Whether words that were not understood give an order or expect something.

use super::class::Class::{self, *};
use super::scan::Form;
use super::token::Token;

const EXPECTING: [Class; 25] = [
    Check, Whether, Doubt, Modal, Copula, Be, Has, Contains, Lacks, Returns, FailsWith, Not, Same, Different, Valid,
    Exists, Missing, Empty, NotEmpty, Starts, Ends, Unique, Ascending, Descending, Outcome,
];

pub(super) const DEMANDING: [Class; 6] = [Check, Whether, Doubt, Modal, Returns, FailsWith];

/// What kind of thing a run of words is.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Signs {
    pub expects: bool,
    pub acts: bool,
    /// It acts, and may do more than read.
    pub changes: bool,
    pub cleans: bool,
    pub names_field: bool,
    /// How many words it has besides literals.
    pub words: usize,
}

impl Signs {
    pub(super) fn of(tokens: &[Token]) -> Self {
        let outside = outside_brackets(tokens);
        let lead = outside.iter().position(|token| {
            !token.is_any(&[Filler, Lead, Then, Again, Finally, Polite]) || token.is_any(&[Act, Scene])
        });
        let order = order(&outside, lead);
        let sets_scene =
            outside.iter().enumerate().any(|(at, token)| token.is(Scene) && (token.is_chinese() || Some(at) == lead));
        let acts = order.is_some() || sets_scene;
        let only_reads = |verb: &&Token| !verb.is_chinese() && !verb.is_any(&[Act, Remove, Clean, Verb]);
        let changes = sets_scene || order.and_then(|at| outside.get(at)).is_some_and(|verb| !only_reads(verb));
        let expects = match order {
            Some(order) => order_expects(&outside, order),
            None => outside.iter().any(|token| is_expecting(token)),
        };
        let compares = !changes
            && !outside.iter().any(|token| acts && token.is(Subordinator))
            && outside.iter().any(|token| token.is_any(&[Eq, Ne, Gt, Ge, Lt, Le]));
        let has = |class| outside.iter().any(|token| token.is(class));
        Self {
            expects: expects || compares,
            acts,
            changes,
            cleans: acts && (has(Clean) || (has(Remove) && has(Finally))),
            names_field: outside.iter().any(|token| token.is_any(&[Name, Http, Duration]) && !token.is(Filler)),
            words: outside.iter().filter(|token| token.form == Form::Word).count(),
        }
    }

    /// It could be a sentence of its own.
    pub(super) fn stands(self) -> bool {
        self.expects || self.acts
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            expects: self.expects || other.expects,
            acts: self.acts || other.acts,
            changes: self.changes || other.changes,
            cleans: self.cleans || other.cleans,
            names_field: self.names_field || other.names_field,
            words: self.words + other.words,
        }
    }
}

fn is_expecting(token: &Token) -> bool {
    token.is_any(&EXPECTING) && (!token.is_idle() || token.is(Outcome))
}

/// Within an order, "as", "the same", "until it is" and 为 describe what is to be done, and a last 验证 says only why.
fn order_expects(tokens: &[&Token], order: usize) -> bool {
    let reads = tokens.get(order).is_some_and(|verb| verb.is(Lookup));
    let last_attribute = tokens.iter().rposition(|token| token.is(Of));
    let (mut describes, mut is_done) = (false, false);
    tokens.iter().enumerate().filter(|(at, _)| *at != order).any(|(at, token)| {
        describes |= token.is(Subordinator);
        is_done |= at > order && token.is(Scene) && token.is_chinese();
        let demands =
            token.is_any(&DEMANDING) && !token.is(ObjectMarker) && !(token.is(Check) && at + 1 == tokens.len());
        // 关闭后状态变为 closed and 再查状态为 closed state an outcome with no modal verb.
        let states = match token.is_chinese() {
            true if is_done => {
                is_expecting(token) && !token.is_any(&[For, ObjectMarker]) || token.is(Copula) && !token.is(For)
            }
            true => {
                token.is(Outcome)
                    || (Some(at) > last_attribute
                        && (token.is(Valid) || (reads && token.is_any(&[Copula, Same]) && at > order)))
            }
            false => token.is(Finite) && !describes,
        };
        demands || states
    })
}

/// Where the verb is that tells someone to do something. In English it leads; in Chinese its setting may come first.
fn order(tokens: &[&Token], lead: Option<usize>) -> Option<usize> {
    let mut is_reported = false;
    tokens.iter().enumerate().position(|(at, token)| {
        // "Fetching X" is a subject, and "get a 404" an outcome.
        let gets_number = token.is(Returns)
            && tokens
                .iter()
                .skip(at + 1)
                .find(|word| !word.is(Filler))
                .is_some_and(|word| word.number().is_some() || word.is_any(&[Http, Status, ErrorWord, StatusWord]));
        let is_inflected =
            ["ing", "ed"].iter().any(|end| token.text.split(' ').next().is_some_and(|word| word.ends_with(end)));
        let looks = token.is(Lookup)
            && (token.is_chinese() || !(is_inflected || gets_number || token.is(Be) && token.key != "read"));
        let is_verb = token.is_any(&[Act, Remove, Clean, Verb]) || looks;
        let is_noun = match tokens.get(at + 1) {
            Some(next) if token.is_chinese() => next.is_any(&[Of, Outcome, Noun, Response]) && !next.is(Lookup),
            Some(next) => next.is_any(&[Modal, Copula, Name]) && !next.is_any(&[Resource, As, Filler]),
            // "199 and change" orders nothing.
            None => !token.is_chinese() && !token.is(Clean) && !token.text.contains(' '),
        };
        let follows_and =
            at.checked_sub(1).and_then(|at| tokens.get(at)).is_some_and(|word| word.is_any(&[And, Comma, Then]));
        let is_order = is_verb && !is_reported && !is_noun && (token.is_chinese() || Some(at) == lead || follows_and);
        is_reported |= token.is_any(&[Modal, Outcome, Not, Whether, Has]) || (token.is(Copula) && !token.is(For));
        is_order
    })
}

/// Brackets hold asides, such as a time limit, unless they hold an expectation of their own.
fn outside_brackets(tokens: &[Token]) -> Vec<&Token> {
    let mut depth = 0_usize;
    let outside = tokens.iter().filter(|token| {
        depth = (depth + usize::from(token.is(Open))).saturating_sub(usize::from(token.is(Close)));
        depth == 0 || token.is_any(&[Modal, Check, Whether])
    });
    outside.collect()
}
