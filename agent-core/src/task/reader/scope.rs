//! Decides where clauses end, and which understood ones could be changed by words that were not understood.

use std::ops::Range;

use super::aspect::{operands, status};
use super::class::Class::{self, *};
use super::context::{Context, Sense, Understood};
use super::cut::{Joint, Piece};
use super::signs::{DEMANDING, Signs};
use super::token::Token;

/// One or more pieces: a statement that was understood, or text that was not.
#[derive(Clone)]
pub(super) struct Run {
    pub piece: Piece,
    pub understood: Option<Understood>,
    /// What was known when it began.
    pub before: Context,
}

impl Run {
    pub(super) fn own<'a>(&self, tokens: &'a [Token]) -> &'a [Token] {
        tokens.get(self.range()).unwrap_or_default()
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.piece.start..self.piece.tokens.end
    }

    fn claims(&self) -> bool {
        self.understood.as_ref().is_some_and(|one| matches!(one.sense, Sense::Claims(_) | Sense::Awaited))
    }
}

/// An order of more tokens than this takes in no more fragments.
const LONGEST_ORDER: usize = 80;

const HEDGES: [Class; 4] = [Condition, Reversal, OnFailure, Or];

pub(super) fn hedges(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.is_any(&HEDGES))
}

/// Joins the runs of a sentence that cannot stand alone, and withdraws the meanings that are no longer sure.
pub(super) fn settle(mut runs: Vec<Run>, tokens: &[Token]) -> Vec<Run> {
    withdraw_under_negation(&mut runs, tokens);
    let mut joined: Vec<Run> = Vec::new();
    let (mut in_condition, mut left) = (false, Signs::default());
    for run in runs {
        let own = run.own(tokens);
        let signs = Signs::of(own);
        let opens_condition = run.understood.is_none() && own.iter().any(|token| token.is_any(&[Condition, OnFailure]));
        let leads_with_hedge = run.understood.is_none() && own.first().is_some_and(|token| token.is_any(&HEDGES));
        match joined.last_mut() {
            Some(last) if in_condition || leads_with_hedge || !stand_apart(last, left, &run, signs, tokens) => {
                // Unknown words that were taken in may be about anything that the run before said.
                left = left.and(signs);
                last.piece.tokens.end = run.piece.tokens.end;
                last.understood = None;
            }
            _ => {
                left = signs;
                joined.push(run);
            }
        }
        in_condition |= opens_condition;
    }
    withdraw_near_unknown(&mut joined, tokens);
    joined
}

/// In "must not cost 5 and be paid", how far the "not" reaches is anyone's guess.
fn withdraw_under_negation(runs: &mut [Run], tokens: &[Token]) {
    let statement =
        |run: &Run| run.understood.as_ref().filter(|_| run.claims()).and_then(|one| one.after.previous.clone());
    for at in 1..runs.len() {
        let Some([left, right]) = runs.get_mut(at - 1..=at) else { continue };
        let (Some(first), Some(second)) = (statement(left), statement(right)) else { continue };
        let own = right.own(tokens);
        let is_chinese = own.iter().any(Token::is_chinese) || left.own(tokens).iter().any(Token::is_chinese);
        let has_verb = second.has_any(&[Modal, Copula, Whether, Not])
            || (second.has_any(&[Has, Returns]) && own.iter().any(|t| t.key.ends_with('s')));
        let has_topic = own.iter().any(|token| token.is_any(&[Name, Http, Duration]));
        let is_apart = right.piece.joint == Joint::But
            || (is_chinese && right.piece.after_comma)
            || !second.subjects.is_empty()
            || second.negations > 0
            || (right.piece.joint != Joint::Weak
                && (has_verb || (has_topic && first.topic_is_subject && !first.negation_leads)));
        if first.is_negated() && !is_apart {
            (left.understood, right.understood) = (None, None);
            right.piece.joint = Joint::Weak;
        }
    }
}

