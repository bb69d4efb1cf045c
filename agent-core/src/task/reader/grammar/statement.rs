//! Parses a run of tokens as one statement, in every way that accounts for all of them.
//!
//! Which words may frame a statement, and where, is in `frame`. This file places what carries the content: subjects,
//! a verb, topics and the predicate.

use super::cursor::Cursor;
use super::frame::frame;
use super::mention::{identity, parts, status_class, subject};
use super::predicate::predicates;
use super::syntax::{Mention, Operand, Part, Predicate, Said, Statement, Unit};
use crate::check::Comparison;
use crate::task::reader::meaning::aspect::operands;
use crate::task::reader::names::vocabulary::Vocabulary;
use crate::task::reader::words::class::Class::*;
use crate::task::reader::words::lexicon::LEXICON;
use crate::task::reader::words::scan::Form;
use crate::task::reader::words::token::Token;

/// A run that can be read in more ways than this many steps explore is not understood.
const STEPS: usize = 600;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Last {
    #[default]
    Other,
    Subject,
    Topic,
    Predicate,
    Preposition,
}

/// How far one way of parsing has come.
#[derive(Clone, Default)]
pub(crate) struct Progress {
    pub statement: Statement,
    pub last: Last,
    /// The kind of thing before an "and", which the thing after it must be too.
    joined: Option<Last>,
    /// In "A's amount and B's amount", the topic must be said again after B.
    owes_topic: bool,
    /// What comes straight after a field's name is its value: `message "gone"`.
    pub after_name: bool,
    /// The word just before could be the start of an unquoted value: "the name is the Attic".
    pub after_loose_word: bool,
}

struct Parser<'a> {
    words: &'a Vocabulary<'a>,
    steps: usize,
    /// The fewest tokens that any way of parsing had left.
    least_left: usize,
    found: Vec<Statement>,
}

pub(crate) fn parse(tokens: &[Token], words: &Vocabulary<'_>) -> Vec<Statement> {
    let parser = Parser::over(tokens, words);
    if parser.steps > STEPS { Vec::new() } else { parser.found }
}

/// The token that no way of parsing gets past.
pub(crate) fn stumbling_block<'a>(tokens: &'a [Token], words: &Vocabulary<'_>) -> Option<&'a Token> {
    tokens.get(tokens.len() - Parser::over(tokens, words).least_left)
}

impl<'a> Parser<'a> {
    fn over(tokens: &[Token], words: &'a Vocabulary<'a>) -> Self {
        let mut parser = Parser { words, steps: 0, least_left: tokens.len(), found: Vec::new() };
        parser.go(Cursor { rest: tokens }, &Progress::default());
        parser
    }

    fn go(&mut self, start: Cursor<'_>, state: &Progress) {
        self.steps += 1;
        self.least_left = self.least_left.min(start.rest.len());
        let mut next = start;
        let Some(token) = next.next().filter(|_| self.steps <= STEPS) else {
            let is_whole = state.joined.is_none() && !state.owes_topic && state.last != Last::Preposition;
            self.found.extend(is_whole.then(|| state.statement.clone()));
            return;
        };
        if token.is_any(&[Open, Close]) {
            return self.go(next, state);
        }
        if let Some(framed) = frame(token, next, state, self.words) {
            self.go(next, &framed);
        }
        let is_loose = state.after_loose_word && is_free_word(token);
        let state = &Progress { after_loose_word: false, ..state.clone() };
        self.negation(token, next, state);
        self.joint(start, state);
        self.subject(start, state);
        self.action(token, next, state);
        self.topic(start, state);
        if state.joined.is_none() && !is_loose && (!token.is(Filler) || token.is(Value)) {
            self.predicate(start, state);
        }
    }

    /// A statement takes one negation, after its subject. Before it, the negation asks a question: "isn't X paid?"
    fn negation(&mut self, token: &Token, next: Cursor<'_>, state: &Progress) {
        let said = &state.statement;
        if !token.is(Not) || !said.predicates.is_empty() || state.joined.is_some() || said.negations > 0 {
            return;
        }
        let mut state = state.clone();
        let statement = &mut state.statement;
        statement.negations += 1;
        statement.topic_is_subject |= state.last == Last::Topic;
        statement.frame.extend((token.is(Has) || token.key == "no").then_some(Has));
        // "Isn't" and 不能 are verbs of their own; a bare "not" leans on an earlier one.
        statement.frame.extend((token.text.contains('\'') || token.is_chinese()).then_some(Not));
        statement.frame.extend([Done, Demand].into_iter().filter(|class| token.is(*class)));
        state.last = Last::Other;
        self.go(next, &state);
    }

