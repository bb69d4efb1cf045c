//! Decides how much of a sentence stands, given the words in it that were not understood.

use std::ops::Range;

use crate::task::reader::grammar::cut::{Joint, Piece};
use crate::task::reader::grammar::syntax::Statement;
use crate::task::reader::meaning::aspect::{operands, status};
use crate::task::reader::meaning::context::{Sense, Understood};
use crate::task::reader::words::class::Class::{self, *};
use crate::task::reader::words::token::Token;

/// Words that may limit or overturn the rest of their sentence.
pub(crate) const HEDGES: [Class; 4] = [Condition, Reversal, OnFailure, Or];

/// One or more pieces that were understood as one statement.
pub(crate) struct Run {
    pub piece: Piece,
    pub understood: Understood,
}

impl Run {
    fn own<'a>(&self, tokens: &'a [Token]) -> &'a [Token] {
        slice(tokens, self.piece.start..self.piece.tokens.end)
    }

    fn claim(&self) -> Option<&Statement> {
        let claims = matches!(self.understood.sense, Sense::Claims(_) | Sense::Awaited);
        self.understood.after.previous.as_ref().filter(|_| claims)
    }
}

fn slice(tokens: &[Token], range: Range<usize>) -> &[Token] {
    tokens.get(range).unwrap_or_default()
}

/// How many of the `runs` that open a sentence keep their meaning. `rest` is the first piece that was not understood,
/// stretched to the end of the sentence.
pub(crate) fn standing(runs: &[Run], rest: Option<&Piece>, tokens: &[Token]) -> usize {
    let clash = runs.windows(2).position(|pair| matches!(pair, [left, right] if !stand_apart(left, right, tokens)));
    let words = rest.map(|rest| slice(tokens, rest.start..rest.tokens.end)).unwrap_or_default();
    if words.iter().any(|token| token.is_any(&HEDGES)) {
        return 0;
    }
    let mut count = clash.unwrap_or(runs.len());
    let Some(rest) = rest.filter(|_| clash.is_none()) else { return count };
    // Loose words are a rider on what came before: "199, roughly".
    let is_statement = words.iter().any(|token| token.is_any(&[Name, Copula, Modal, Has, Contains, Returns, Check]));
    let mut joint = if is_statement { rest.joint } else { Joint::Weak };
    while let (Joint::Weak | Joint::But, Some(last)) = (joint, count.checked_sub(1).and_then(|at| runs.get(at))) {
        (count, joint) = (count - 1, last.piece.joint);
    }
    count
}

fn stand_apart(left: &Run, right: &Run, tokens: &[Token]) -> bool {
    // "Returns 404 with code=7" goes on about the response; "GET /a with page=2" and "a line with id 7" do not.
    let is_answer = |said: &Statement| !said.topic_follows && operands(said).any(|operand| status(operand).is_some());
    let has_with = slice(tokens, right.piece.tokens.start..right.piece.start).iter().any(|token| token.is(With));
    (!has_with || left.claim().is_some_and(is_answer))
        && !is_first_of_several(left, right, tokens)
        && !is_under_negation(left, right, tokens)
}

/// In "must not cost 5 and be paid", how far the "not" reaches is anyone's guess.
fn is_under_negation(left: &Run, right: &Run, tokens: &[Token]) -> bool {
    let (Some(first), Some(second)) = (left.claim(), right.claim()) else { return false };
    let own = right.own(tokens);
    let is_chinese = own.iter().chain(left.own(tokens)).any(Token::is_chinese);
    let has_verb = second.has_any(&[Modal, Copula, Whether, Not])
        || (second.has_any(&[Has, Returns]) && own.iter().any(|token| token.key.ends_with('s')));
    let has_topic = own.iter().any(|token| token.is_any(&[Name, Http, Duration]));
    let is_apart = right.piece.joint == Joint::But
        || (is_chinese && right.piece.after_comma)
        || !second.subjects.is_empty()
        || second.negations > 0
        || (right.piece.joint != Joint::Weak
            && (has_verb || (has_topic && first.topic_is_subject && !first.negation_leads)));
    first.is_negated() && !is_apart
}

/// In "A and B are …" that was not understood as a whole, A is no action and B is not the only subject.
fn is_first_of_several(left: &Run, right: &Run, tokens: &[Token]) -> bool {
    let sense @ (Sense::Action | Sense::Announcement(_)) = &left.understood.sense else { return false };
    let first = right.own(tokens).iter().find(|token| !token.is(Filler));
    let is_alike = first
        .is_some_and(|token| token.is_literal() || token.is(Resource) || (token.is(Name) && *sense != Sense::Action));
    matches!(right.piece.joint, Joint::And | Joint::Weak) && !right.piece.after_comma && is_alike
}
