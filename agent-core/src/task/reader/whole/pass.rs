//! One pass over a task, sentence by sentence.

use std::ops::Range;

use super::calls::{Calls, named_reads};
use super::scope::{Run, standing};
use super::{consent, doubts, refusals};
use crate::project::Project;
use crate::task::reader::grammar::cut::{Joint, Piece, pieces, sentences};
use crate::task::reader::grammar::remark::{remark, written_check};
use crate::task::reader::grammar::statement::{parse, stumbling_block};
use crate::task::reader::meaning::context::{Context, Found, Sense, Understood};
use crate::task::reader::meaning::interpret::agree;
use crate::task::reader::names::vocabulary::{Seen, Vocabulary};
use crate::task::reader::words::class::Class::*;
use crate::task::reader::words::scan::{Form, scan};
use crate::task::reader::words::token::{Token, tokens};
use crate::task::{Call, Clause, Meaning};

/// A statement spans at most this many pieces, which bounds the work on a long sentence.
const MOST_PIECES: usize = 16;
const MOST_TOKENS: usize = 120;

pub(crate) struct Pass {
    pub clauses: Vec<Clause>,
    pub calls: Vec<Call>,
    pub context: Context,
}

struct Reader<'a> {
    task: &'a str,
    tokens: &'a [Token],
    words: &'a Vocabulary<'a>,
    context: Context,
    /// Some words were not understood. They may have changed the system or set a condition, so nothing after them
    /// can be taken at its word.
    has_stopped: bool,
    /// The sentence in hand ends in a question mark.
    is_question: bool,
    found: Vec<Found>,
}

pub(crate) fn read(task: &str, project: &Project, context: Context, seen: &[Seen]) -> Pass {
    let atoms = scan(task);
    let earlier: Vec<_> = context.current.iter().chain(&context.recent).map(|subject| &subject.call).collect();
    let words = Vocabulary::new(project, &atoms, &earlier, seen);
    let tokens = tokens(&atoms, &words.phrases);
    let mut reader = Reader {
        task,
        tokens: &tokens,
        words: &words,
        context,
        has_stopped: false,
        is_question: false,
        found: Vec::new(),
    };
    for sentence in sentences(&tokens) {
        reader.sentence(sentence);
    }
    reader.finish()
}

