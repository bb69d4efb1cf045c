//! Numbers the calls of a reading, and finds the reads that unread words name.

use std::collections::HashMap;

use super::scope::HEDGES;
use crate::check::{Check, Expr, Segment, Subject, Test};
use crate::task::reader::grammar::cursor::Cursor;
use crate::task::reader::grammar::mention::subject;
use crate::task::reader::grammar::request::unfilled;
use crate::task::reader::grammar::syntax::Mention;
use crate::task::reader::meaning::context::{Context, Draft, Occasion};
use crate::task::reader::meaning::interpret::call;
use crate::task::reader::names::vocabulary::Vocabulary;
use crate::task::reader::words::class::Class::*;
use crate::task::reader::words::scan::Form;
use crate::task::reader::words::token::Token;
use crate::task::{Borrow, Call, Claim};

#[derive(Default)]
pub(crate) struct Calls {
    pub list: Vec<Call>,
    /// By the writes before a call, and by what it sends to whom.
    numbers: HashMap<(usize, std::string::String), usize>,
}

impl Calls {
    pub(crate) fn number(&mut self, occasion: &Occasion) -> usize {
        let Occasion { call, writes } = occasion;
        let Call { service, method, target, headers, body, follow_redirects, identity, .. } = call;
        let key = (*writes, format!("{:?}", (service, method, target, headers, body, follow_redirects, identity)));
        *self.numbers.entry(key).or_insert_with(|| {
            self.list.push(call.clone());
            self.list.len() - 1
        })
    }

    /// A comparison of two calls is turned round if need be, since only the later one can see the other's value.
    pub(crate) fn claim(&mut self, draft: Draft) -> Option<Claim> {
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

/// The reads that unread words surely name. Their shapes may show the fields that the words are about.
pub(crate) fn named_reads(tokens: &[Token], context: &Context, words: &Vocabulary<'_>) -> Vec<Occasion> {
    // Words about how to send a request would make it another request.
    let says_how = |token: &Token| {
        token.is_any(&[Anonymous, BadCredentials, AsEnd, Identity, WithHeader]) || matches!(token.form, Form::Json(_))
    };
    if context.identity.is_some() || tokens.iter().any(says_how) {
        return Vec::new();
    }
    let (mut reads, mut cursor) = (Vec::new(), Cursor { rest: tokens });
    while let Some(first) = cursor.rest.first() {
        if reads.is_empty() && (first.is_any(&[Not, Act, Remove, Verb]) || first.is_any(&HEDGES)) {
            break;
        }
        let Some(mention) = subject(&mut cursor, words) else {
            cursor.next();
            continue;
        };
        let opens = reads.is_empty() && context.current.is_empty();
        let is_sure = match &mention {
            // Further on, a path alone may be a value: "redirects to /login".
            Mention::Request(request) => unfilled(&request.target).is_none() && (opens || first.form != Form::Path),
            Mention::OfTwo(_) | Mention::Earlier(_) => false,
            Mention::Id { id, thing } => {
                words.settle(id, None, None).is_some() || (thing.is_some() && first.is(Resource))
            }
        };
        let read = call(&mention, None, words).filter(|call| is_sure && !call.may_write());
        reads.extend(read.map(|call| Occasion { call, writes: context.writes }));
    }
    reads
}