    fn joint(&mut self, mut cursor: Cursor<'_>, state: &Progress) {
        let said = &state.statement;
        if state.last == Last::Topic
            && said.predicates.is_empty()
            && cursor.attempt(|c| c.next().filter(|t| t.is(Colon))).is_some()
        {
            return self.go(cursor, &Progress { last: Last::Other, ..state.clone() });
        }
        if !matches!(state.last, Last::Subject | Last::Topic) || state.joined.is_some() {
            return;
        }
        let comma = cursor.attempt(|cursor| cursor.next().filter(|token| token.is(Comma))).is_some();
        // Under a negation only "or" spreads over both: "has no a or b", "neither A nor B".
        let denies = said.negations > 0 || (said.has(Neither) && state.last == Last::Subject);
        let word = cursor.eat_any(if denies { &[Or] } else { &[And, AndNoun] });
        if comma || word {
            self.go(cursor, &Progress { joined: Some(state.last), ..state.clone() });
        }
    }

    fn subject(&mut self, start: Cursor<'_>, state: &Progress) {
        let said = &state.statement;
        let mut cursor = start;
        if said.identity.is_none()
            && said.negations == 0
            && let Some(name) = identity(&mut cursor, self.words)
        {
            let mut state = state.clone();
            state.statement.identity_leads = said.subjects.is_empty();
            state.statement.identity = Some(name);
            if state.statement.identity_leads {
                cursor.eat(Comma);
            }
            self.go(cursor, &state);
        }
        let mut cursor = start;
        let Some(mention) = subject(&mut cursor, self.words) else { return };
        let fits = match state.joined {
            Some(Last::Subject) => true,
            Some(_) => !said.subjects.is_empty() && said.topics.len() == 1 && said.predicates.is_empty(),
            None => {
                let has_place = said.predicates.is_empty() || state.last == Last::Preposition;
                said.subjects.is_empty() && has_place && !said.has(Pronoun)
            }
        };
        let denied = said.negations > 0 && said.predicates.is_empty();
        let is_value = state.after_name && state.joined.is_none() && matches!(mention, Mention::Id { thing: None, .. });
        if fits && !denied && !is_value {
            let owes_topic = state.joined == Some(Last::Topic);
            let mut state = Progress { last: Last::Subject, joined: None, owes_topic, ..state.clone() };
            state.statement.subjects.push(mention);
            self.go(cursor, &state);
        }
    }

    /// "Cancel order X", 给 X 退款, "refund it". A verb anywhere else may describe a state: "X 取消了".
    fn action(&mut self, token: &Token, next: Cursor<'_>, state: &Progress) {
        let said = &state.statement;
        let plain = said.verb.is_none() && said.negations == 0 && said.predicates.is_empty();
        if !token.is(Verb) || !plain || said.has_any(&[Whether, Doubt, Copula, Be, Modal, Has, Ask, Lookup, Of]) {
            return;
        }
        let has_object = !said.subjects.is_empty() || said.has(Pronoun);
        let mut object = next;
        object.pass_filler();
        let object_follows = subject(&mut object, self.words).is_some() || object.eat_any(&[Pronoun, Resource]);
        let is_whole = !object.sees(Of) && !object.sees(Name);
        if said.topics.iter().flatten().all(is_thing)
            && if has_object { said.has(ObjectMarker) } else { object_follows && is_whole }
        {
            let mut state = Progress { last: Last::Other, ..state.clone() };
            state.statement.verb = Some(token.key.clone());
            self.go(next, &state);
        }
    }

    fn topic(&mut self, start: Cursor<'_>, state: &Progress) {
        for (part, cursor) in parts(start) {
            // In 提示订单不存在 and "the message says the order is gone", the order is not what holds the field.
            let has_field = state.statement.topics.iter().flatten().any(|part| !is_thing(part));
            let is_owner = state.last == Last::Preposition || (state.last == Last::Topic && !state.after_name);
            if is_thing(&part)
                && has_field
                && !is_owner
                && state.statement.predicates.is_empty()
                && state.last != Last::Subject
            {
                continue;
            }
            let mut state = state.clone();
            let statement = &mut state.statement;
            if !statement.predicates.is_empty() {
                // "200 rooms" counts rooms.
                let counts = operands(statement).any(|operand| matches!(operand, Operand::Number(..)));
                statement.frame.extend((is_thing(&part) && counts).then_some(Count));
            }
            let is_elapsed = matches!(part, Part::Duration) && start.sees(Elapsed);
            statement.frame.extend(is_elapsed.then_some(Elapsed));
            match (state.joined.take(), statement.topics.last_mut()) {
                (Some(Last::Subject), Some(topic)) if statement.predicates.is_empty() => {
                    // "The amount of A and the amount of B".
                    let mut cursor = cursor;
                    topic.push(part);
                    if cursor.eat_any(&[Of, For]) {
                        self.go(cursor, &Progress { joined: Some(Last::Subject), ..state });
                    }
                    continue;
                }
                (Some(Last::Subject), _) => continue,
                (None, Some(topic)) => topic.push(part.clone()),
                _ => statement.topics.push(vec![part.clone()]),
            }
            if !is_thing(&part) {
                statement.negation_leads |= statement.negations > 0;
                statement.topic_follows |= !statement.predicates.is_empty();
            } else if !statement.predicates.is_empty()
                && statement.has(Lookup)
                && !statement.has_any(&[Copula, Be, Returns])
            {
                // "Fetch the paid order" claims nothing.
                continue;
            }
            state.owes_topic &= is_thing(&part);
            state.after_name = !is_thing(&part) && state.statement.predicates.is_empty();
            if !is_thing(&part) || state.last != Last::Predicate {
                state.last = Last::Topic;
            }
            self.go(cursor, &state);
        }
    }