impl Reader<'_> {
    fn slice(&self, range: Range<usize>) -> &[Token] {
        self.tokens.get(range).unwrap_or_default()
    }

    fn sentence(&mut self, sentence: Range<usize>) {
        self.context.previous.take_if(|previous| !previous.predicates.is_empty());
        self.context.identity_is_near = false;
        self.is_question = self.tokens.get(sentence.end).is_some_and(|stop| stop.text == "?");
        // After "A costs 5 and B costs 7.", a sentence with no subject may be about either or both.
        let Context { current, recent, is_heading, .. } = &self.context;
        self.context.is_unsure = !is_heading && recent.len() > current.len();
        let pieces = pieces(self.tokens, sentence.clone());
        let (mut runs, rest) = self.runs(&pieces);
        let stretch = |piece: &Piece| Piece { tokens: piece.tokens.start..sentence.end, ..piece.clone() };
        let rest = rest.map(stretch);
        let count = match self.has_stopped {
            true if rest.is_some() || runs.iter().any(|run| run.understood.sense != Sense::Directive) => 0,
            _ => standing(&runs, rest.as_ref(), self.tokens),
        };
        let unread = runs.get(count).map(|run| stretch(&run.piece)).or(rest);
        runs.truncate(count);
        for Run { piece, understood: Understood { sense, subjects, after } } in runs {
            let statement = after.previous.clone().filter(|_| sense != Sense::Directive);
            self.found.push(Found { sense: Some(sense), statement, subjects, ..self.clause(&piece) });
            self.context = after;
        }
        if let Some(piece) = unread {
            let own = self.slice(piece.tokens.clone());
            let subjects = if self.has_stopped { Vec::new() } else { named_reads(own, &self.context, self.words) };
            self.found.push(Found { subjects, is_cause: !self.has_stopped, ..self.clause(&piece) });
            (self.context, self.has_stopped) = (Context { lost: true, ..Context::default() }, true);
        }
    }

    /// A clause with no meaning. The joining words stay with the clause that they introduce; a comma goes with neither.
    fn clause(&self, piece: &Piece) -> Found {
        let joining = self.slice(piece.tokens.start..piece.start.min(piece.tokens.end - 1));
        let start = piece.tokens.start + joining.iter().take_while(|token| token.form == Form::Sign).count();
        Found {
            tokens: start..piece.tokens.end,
            joint: piece.joint,
            is_question: self.is_question,
            is_cause: false,
            needs_code: false,
            sense: None,
            statement: None,
            subjects: Vec::new(),
        }
    }

    /// Takes the longest run of pieces that is one statement, again and again, and gives the piece where that ends.
    fn runs<'p>(&self, mut rest: &'p [Piece]) -> (Vec<Run>, Option<&'p Piece>) {
        let mut runs: Vec<Run> = Vec::new();
        while let Some(first) = rest.first() {
            let context = runs.last().map_or(&self.context, |run| &run.understood.after);
            let ends = rest.iter().take(MOST_PIECES).map(|piece| piece.tokens.end).enumerate().rev();
            let mut ends = ends.filter(|(_, end)| end - first.tokens.start <= MOST_TOKENS);
            let Some((at, end, understood)) =
                ends.find_map(|(at, end)| Some((at, end, self.understand(first, end, context)?)))
            else {
                break;
            };
            runs.push(Run { piece: Piece { tokens: first.tokens.start..end, ..first.clone() }, understood });
            rest = rest.get(at + 1..).unwrap_or_default();
        }
        (runs, rest.first())
    }

    fn understand(&self, first: &Piece, end: usize, context: &Context) -> Option<Understood> {
        let mut own = self.slice(first.start..end);
        while let [rest @ .., last] = own
            && last.is_any(&[Comma, Colon])
        {
            own = rest;
        }
        let idle = |sense| Understood { sense, subjects: Vec::new(), after: context.clone() };
        // "First," and "OK," open something; "and the second" and "and OK" go on with what came before.
        let next = self.tokens.get(first.start + own.len());
        let opens = next.is_some_and(|next| next.is(Colon) || (next.is(Comma) && first.joint == Joint::Start));
        let is_remark =
            own.iter().any(|token| token.is_any(&[Directive, Check, Run]) || (token.is(Polite) && !token.is(Valid)));
        let is_heading = own.iter().any(|token| token.is_any(&[Label, Polite])) && first.joint == Joint::Start;
        let remark = remark(own).filter(|_| opens || is_remark || is_heading);
        if let Some(sense) = remark.or_else(|| own.is_empty().then_some(Sense::Directive)) {
            return Some(idle(sense));
        }
        let mut parses = written_check(own, self.task, self.words);
        if parses.is_empty() {
            parses = parse(own, self.words);
        }
        if self.slice(first.tokens.start..first.start).iter().any(|token| token.is(Then)) {
            parses.iter_mut().for_each(|statement| statement.frame.push(Then));
        }
        // "Isn't it paid?" expects that it is, and "is it not paid?" may expect either.
        let opens_denying =
            first.joint == Joint::Start && own.first().is_some_and(|token| token.is(Not) && !token.is_chinese());
        parses.retain(|said| said.negations == 0 || !(self.is_question || opens_denying));
        parses.retain(|said| said.verb.is_none() || consent::is_command(own, said, context));
        agree(&parses, context, self.words)
    }

    fn finish(mut self) -> Pass {
        doubts::withdraw_all(&mut self.found, self.tokens);
        refusals::settle(&mut self.found, self.tokens, self.words.project);
        consent::withdraw_unasked(&mut self.found, self.tokens);
        let (mut calls, mut clauses) = (Calls::default(), Vec::new());
        for found in std::mem::take(&mut self.found) {
            let own = found.own(self.tokens);
            let is_cause = found.is_cause || found.sense == Some(Sense::Awaited);
            let mut about: Vec<usize> = found.subjects.iter().map(|subject| calls.number(subject)).collect();
            let meaning = found.sense.and_then(|sense| match sense {
                Sense::Directive => Some(Meaning::Directive),
                Sense::Action | Sense::Announcement(_) => Some(Meaning::Action),
                Sense::Awaited => None,
                Sense::Missing { operation, parameter } => Some(Meaning::Missing { operation, parameter }),
                Sense::SavedCases(words) => Some(Meaning::SavedCases(words)),
                Sense::Claims(drafts) => {
                    drafts.into_iter().map(|draft| calls.claim(draft)).collect::<Option<_>>().map(Meaning::Expectation)
                }
            });
            if let Some(Meaning::Expectation(claims)) = &meaning {
                about.extend(
                    claims.iter().flat_map(|claim| claim.borrow.iter().map(|borrow| borrow.call).chain([claim.call])),
                );
            }
            about.sort_unstable();
            about.dedup();
            let needs_code = found.needs_code;
            let unread = if is_cause && !needs_code { self.unread(own) } else { Vec::new() };
            clauses.extend(self.written(own).map(|text| Clause { text, meaning, calls: about, unread, needs_code }));
        }
        Pass { clauses, calls: calls.list, context: self.context }
    }

    fn written(&self, tokens: &[Token]) -> Option<std::string::String> {
        let (first, last) = tokens.first().zip(tokens.last())?;
        self.task.get(first.span.start..last.span.end).map(str::to_owned)
    }

    /// The unknown words of a clause; or else the word that the grammar could not place; or else all of it.
    fn unread(&self, own: &[Token]) -> Vec<std::string::String> {
        let is_known = |token: &Token| !token.is_unknown() || token.is_capitals();
        let unknown: Vec<_> = own.split(is_known).filter_map(|words| self.written(words)).collect();
        if !unknown.is_empty() {
            return unknown;
        }
        let words = own.split_first().filter(|(first, _)| first.is_any(&[And, But])).map_or(own, |(_, rest)| rest);
        let block = stumbling_block(words, self.words).filter(|token| !token.is_any(&[Comma, Colon, And, With]));
        self.written(block.map_or(words, std::slice::from_ref)).into_iter().collect()
    }
}
