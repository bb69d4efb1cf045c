//! Numbers the calls of a reading, and finds those that text which was not understood surely names.

use std::collections::HashMap;

use super::class::Class::*;
use super::context::{Context, Draft, Occasion};
use super::cursor::Cursor;
use super::interpret::call;
use super::mention::{is_id, subject};
use super::request::{unfilled, writes};
use super::scan::Form;
use super::scope::hedges;
use super::signs::Signs;
use super::syntax::Mention;
use super::token::Token;
use super::vocabulary::Vocabulary;
use crate::check::{Check, Expr, Segment, Subject, Test};
use crate::task::{Borrow, Call, Claim};

#[derive(Default)]
pub(super) struct Calls {
    pub list: Vec<Call>,
    numbers: HashMap<(usize, std::string::String, Option<std::string::String>), usize>,
}

impl Calls {
    pub(super) fn number(&mut self, occasion: &Occasion) -> usize {
        let Occasion { call, writes } = occasion;
        let key = (
            *writes,
            format!("{} {} {:?}", call.method, call.target, (&call.headers, &call.body, call.follow_redirects)),
            call.identity.clone(),
        );
        *self.numbers.entry(key).or_insert_with(|| {
            self.list.push(call.clone());
            self.list.len() - 1
        })
    }

    /// A comparison of two calls is turned round if need be, since only the later one can see the other's value.
    pub(super) fn claim(&mut self, draft: Draft) -> Option<Claim> {
        let own = self.number(&draft.on);
        let Some((other, theirs)) = draft.borrow else {
            return Some(Claim { call: own, check: draft.check, rule: draft.rule, borrow: None });
        };
        let other = self.number(&other);
        let (Expr::Subject(Subject::Path(ours)), Test::Compare(comparison, _)) = (draft.check.left, draft.check.test)
        else {
            return None;
        };
        let (call, left, comparison, lender, path) = if other < own {
            (own, ours, comparison, other, theirs)
        } else {
            (other, theirs, comparison.mirrored(), own, ours)
        };
        let names = path
            .segments()?
            .into_iter()
            .filter_map(|segment| if let Segment::Name(name) = segment { Some(name) } else { None });
        let name = names.collect::<Vec<_>>().join("_").replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let variable = format!("call{}_{name}", lender + 1);
        let test = Test::Compare(comparison, Expr::Variable(variable.clone()));
        let check = Check { quantifier: None, left: Expr::Subject(Subject::Path(left)), test };
        Some(Claim { call, check, rule: None, borrow: Some(Borrow { variable, call: lender, path }) })
    }
}

/// Moves `context` past text that was not understood, and gives the calls that the text is surely about.
pub(super) fn pass_unknown(tokens: &[Token], context: &mut Context, words: &Vocabulary<'_>) -> Vec<Occasion> {
    (context.previous, context.repeatable) = (None, None);
    let signs = Signs::of(tokens);
    // Words about how to send a request would make it another request.
    let says_how = tokens.iter().any(|token| {
        token.is_any(&[Anonymous, BadCredentials, AsEnd, Identity, Header, WithHeader]) && !token.is(Response)
            || matches!(token.form, Form::Json(_)) && !signs.expects
    });
    let (mut calls, mut unplaced) = (Vec::new(), false);
    let mut cursor = Cursor { rest: tokens };
    while let Some(first) = cursor.rest.first() {
        let before = tokens.get(..tokens.len() - cursor.rest.len()).unwrap_or_default();
        let Some(mention) = subject(&mut cursor, words) else {
            cursor.next();
            continue;
        };
        let leads = before.iter().all(|token| {
            token.is_any(&[Filler, Lead, Check, Lookup, Whether, Copula, Then, For, Name, Of]) && !token.is(Not)
        });
        let is_sure = match &mention {
            Mention::Request(request) => {
                let is_complete = cursor.rest.first().is_none_or(|next| {
                    next.is_any(&[Modal, Returns, Copula, Of, Not, Has, Contains, Whether, Name, Response])
                });
                let is_wanted =
                    if writes(request) { leads && !hedges(tokens) } else { leads || first.form != Form::Path };
                is_complete
                    && is_wanted
                    && unfilled(&request.target).is_none()
                    && !(writes(request)
                        && request.body.is_none()
                        && words.operation(request).is_none_or(|op| op.body.is_some()))
            }
            Mention::Id { id, thing: Some(_) } => {
                !first.is(Name) || leads && context.current.is_empty() || words.settle(id, None, None).is_some()
            }
            Mention::Id { id, thing: None } => {
                words.settle(id, None, None).is_some()
                    || (leads
                        && before.iter().all(|t| !t.is(Name) || before.last().is_some_and(|t| t.is(Of)))
                        && first.form == Form::Code
                        && is_id(first))
            }
        };
        match call(&mention, None, words).filter(|_| is_sure) {
            Some(call) if !calls.contains(&call) => calls.push(call),
            Some(_) => {}
            None => {
                unplaced |= leads && !before.iter().any(|token| token.is_any(&[Name, Copula]))
                    || matches!(mention, Mention::Request(_) | Mention::Id { thing: Some(_), .. }) && !first.is(Name)
            }
        }
    }
    if signs.changes || says_how || unplaced || (context.identity.is_some() && !calls.is_empty()) {
        context.current.clear();
        context.lost = true;
        return Vec::new();
    }
    if calls.is_empty() {
        return if context.lost || context.acted { Vec::new() } else { context.current.clone() };
    }
    let mut subjects: Vec<_> = calls.into_iter().map(|call| context.occasion(call)).collect();
    let leads = tokens
        .iter()
        .find(|token| !token.is_any(&[Filler, Lead, Check, Whether]))
        .is_some_and(|token| token.is_literal() || token.is(Resource));
    let earlier: Vec<_> = context
        .current
        .iter()
        .filter(|one| !leads && !subjects.contains(one) && tokens.iter().any(|t| t.is(Pronoun)))
        .cloned()
        .collect();
    context.turn_to(subjects.clone());
    // With two subjects in unknown words, a later statement could be about either or both.
    context.lost = subjects.len() + earlier.len() > 1;
    subjects.splice(..0, earlier);
    subjects
}
