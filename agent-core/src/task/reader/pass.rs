//! One pass over a task, sentence by sentence.

use std::ops::Range;

use super::calls::{Calls, pass_unknown};
use super::class::Class::*;
use super::consent;
use super::context::{Context, Found, Sense, Understood};
use super::cues::cues;
use super::cut::{Joint, Piece, pieces, sentences};
use super::doubts;
use super::head::{parse, stumbling_block};
use super::interpret::agree;
use super::remark::{remark, written_check};
use super::scan::{Form, scan};
use super::scope::{self, hedges, settle};
use super::signs::Signs;
use super::token::{Token, tokens};
use super::vocabulary::{Seen, Vocabulary};
use crate::project::Project;
use crate::task::{Call, Clause, Meaning};

/// A statement spans at most this many pieces, which bounds the work on a long sentence.
const MOST_PIECES: usize = 16;
const MOST_TOKENS: usize = 120;

pub(super) struct Pass {
    pub clauses: Vec<Clause>,
    /// Where each clause is in the task, in bytes.
    pub spans: Vec<Range<usize>>,
    pub calls: Vec<Call>,
    pub context: Context,
}

struct Reader<'a> {
    task: &'a str,
    tokens: &'a [Token],
    words: &'a Vocabulary<'a>,
    context: Context,
    /// Unknown text may have changed the system or set a condition, so what follows cannot be taken at its word.
    clouded: bool,
    /// The sentence in hand ends in a question mark.
    is_question: bool,
    found: Vec<Found>,
}

