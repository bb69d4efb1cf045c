//! Runs of words that are no statement about a response: directives, requests for saved cases, and written checks.

use super::class::Class::*;
use super::context::Sense;
use super::request::is_open_variable;
use super::scan::{Form, fold};
use super::syntax::{Said, Statement};
use super::token::Token;
use super::vocabulary::Vocabulary;
use crate::check;

/// How many words may stand before a written check.
const LONGEST_LEAD: usize = 8;

pub(super) fn remark(tokens: &[Token]) -> Option<Sense> {
    saved_cases(tokens).or_else(|| is_directive(tokens).then_some(Sense::Directive))
}

fn is_directive(tokens: &[Token]) -> bool {
    let is_idle = |token: &Token| token.is_any(&[Filler, Polite, Then, Finally, Colon, Open, Close]);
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

/// "Run the smoke tests", 跑一下订单的用例.
fn saved_cases(tokens: &[Token]) -> Option<Sense> {
    let run = tokens.iter().position(|token| token.is(Run))?;
    let is_cases = |token: &Token| token.is(Cases) || (token.is(Label) && token.key.len() > 4 && !token.is(Response));
    let lead = tokens.get(..run)?;
    let fronted = lead.iter().any(|token| token.is(ObjectMarker));
    let is_idle = |token: &Token| {
        token.is_any(&[Filler, Then, Again, Of, For, Every, Both, ObjectMarker, Run, Cases, And, AndNoun])
    };
    let is_unclear = |token: &Token| {
        token.is_any(&[
            Not, Or, Condition, Reversal, Comma, Modal, Whether, Check, Outcome, State, StatusHint, With, As, Scene,
        ]) || token.is_literal()
    };
    let described: Vec<_> = tokens.iter().filter(|token| !is_idle(token)).collect();
    let asks = tokens.iter().any(is_cases) && (fronted || lead.iter().all(is_idle));
    // Words after "tests against …" or "tests on …" say where to run them, not which.
    let after = tokens.iter().skip_while(|token| !is_cases(token)).skip(1);
    let is_placed = after.clone().any(|token| token.is(For) && !matches!(token.key.as_str(), "for" | "about"));
    let words = described.iter().map(|token| {
        let noun = super::lexicon::LEXICON.phrases.longest_ending(&token.text, Cases);
        token.text.strip_suffix(noun).unwrap_or(&token.text).trim().to_owned()
    });
    (asks && !is_placed && described.len() <= 4 && !described.iter().any(|token| is_unclear(token)))
        .then(|| Sense::SavedCases(words.filter(|word| !word.is_empty()).collect()))
}

/// A check in the check language, perhaps after words that give its subject.
pub(super) fn written_check(tokens: &[Token], task: &str, words: &Vocabulary<'_>) -> Vec<Statement> {
    let is_code = |token: &Token| {
        token.form == Form::Query
            || token.key == "http_status"
            || token.key.starts_with("header.")
            || token.key.starts_with("cookie.")
    };
    let first = tokens
        .iter()
        .take(LONGEST_LEAD)
        .position(is_code)
        .or_else(|| tokens.first().filter(|t| matches!(t.key.as_str(), "body" | "duration")).map(|_| 0));
    let end = tokens.last().map_or(0, |token| token.span.end);
    let found = first.into_iter().flat_map(|first| 0..=first).find_map(|at| {
        let (lead, own) = tokens.split_at_checked(at)?;
        let text = task.get(own.first()?.span.start..end)?;
        let check = check::Check::parse(text).or_else(|_| check::Check::parse(&plain_signs(text))).ok()?;
        check.variables().iter().all(|name| is_open_variable(name, words.project)).then_some((lead, check))
    });
    let Some((lead, check)) = found else { return Vec::new() };
    let mut statements = super::head::parse(lead, words);
    statements.retain(|said| {
        said.predicates.is_empty()
            && said.negations == 0
            && said.topics.is_empty()
            && !said.has_any(&[Neither, Every, Any])
    });
    statements.iter_mut().for_each(|said| said.predicates.push(Said::Raw(Box::new(check.clone())).into()));
    statements
}

/// Quoted text is data, so a check that has any is taken as it is.
fn plain_signs(text: &str) -> std::string::String {
    if text.contains(['"', '\'']) { text.to_owned() } else { text.chars().map(fold).collect() }
}
