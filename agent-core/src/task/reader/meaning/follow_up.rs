//! After "cancel order X", words with no subject are about the answer to that action, or about the order as it is now.
//!
//! The status, the outcome, the headers and the envelope are the answer's. A read that nobody named has them too, and
//! must never stand in for the action.

use super::aspect::{is_outcome, operands, status};
use super::context::{Context, Draft, Occasion, Sense, Understood};
use super::interpret::{about, conclude, sibling};
use crate::check::{JsonPath, Segment, Subject, Wrapping};
use crate::task::Call;
use crate::task::reader::grammar::statement::is_thing;
use crate::task::reader::grammar::syntax::{Operand, Said, Statement};
use crate::task::reader::names::vocabulary::Vocabulary;
use crate::task::reader::words::class::Class::*;
use crate::task::reader::words::lexicon::{LEXICON, key};
use crate::task::reader::words::token::Token;

/// After one of these, "it should be rejected" says that the action worked.
const REFUSING: [&str; 5] = ["reject", "refuse", "deny", "decline", "fail"];

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Answer,
    Thing,
    Either,
}

/// The meaning of a statement that names no subject, while `action` is the latest that was named.
pub(super) fn interpret(
    statement: &Statement,
    action: &Occasion,
    context: &Context,
    words: &Vocabulary<'_>,
) -> Option<Understood> {
    let outcome = outcome_word(statement).filter(|word| !is_done_by(action, word, words));
    if outcome.is_some_and(|word| may_be_a_state(word, action, words)) {
        return None;
    }
    if let Some(answered) = of_answer(statement, outcome.is_some(), action, context, words) {
        return Some(answered);
    }
    let mut understood = about(statement, context, words)?;
    let is_existence = statement.topics.iter().flatten().all(is_thing)
        && statement.predicates.iter().any(|predicate| matches!(predicate.test, Said::Exists));
    let is_astray = |draft: &Draft| draft.on != *action && sides(draft, words).iter().any(|side| *side != Side::Thing);
    understood.after.has_moved_on |= is_existence || statement.has(Then);
    (is_existence || !drafts(&understood).iter().any(is_astray)).then_some(understood)
}

fn of_answer(
    statement: &Statement,
    is_outcome: bool,
    action: &Occasion,
    context: &Context,
    words: &Vocabulary<'_>,
) -> Option<Understood> {
    // "Delete X, then the code is 404" and "delete X, it should be not found" may be about a later request.
    let is_later = context.has_moved_on || statement.has_any(&[Then, Again, When]);
    let is_of_thing = statement.has(Pronoun) || statement.topics.iter().flatten().any(is_thing);
    let is_a_word = statement.topics.is_empty()
        && operands(statement).any(|operand| matches!(operand, Operand::Text(_)) && status(operand).is_some());
    let is_several = context.is_unsure || statement.has_any(&[Plural, Both, Neither]);
    if is_later || is_several || ((is_of_thing || is_a_word) && !is_outcome) {
        return None;
    }
    let after = Context { current: vec![action.clone()], acted: true, ..context.clone() };
    let understood = conclude(statement, vec![action.clone()], context, after, words)?;
    let sides: Vec<_> = drafts(&understood).iter().flat_map(|draft| sides(draft, words)).collect();
    (!sides.is_empty() && sides.iter().all(|side| *side == Side::Answer)).then_some(understood)
}

fn drafts(understood: &Understood) -> &[Draft] {
    if let Sense::Claims(drafts) = &understood.sense { drafts } else { &[] }
}

/// The word of a statement that says only "is refused" or "succeeds". "Is OK" may appeal to the rules instead.
fn outcome_word(statement: &Statement) -> Option<&Token> {
    let is_bare = statement.topics.iter().flatten().all(is_thing) && !statement.has_any(&[Returns, Response]);
    match operands(statement).collect::<Vec<_>>().as_slice() {
        [operand @ Operand::Text(word)] if is_bare && is_outcome(operand) && !word.is(Valid) => Some(word),
        _ => None,
    }
}

fn is_refusal(word: &Token) -> bool {
    LEXICON.statuses.get(&word.key).is_some_and(|outcome| outcome == "rejected")
}

fn is_done_by(action: &Occasion, word: &Token, words: &Vocabulary<'_>) -> bool {
    let own = words.by_id.iter().filter(|by_id| Some(&by_id.operation.id) == action.call.operation.as_ref());
    is_refusal(word) && own.flat_map(|by_id| &by_id.verbs).any(|verb| REFUSING.contains(&verb.as_str()))
}

/// "Retry job 7, it should succeed" may be said of the job.
fn may_be_a_state(word: &Token, action: &Occasion, words: &Vocabulary<'_>) -> bool {
    let read = sibling(&action.call, None, words);
    let slots = || read.iter().chain([&action.call]).flat_map(|call| &words.fields(call).slots);
    let has = |state: &str| slots().any(|slot| slot.value(state).is_some());
    has(&word.key) || (!is_refusal(word) && has("failed"))
}

fn sides(draft: &Draft, words: &Vocabulary<'_>) -> Vec<Side> {
    let side = |subject: &Subject| match subject {
        Subject::Path(path) => Some(side_of(path, &draft.on.call, words)),
        Subject::File(_) => None,
        _ => Some(Side::Answer),
    };
    draft.check.subjects().into_iter().filter_map(side).collect()
}

/// With no `[envelope]`, the names at the top of the response show whether it has one.
fn side_of(path: &JsonPath, call: &Call, words: &Vocabulary<'_>) -> Side {
    if words.project.envelope_of(call.service.as_deref()).is_some_and(|envelope| envelope.holds(path)) {
        return Side::Answer;
    }
    let segments = path.segments().unwrap_or_default();
    let [Segment::Name(name)] = segments.as_slice() else { return Side::Thing };
    let fields = words.fields(call);
    let top = || fields.slots.iter().filter(|slot| slot.segments.len() == 1).map(|slot| slot.field.name.as_str());
    let is_wrapper = |name: &str| LEXICON.phrases.has(&key(name), Wrapper);
    let names = |wrapping: &Wrapping| wrapping.code == *name || wrapping.message.as_ref() == Some(name);
    let could_wrap =
        || ["code", "msg"].into_iter().filter_map(|other| Wrapping::of_names([name.as_str(), other].into_iter()));
    match Wrapping::of_names(top()) {
        Some(wrapping) if names(&wrapping) => Side::Answer,
        Some(_) if is_wrapper(name) => Side::Either,
        None if fields.at(path).is_some() && !top().any(is_wrapper) => Side::Thing,
        _ if could_wrap().any(|wrapping| names(&wrapping)) => Side::Either,
        _ => Side::Thing,
    }
}