pub(super) fn read(task: &str, project: &Project, context: Context, seen: &[Seen]) -> Pass {
    let atoms = scan(task);
    let earlier: Vec<_> = context.current.iter().chain(&context.recent).map(|subject| &subject.call).collect();
    let words = Vocabulary::new(project, &atoms, &earlier, seen);
    let tokens = tokens(&atoms, &words.phrases);
    let mut reader =
        Reader { task, tokens: &tokens, words: &words, context, clouded: false, is_question: false, found: Vec::new() };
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
        let runs = settle(self.runs(&pieces(self.tokens, sentence.clone())), self.tokens);
        let start = self.found.len();
        for run in runs {
            let own = run.own(self.tokens);
            let is_idle = |one: &Understood| matches!(one.sense, Sense::Directive);
            // A statement was read in the light of those before it, so it falls with any of them.
            let understood = run
                .understood
                .clone()
                .filter(|one| is_idle(one) || (!self.clouded && run.before.current == self.context.current));
            let statement = understood.as_ref().filter(|one| !is_idle(one)).and_then(|one| one.after.previous.clone());
            let (sense, subjects) = match understood {
                Some(one) if is_idle(&one) => (Some(one.sense), Vec::new()),
                Some(one) => {
                    self.context = one.after;
                    (Some(one.sense), one.subjects)
                }
                None if self.clouded && self.context.lost => (None, Vec::new()),
                None => (None, pass_unknown(own, &mut self.context, self.words)),
            };
            if sense.is_none() {
                let is_colon = |token: Option<&Token>| token.is_some_and(|token| token.is(Colon));
                let goes_on = self.tokens.get(sentence.end).is_some_and(|stop| stop.text == ";");
                let is_heading = is_colon(own.last()) || (goes_on && is_colon(self.tokens.get(run.piece.tokens.end)));
                self.clouded |= self.clouds(own, is_heading);
            }
            let first = if run.piece.start > run.piece.tokens.end || own.is_empty() {
                run.piece.tokens.start
            } else {
                run.piece.start
            };
            // The joining words stay with the clause that they introduce; a comma goes with neither.
            let joining =
                self.slice(run.piece.tokens.start..first).iter().take_while(|token| token.form == Form::Sign).count();
            let is_question = self.is_question;
            let tokens = run.piece.tokens.start + joining..run.piece.tokens.end;
            self.found.push(Found { tokens, joint: run.piece.joint, is_question, sense, statement, subjects });
        }
        let overturns = |found: &Found| {
            found.sense.is_none() && self.slice(found.tokens.clone()).iter().any(|token| token.is(Reversal))
        };
        if self.found.iter().skip(start).any(overturns) {
            self.clouded = true;
            let is_claim = |found: &&mut Found| !matches!(found.sense, Some(Sense::Directive));
            self.found.iter_mut().filter(is_claim).for_each(|found| found.sense = None);
        }
    }

    /// Whether unknown text bears on the sentences after it.
    fn clouds(&self, own: &[Token], is_heading: bool) -> bool {
        let signs = Signs::of(own);
        let is_open_condition =
            own.first().is_some_and(|token| token.is(Condition)) && !own.iter().any(|token| token.is(Comma));
        // "Void the order." has no known verb, and neither has it a word of expectation.
        let touches = own.iter().any(|token| {
            token.is_any(&[Resource, Pronoun, Identity, Anonymous])
                || token.form == Form::Path
                || token.form == Form::Code
        });
        let starts_unknown = own
            .iter()
            .find(|token| !token.is_any(&[Filler, Lead, Then]))
            .is_some_and(|token| token.is_unknown() && !token.is_capitals() || token.is(ObjectMarker));
        let may_act = touches && !signs.expects && (starts_unknown || own.iter().any(|token| token.form == Form::Path));
        signs.changes
            || may_act
            || is_open_condition
            || (is_heading && (hedges(own) || !own.iter().any(Token::is_literal) || own.iter().any(|t| t.is(Not))))
    }

    /// Takes the longest run of pieces that is one statement, again and again.
    fn runs(&self, pieces: &[Piece]) -> Vec<scope::Run> {
        let (mut runs, mut context, mut rest) = (Vec::new(), self.context.clone(), pieces);
        while let Some(first) = rest.first() {
            let reach =
                rest.iter().take(MOST_PIECES).take_while(|piece| piece.tokens.end - first.tokens.start <= MOST_TOKENS);
            let ends: Vec<_> = reach.map(|piece| piece.tokens.end).collect();
            let longest = ends
                .iter()
                .enumerate()
                .rev()
                .find_map(|(at, &end)| Some((at, end, self.understand(first, end, &context)?)));
            let (taken, end, understood) =
                longest.map_or((1, first.tokens.end, None), |(at, end, one)| (at + 1, end, Some(one)));
            let run = scope::Run {
                piece: Piece { tokens: first.tokens.start..end, ..first.clone() },
                understood,
                before: context.clone(),
            };
            match &run.understood {
                Some(one) => context = one.after.clone(),
                None => drop(pass_unknown(run.own(self.tokens), &mut context, self.words)),
            }
            runs.push(run);
            rest = rest.get(taken..).unwrap_or_default();
        }
        runs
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
        if consent::obstacle(&self.found, self.tokens).is_some() {
            consent::withdraw(&mut self.found);
        }
        let mut calls = Calls::default();
        let mut numbered = Vec::new();
        for found in std::mem::take(&mut self.found) {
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
            numbered.push((found.tokens, meaning, about));
        }
        let (mut clauses, mut spans): (Vec<Clause>, _) = (Vec::new(), Vec::new());
        for (range, meaning, about) in numbered {
            let goes_on =
                range.start.checked_sub(1).and_then(|at| self.tokens.get(at)).is_some_and(|token| token.is(Comma));
            let own = self.slice(range);
            let (Some(first), Some(last)) = (own.first(), own.last()) else { continue };
            let span = first.span.start..last.span.end;
            let subjects: Vec<_> = about.iter().filter_map(|&call| calls.list.get(call)).collect();
            let mut cues = cues(own, &subjects, self.words);
            // "…must hold 3, newest first" goes on expecting.
            let adds_to_claim =
                goes_on && meaning.is_none() && !cues.acts && clauses.last().is_some_and(|last| last.cues.expects);
            cues.expects |= adds_to_claim || matches!(meaning, Some(Meaning::Expectation(_)));
            let unread = if meaning.is_none() { self.unread(own) } else { Vec::new() };
            clauses.push(Clause {
                unread,
                text: self.task.get(span.clone()).unwrap_or_default().to_owned(),
                meaning,
                calls: about,
                cues,
            });
            spans.push(span);
        }
        Pass { clauses, spans, calls: calls.list, context: self.context }
    }

    /// The unknown words of a clause; or else the word that the grammar could not place; or else all of it.
    fn unread(&self, own: &[Token]) -> Vec<std::string::String> {
        let written = |tokens: &[Token]| {
            let (first, last) = tokens.first().zip(tokens.last())?;
            self.task.get(first.span.start..last.span.end).map(str::to_owned)
        };
        let is_known = |token: &Token| !token.is_unknown() || token.is_capitals();
        let unknown: Vec<_> = own.split(is_known).filter_map(written).collect();
        if !unknown.is_empty() {
            return unknown;
        }
        let words = own.split_first().filter(|(first, _)| first.is_any(&[And, But])).map_or(own, |(_, rest)| rest);
        let block = stumbling_block(words, self.words).filter(|token| !token.is_any(&[Comma, Colon, And, With]));
        written(block.map_or(words, std::slice::from_ref)).into_iter().collect()
    }
}