    fn predicate(&mut self, start: Cursor<'_>, state: &Progress) {
        for (predicate, cursor) in predicates(start, &state.statement, self.words) {
            let taken = start.until(cursor);
            // The 101 of "includes room 101" is an id, and the "Attic" of "Attic View" only half of a name.
            let is_id = state.last == Last::Topic
                && state.statement.topics.last().and_then(|topic| topic.last()).is_some_and(is_thing)
                && taken.first().is_some_and(|first| first.number().is_some());
            let is_cut_short = taken.last().is_some_and(is_free_word)
                && cursor.rest.first().is_some_and(|next| !next.is_chinese() && !next.is(Close));
            if is_id || is_cut_short || (state.last == Last::Preposition && !is_deadline(&predicate)) {
                continue;
            }
            let mut state = Progress { last: Last::Predicate, ..state.clone() };
            let statement = &mut state.statement;
            let is_like = |token: &Token| {
                token.text.split(' ').next_back().is_some_and(|last| {
                    LEXICON.phrases.has(last, Like)
                        || (token.is_chinese() && !LEXICON.phrases.longest_ending(last, Like).is_empty())
                })
            };
            statement.frame.extend(taken.iter().any(is_like).then_some(Like));
            statement.frame.extend(taken.iter().any(|token| token.is(Presence)).then_some(Presence));
            statement.is_code |=
                taken.first().is_some_and(|first| first.text.ends_with(['=', '<', '>', '≥', '≤', '≠']));
            if let Some(topic) = topic_within(taken) {
                match statement.topics.last_mut() {
                    Some(words) => words.push(topic),
                    None => statement.topics.push(vec![topic]),
                }
            }
            match statement.predicates.as_slice() {
                [] => statement.predicates.push(predicate),
                _ if statement.negations > 0 && !is_kind(&predicate) => continue,
                [first] if is_deadline(&predicate) && !is_deadline(first) && statement.deadline.is_none() => {
                    statement.deadline = Some(predicate);
                }
                [first] if is_deadline(first) && !is_deadline(&predicate) && statement.deadline.is_none() => {
                    statement.deadline = statement.predicates.pop();
                    statement.predicates.push(predicate);
                }
                [first] if go_together(first, &predicate) => statement.predicates.push(predicate),
                _ => continue,
            }
            self.go(cursor, &state);
        }
    }
}

/// An unquoted word that no enum lists. Only the end of the statement shows where such a value ends.
fn is_free_word(token: &Token) -> bool {
    let is_data = token.form == Form::Code || (token.form == Form::Word && (token.is_unknown() || token.is(State)));
    is_data && !token.is_chinese() && !token.is_any(&[Value, Status]) && status_class(token).is_none()
}

/// The topic that a comparison names as it goes: "cheaper than B", "a higher amount than B".
fn topic_within(taken: &[Token]) -> Option<Part> {
    let own = taken.iter().find(|token| token.is(Name) && token.is_any(&[Gt, Lt, Bigger, Smaller]));
    let between = taken.windows(2).find_map(|pair| match pair {
        [name, than] if name.is(Name) && than.is(Than) && !than.is_chinese() => Some(name),
        _ => None,
    });
    own.or(between).cloned().map(Part::Name)
}

/// A word for the subject itself, and for none of its fields.
pub(crate) fn is_thing(part: &Part) -> bool {
    matches!(part, Part::Name(word) if !word.is_any(&[Name, StatusWord]))
}

fn is_kind(predicate: &Predicate) -> bool {
    matches!(predicate.test, Said::Is(_))
}

pub(crate) fn is_deadline(predicate: &Predicate) -> bool {
    matches!(
        predicate.test,
        Said::Compare(Comparison::Lt | Comparison::Le, Operand::Number(_, Some(Unit::Milliseconds(_))))
    )
}

/// "A positive integer", "a number above 0", 大于 1 小于 5.
fn go_together(first: &Predicate, second: &Predicate) -> bool {
    let is_bound = |p: &Predicate| matches!(p.test, Said::Compare(c, Operand::Number(..)) if !matches!(c, Comparison::Eq | Comparison::Ne));
    let narrows = |p: &Predicate| {
        is_bound(p) || matches!(p.test, Said::Range(..) | Said::Empty | Said::Starts(_) | Said::Ends(_))
    };
    (is_kind(first) && narrows(second)) || (narrows(first) && is_kind(second)) || (is_bound(first) && is_bound(second))
}
