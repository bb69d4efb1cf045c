//! The words that frame a statement, and where each may stand.
//!
//! A word is passed over only where it cannot change the meaning. "Next" may open "next, check X" and not "the next
//! invoice is paid"; 中 may stand in 响应中 and not after 支付.

use super::cursor::Cursor;
use super::mention::subject;
use super::statement::{Last, Progress, is_deadline, is_thing};
use super::syntax::Statement;
use crate::task::reader::names::vocabulary::Vocabulary;
use crate::task::reader::words::class::Class::{self, *};
use crate::task::reader::words::scan::{Form, is_method};
use crate::task::reader::words::token::Token;

/// The progress after `token`, if it can frame the statement here. It brings all of its classes that fit.
pub(crate) fn frame(token: &Token, next: Cursor<'_>, state: &Progress, words: &Vocabulary<'_>) -> Option<Progress> {
    let said = &state.statement;
    let is_before = said.predicates.is_empty();
    let fits = |class: &Class| match is_before {
        true => fits_before(*class, token, next, said, words),
        false => fits_after(*class, token, next, said),
    };
    let classes: Vec<_> = token.classes.iter().copied().filter(fits).collect();
    let is_request = is_method(&token.text) && next.rest.first().is_some_and(|next| next.form == Form::Path);
    if classes.is_empty() || is_request || (token.is(Not) && is_before) {
        return None;
    }
    let mut state = state.clone();
    let statement = &mut state.statement;
    let has = |class| classes.contains(&class);
    statement.topic_is_subject |= state.last == Last::Topic && token.is_any(&[Copula, Modal, Whether]);
    statement.negations += usize::from(has(Lacks));
    statement.may_be_order |= !has_begun(said)
        && said.frame.iter().all(|class| matches!(class, Then | Lead))
        && token.is_any(&[Returns, Be])
        && !token.key.ends_with('s');
    if (has(For) && !has(Copula)) || (has(Of) && !is_before && !token.is_chinese()) {
        state.last = Last::Preposition;
    } else if !classes.iter().all(|class| matches!(class, Filler | Tail | Of | FieldWord)) {
        state.last = Last::Other;
    }
    if has(Copula) && token.is_chinese() {
        // 不能是已取消 can only be about the state.
        statement.frame.retain(|class| *class != Demand);
    }
    statement.frame.extend((token.is(Done) && token.is_chinese()).then_some(Done));
    state.after_name &= classes == [Filler];
    state.after_loose_word = !token.is_chinese() && !token.is_any(&[Copula, Be, Modal, Returns]);
    statement.frame.extend(classes.into_iter().filter(|class| !matches!(class, Filler | Tail)));
    Some(state)
}

fn has_begun(said: &Statement) -> bool {
    !said.subjects.is_empty() || !said.topics.is_empty() || said.has(Pronoun)
}

fn fits_before(class: Class, token: &Token, next: Cursor<'_>, said: &Statement, words: &Vocabulary<'_>) -> bool {
    let has_field = said.topics.iter().flatten().any(|part| !is_thing(part));
    // After a negation these would be what is negated: "do not check", 不一定, "not both".
    let is_plain = said.negations == 0;
    let names_subject = || subject(&mut { next }, words).is_some();
    let picks = || next.rest.first().is_some_and(|next| next.is_any(&[Name, Resource]));
    // A field called `result` or `view` is never passed over.
    let is_field = token.is(Name) && !token.is(Wrapper);
    match class {
        Filler => !is_field && !next.rest.is_empty(),
        Response | Details | Length | Count | Sum => !is_field,
        // 把状态变为… is an order.
        ObjectMarker => next.rest.iter().any(|later| later.is_any(&[Verb, Check, Lookup])),
        Tail => next.rest.is_empty(),
        Lead | Then => {
            !has_begun(said)
                && !said.has_any(&[Copula, Be, Has, Returns])
                && is_plain
                && (token.is(And) || !picks() || names_subject())
        }
        Check | Lookup => {
            is_plain && !is_field && !said.has_any(&[Copula, Be, Has]) && (!has_field || token.is_chinese())
        }
        Demand => is_plain && !(token.is(Filler) && picks()),
        Modal | Both | Every | Any | Whether | Repeat | Lacks => is_plain,
        Neither => is_plain && !has_begun(said),
        Label => has_begun(said) && next.rest.is_empty(),
        Absent => names_subject(),
        // "Is to be paid" is not "is paid".
        Be => said.has(Modal) || !token.text.contains(' '),
        // "The tags include x" is a predicate; "the response includes tags" is not.
        Contains => !has_field,
        Ask | Doubt | Copula | Has | Returns | FailsWith | FieldWord | Of | For | When | Pronoun | Plural
        | Respectively | Again | TypeWord | Sorted => true,
        _ => false,
    }
}

fn fits_after(class: Class, token: &Token, next: Cursor<'_>, said: &Statement) -> bool {
    match class {
        Tail | Whether | FieldWord | TypeWord | ErrorWord | Length | Sorted => true,
        Of => token.is_chinese() || said.topic_follows,
        Filler => !token.is_chinese() && next.rest.first().is_some_and(|next| next.is_any(&[Name, Resource])),
        For => !token.is_chinese(),
        // 1 秒内返回
        Returns => said.predicates.iter().all(is_deadline),
        _ => false,
    }
}