fn stand_apart(last: &Run, left: Signs, run: &Run, right: Signs, tokens: &[Token]) -> bool {
    let (left_known, right_known) = (last.understood.is_some(), run.understood.is_some());
    let own = run.own(tokens);
    if is_first_of_several(last, run, tokens) {
        return false;
    }
    let joining = tokens.get(run.piece.tokens.start..run.piece.start).unwrap_or_default();
    if left_known && right_known {
        // "Returns 404 with code=7" goes on about the response; "GET /a with page=2" and "a line with id 7" do not.
        let said = last.understood.as_ref().filter(|_| last.claims()).and_then(|one| one.after.previous.as_ref());
        let is_answer =
            said.is_some_and(|said| operands(said).any(|operand| status(operand).is_some()) && !said.topic_follows);
        return is_answer || !joining.iter().any(|token| token.is(With));
    }
    // "…and verify" is the end of unknown words; "…, please confirm" is only politeness.
    let is_aside = run.piece.joint == Joint::And
        && run.understood.as_ref().is_some_and(|one| one.sense == Sense::Directive)
        && !own.iter().any(|token| token.is(Directive));
    if !left_known && (is_aside || (left.acts && goes_on_ordering(last, run, right, tokens))) {
        return false;
    }
    let left_stands = left_known || left.stands();
    match run.piece.joint {
        Joint::Weak => false,
        _ if joining.iter().any(|token| token.is(With)) && !right.stands() => false,
        _ if right_known => left_stands || (run.piece.joint != Joint::And && left.words > 1),
        Joint::And | Joint::But => left_stands && (right.stands() || (left_known && right.names_field)),
        // After an understood statement, loose words are more likely a rider on it: "199, give or take".
        _ if last.claims() => right.stands() || right.names_field,
        _ => {
            let goes_on_listing = own.first().is_none_or(Token::is_literal) && !right.stands();
            (left_stands || left.words > 1)
                && !goes_on_listing
                && (right.stands() || right.words > 1 || own.iter().any(Token::is_chinese))
        }
    }
}

/// "…with quantity 1 and no product" and "…, giving no page" have no verb of their own, and say how to do the order.
fn goes_on_ordering(last: &Run, run: &Run, right: Signs, tokens: &[Token]) -> bool {
    let own = run.own(tokens);
    let order = last.own(tokens);
    if order.len() > LONGEST_ORDER || Signs::of(order).expects {
        return false;
    }
    let has_verb = right.acts
        || own.iter().any(|token| token.is_any(&DEMANDING) || token.is_any(&[Finite, Be]) || token.is_chinese());
    let describes = own
        .first()
        .is_some_and(|first| first.key.ends_with("ing") && !first.key.ends_with("thing") || first.is_any(&[For, As]));
    let adds_to_with = run.piece.joint == Joint::And && order.iter().any(|token| token.is(With));
    !has_verb && (describes || adds_to_with)
}

/// In "A and B are …" that was not understood as a whole, A is no action and B is not the only subject.
fn is_first_of_several(last: &Run, run: &Run, tokens: &[Token]) -> bool {
    let Some(Understood { sense: sense @ (Sense::Action | Sense::Announcement(_)), .. }) = &last.understood else {
        return false;
    };
    let first = run.own(tokens).iter().find(|token| !token.is(Filler));
    let is_alike = first
        .is_some_and(|token| token.is_literal() || token.is(Resource) || (token.is(Name) && *sense != Sense::Action));
    matches!(run.piece.joint, Joint::And | Joint::Weak) && !run.piece.after_comma && is_alike
}

fn withdraw_near_unknown(runs: &mut [Run], tokens: &[Token]) {
    let unknown = |run: &&Run| run.understood.is_none();
    let is_hedged = runs.iter().filter(unknown).any(|run| hedges(run.own(tokens)));
    // "…, but only at weekends" and "…, that is wrong" bear on what came before.
    let last_rider = runs.iter().rposition(|run| {
        let own = run.own(tokens);
        let has_own_topic = own.iter().any(|token| token.is_any(&[Name, Modal, Check]) || token.is_literal());
        let is_loose = run.piece.joint == Joint::But
            || (matches!(run.piece.joint, Joint::Comma | Joint::Colon) && !has_own_topic && !Signs::of(own).acts);
        run.understood.is_none() && is_loose
    });
    let (mut overshadowed, mut follows_unknown) = (false, false);
    for (at, run) in runs.iter_mut().enumerate() {
        let (own, is_unknown) = (run.own(tokens), run.understood.is_none());
        let is_directive = run.understood.as_ref().is_some_and(|one| one.sense == Sense::Directive);
        let has_rider = last_rider == Some(at + 1) && run.claims();
        // In "X is all but paid", "paid" is the end of the unknown words, not a statement.
        let is_remnant = follows_unknown && !own.iter().any(|token| token.is_any(&[Name, Http, Copula, Modal]));
        if !is_directive && (is_hedged || overshadowed || has_rider || is_remnant) {
            run.understood = None;
        }
        overshadowed |= is_unknown && !is_plain_claim(own);
        follows_unknown = run.understood.is_none();
    }
}

/// Unknown text that starts from its subject and says something of it frames nothing that follows.
fn is_plain_claim(tokens: &[Token]) -> bool {
    let signs = Signs::of(tokens);
    let first = tokens.iter().find(|token| !token.is_any(&[Filler, Lead, Check, Whether, Modal]));
    let from_subject = first.is_some_and(|token| token.is_literal() || token.is_any(&[Name, Resource, Pronoun]));
    from_subject
        && signs.expects
        && !signs.changes
        && !tokens.iter().any(|token| token.is_any(&[Not, Scene, When, With, As]))
}
