//! Cuts tokens into sentences, and sentences at the places where one statement could end and the next begin.

use std::ops::Range;

use crate::task::reader::words::class::Class::{self, *};
use crate::task::reader::words::scan::Form;
use crate::task::reader::words::token::Token;

/// What joins a piece to the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Joint {
    /// Nothing, or a word that also joins nouns; a cut only between two statements that are understood.
    Weak,
    Comma,
    Colon,
    And,
    But,
    Start,
}

#[derive(Debug, Clone)]
pub(crate) struct Piece {
    pub joint: Joint,
    /// Its tokens, with the joining words.
    pub tokens: Range<usize>,
    /// Where its own words begin.
    pub start: usize,
    pub after_comma: bool,
}

/// A sentence that starts with one of these goes on with the one before.
const CONTINUES: [Class; 6] = [Or, OrMore, OrLess, But, Condition, RangeEnd];

pub(crate) fn sentences(tokens: &[Token]) -> Vec<Range<usize>> {
    let mut sentences: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for run in tokens.split(|token| token.form == Form::Stop) {
        let range = start..start + run.len();
        start = range.end + 1;
        let Some(first) = run.first() else { continue };
        let only_hedges = !run.iter().any(|token| token.is(Comma));
        let continues = first.is_any(&CONTINUES)
            && (!first.is(Condition) || only_hedges)
            && !run.iter().any(|token| token.is(Directive));
        match sentences.last_mut() {
            Some(last) if continues && !first.is(But) => last.end = range.end,
            _ => sentences.push(range),
        }
    }
    sentences
}

pub(crate) fn pieces(tokens: &[Token], sentence: Range<usize>) -> Vec<Piece> {
    let mut pieces =
        vec![Piece { joint: Joint::Start, tokens: sentence.clone(), start: sentence.start, after_comma: false }];
    let mut depth = 0_usize;
    for at in sentence.clone() {
        let (Some(token), Some(piece)) = (tokens.get(at), pieces.last_mut()) else { break };
        // `read:user` has a colon and is one thing.
        let is_tight = token.is(Colon)
            && tokens.get(at + 1).is_some_and(|next| {
                next.span.start == token.span.end
                    && !next.is_chinese()
                    && token.span.len() == 1
                    && next.form == Form::Word
            });
        let joint = if is_tight { Some(Joint::Weak) } else { joint(token) }.filter(|_| depth == 0);
        depth = (depth + usize::from(token.is(Open))).saturating_sub(usize::from(token.is(Close)));
        let after_comma = token.is(Comma);
        if let Some(joint) = joint.filter(|_| at == piece.start) {
            piece.joint = piece.joint.max(joint);
            piece.start += 1;
        } else if joint.is_some() || (depth == 0 && at > piece.start && runs_on(tokens.get(at - 1), token)) {
            piece.tokens.end = at;
            let start = at + usize::from(joint.is_some());
            pieces.push(Piece { joint: joint.unwrap_or(Joint::Weak), tokens: at..sentence.end, start, after_comma });
        }
    }
    // Joining words with nothing after them belong to the piece before.
    if let [.., before, last] = pieces.as_mut_slice()
        && last.start >= last.tokens.end
    {
        before.tokens.end = last.tokens.end;
        pieces.pop();
    }
    pieces
}

fn joint(token: &Token) -> Option<Joint> {
    let joints = [
        (But, Joint::But),
        (And, Joint::And),
        (Colon, Joint::Colon),
        (Comma, Joint::Comma),
        (AndNoun, Joint::Weak),
        (With, Joint::Weak),
    ];
    joints.into_iter().find(|(class, _)| token.is(*class)).map(|(_, joint)| joint)
}

/// "amount 199 status paid" has no word between its statements.
fn runs_on(before: Option<&Token>, token: &Token) -> bool {
    before.is_some_and(|before| before.is_literal() || before.is(Money)) && token.is_any(&[Name, Http, Duration, Not])
}
