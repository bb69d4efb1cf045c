//! Runs of words that are no statement about a response: directives, requests for saved cases, and written checks.

use super::request::is_open_variable;
use super::syntax::{Said, Statement};
use crate::check;
use crate::task::reader::meaning::context::Sense;
use crate::task::reader::names::vocabulary::Vocabulary;
use crate::task::reader::words::class::Class::*;
use crate::task::reader::words::lexicon::LEXICON;
use crate::task::reader::words::scan::{Form, fold};
use crate::task::reader::words::token::Token;

/// How many words may stand before a written check.
const LONGEST_LEAD: usize = 8;
/// More words than this are a description of a test, not names of saved cases.
const MOST_CASE_WORDS: usize = 4;

pub(crate) fn remark(tokens: &[Token]) -> Option<Sense> {
    saved_cases(tokens).or_else(|| is_directive(tokens).then_some(Sense::Directive))
}

fn is_directive(tokens: &[Token]) -> bool {
    let is_idle = |token: &Token| token.is_idle() || token.is_any(&[Polite, Then, Finally, Colon, Open, Close, With]);
    if tokens.iter().any(|token| token.is(Directive)) {
        let last_condition = tokens.iter().rposition(|token| token.is(OnFailure));
        let is_answered = tokens.iter().rposition(|token| token.is(Directive)) > last_condition
            || tokens.first().is_some_and(|t| t.is(Directive));
        let fits = |(at, token): (usize, &Token)| {
            let joins =
                token.is(Comma) && last_condition.is_some_and(|condition| condition + 1 == at || condition == at + 1);
            is_idle(token) || joins || token.is_any(&[Directive, DirectiveObject, OnFailure])
        };
        return is_answered && tokens.iter().enumerate().all(fits);
    }
    // A heading, or a verb that waits for its object after a colon.
    let is_heading =
        |token: &Token| is_idle(token) || token.is_any(&[Label, Check]) || (token.is(Modal) && tokens.len() == 1);
    !tokens.is_empty() && tokens.iter().all(is_heading)
}

/// "Run the smoke tests", 把订单模块的用例跑一遍.
fn saved_cases(tokens: &[Token]) -> Option<Sense> {
    // "… and diagnose the failures" says nothing of which cases are meant.
    let before_directive = |at: usize| tokens.split_at_checked(at).filter(|(_, rest)| is_directive(rest));
    let tokens =
        tokens.iter().position(|token| token.is(Directive)).and_then(before_directive).map_or(tokens, |cut| cut.0);
    let lead = tokens.get(..tokens.iter().position(|token| token.is(Run))?)?;
    let is_cases = |token: &Token| !case_noun(token).is_empty();
    // One Chinese character is a word of its own only if it is a joint; otherwise it is part of a name (用户, 下单).
    let is_word = |token: &Token| !token.is_chinese() || token.text.chars().count() > 1;
    let is_idle = |token: &Token| {
        token.is_any(&[Of, Run, Cases, Group, And, AndNoun, Both])
            || (is_word(token) && token.is_any(&[Filler, Lead, Tail, Then, Again, For, Every]))
    };
    let is_unclear = |token: &Token| {
        let unclear = [Or, Condition, Reversal, Modal, Whether, Done, Status, With, As, Missing];
        token.is(Not)
            || token.key == "failed"
            || (is_word(token) && token.is_any(&unclear))
            || token.is_literal()
            || token.key == ","
    };
    let opening =
        tokens.iter().take_while(|token| token.is_any(&[Filler, Lead, Then, Again, ObjectMarker, Run])).count();
    // "Tests against …" and "tests on …" say where to run them, not which.
    let is_placed = tokens.iter().skip_while(|token| !is_cases(token)).any(|token| token.is(For) && token.key != "for");
    let is_order = lead.len() < opening || lead.iter().any(|token| token.is(ObjectMarker));
    if !is_order || is_placed || !tokens.iter().any(is_cases) {
        return None;
    }
    let mut words: Vec<std::string::String> = Vec::new();
    for group in tokens.get(opening..)?.split(|token| is_idle(token) || token.key == "、") {
        let mut is_open = false;
        for token in group {
            if is_unclear(token) {
                return None;
            }
            let text = token.text.strip_suffix(case_noun(token)).unwrap_or(&token.text).trim();
            let is_part = token.is_chinese() && (token.is_unknown() || !is_word(token));
            match words.last_mut() {
                Some(word) if is_open && is_part => word.push_str(text),
                _ => words.push(text.to_owned()),
            }
            is_open = is_part;
        }
    }
    words.retain(|word| !word.is_empty());
    (words.len() <= MOST_CASE_WORDS).then_some(Sense::SavedCases(words))
}

/// The end of a token that means "cases": all of "tests", and the last two characters of 冒烟测试.
fn case_noun(token: &Token) -> &str {
    if token.is_any(&[Cases, Label]) { LEXICON.phrases.longest_ending(&token.text, Cases) } else { "" }
}

/// A check in the check language, perhaps after words that give its subject.
pub(crate) fn written_check(tokens: &[Token], task: &str, words: &Vocabulary<'_>) -> Vec<Statement> {
    let is_code = |token: &Token| {
        token.form == Form::Query
            || token.key == "http_status"
            || token.key.starts_with("header.")
            || token.key.starts_with("cookie.")
    };
    let first =
        tokens.iter().take(LONGEST_LEAD).position(is_code).or_else(|| {
            tokens.first().filter(|t| matches!(t.key.as_str(), "body" | "duration" | "outcome")).map(|_| 0)
        });
    let end = tokens.last().map_or(0, |token| token.span.end);
    let found = first.into_iter().flat_map(|first| 0..=first).find_map(|at| {
        let (lead, own) = tokens.split_at_checked(at)?;
        let text = task.get(own.first()?.span.start..end)?;
        let check = check::Check::parse(text).or_else(|_| check::Check::parse(&plain_signs(text))).ok()?;
        check.variables().iter().all(|name| is_open_variable(name, words.project)).then_some((lead, check))
    });
    let Some((lead, check)) = found else { return Vec::new() };
    let mut statements = super::statement::parse(lead, words);
    statements.retain(|said| {
        said.predicates.is_empty()
            && said.negations == 0
            && said.topics.is_empty()
            && !said.has_any(&[Neither, Every, Any, Length, Count, Sum])
    });
    statements.iter_mut().for_each(|said| said.predicates.push(Said::Raw(Box::new(check.clone())).into()));
    statements
}

/// Quoted text is data, so a check that has any is taken as it is.
fn plain_signs(text: &str) -> std::string::String {
    if text.contains(['"', '\'']) { text.to_owned() } else { text.chars().map(fold).collect() }
}
