//! Parses a run of tokens as one statement, in every way that accounts for all of them.
//!
//! English and Chinese order a statement's parts differently and freely, so the grammar takes subjects, topics and
//! framing words in any order around one predicate, and forbids the orders that would change the meaning.

use super::class::Class::{self, *};
use super::cursor::Cursor;
use super::mention::{identity, parts, subject};
use super::predicate::predicates;
use super::scan::{Form, is_method};
use super::syntax::{Mention, Operand, Part, Predicate, Said, Statement, Unit};
use super::token::Token;
use super::vocabulary::Vocabulary;
use crate::check::Comparison;

/// A run that can be read in more ways than this many steps explore is not understood.
const STEPS: usize = 600;

/// Words that may stand before the predicate and only colour the statement.
const BEFORE: &[Class] = &[
    Absent,
    Together,
    Label,
    Likewise,
    Check,
    Lookup,
    Ask,
    Whether,
    Doubt,
    Modal,
    Copula,
    Be,
    Has,
    Contains,
    Lacks,
    Returns,
    FailsWith,
    Response,
    FieldWord,
    Of,
    For,
    When,
    Pronoun,
    Plural,
    Both,
    Neither,
    Every,
    Any,
    Respectively,
    Again,
    Then,
    ObjectMarker,
    TypeWord,
    Length,
    Count,
    Sum,
    Sorted,
    Repeat,
];
const AFTER: &[Class] = &[
    Together, Outcome, Whether, For, When, Of, Lookup, Returns, Response, FieldWord, TypeWord, ErrorWord, Length,
    Sorted, Pronoun, Plural, Again,
];
/// After a negation these would be what is negated: "do not check", 不一定, "not both".
const NOT_AFTER_NEGATION: [Class; 8] = [Check, Lookup, Modal, Both, Every, Any, Whether, Repeat];

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Last {
    #[default]
    Other,
    Subject,
    Topic,
    Predicate,
    Preposition,
}

#[derive(Clone, Default)]
struct State {
    statement: Statement,
    last: Last,
    /// The kind of thing before an "and", which the thing after it must be too.
    joined: Option<Last>,
    /// In "A's amount and B's amount", the topic must be said again after B.
    owes_topic: bool,
    /// What comes straight after a field's name is its value: `message "gone"`.
    after_name: bool,
}

struct Parser<'a> {
    words: &'a Vocabulary<'a>,
    steps: usize,
    found: Vec<Statement>,
}

pub(super) fn parse(tokens: &[Token], words: &Vocabulary<'_>) -> Vec<Statement> {
    let mut parser = Parser { words, steps: 0, found: Vec::new() };
    parser.go(Cursor { rest: tokens }, &State::default());
    if parser.steps > STEPS { Vec::new() } else { parser.found }
}

impl Parser<'_> {
    fn go(&mut self, start: Cursor<'_>, state: &State) {
        self.steps += 1;
        let mut next = start;
        let Some(token) = next.next().filter(|_| self.steps <= STEPS) else {
            self.found.extend((state.joined.is_none() && !state.owes_topic).then(|| state.statement.clone()));
            return;
        };
        let only_filler = matches!(token.classes[..], [Filler] | [Filler, Subordinator] | [Subordinator, Filler]);
        if only_filler || token.is_any(&[Open, Close]) {
            return self.go(next, state);
        }
        let framed = self.frame(token, next, state);
        if token.is(Filler) && !framed {
            self.go(next, state);
        }
        self.negation(token, next, state);
        self.joint(start, state);
        self.subject(start, state);
        self.action(token, next, state);
        self.topic(start, state);
        if state.joined.is_none() && (!token.is(Filler) || token.is_any(&[Number, Valid, Value])) {
            self.predicate(start, state);
        }
    }

    /// A framing word brings all its classes at once, since they never contradict each other.
    fn frame(&mut self, token: &Token, next: Cursor<'_>, state: &State) -> bool {
        let said = &state.statement;
        let allowed = if said.predicates.is_empty() { BEFORE } else { AFTER };
        let mut classes: Vec<_> = token.classes.iter().copied().filter(|class| allowed.contains(class)).collect();
        let begun = !said.subjects.is_empty() || !said.topics.is_empty();
        classes.retain(|class| match class {
            Then | Neither => !begun,
            // Only "responds to X with 200" has a "with" that joins nothing.
            For if token.is(With) => said.has(Returns) && said.predicates.is_empty(),
            Label => begun && next.rest.is_empty(),
            Lookup | Returns
                if is_method(&token.text) && next.rest.first().is_some_and(|next| next.form == Form::Path) =>
            {
                false
            }
            Absent => subject(&mut { next }, self.words).is_some(),
            Together => !token.is(Name),
            Outcome => token.is(Filler),
            // After a predicate, anything but "when queried" makes a condition of it.
            When if !said.predicates.is_empty() => {
                next.sees(Lookup) || token.is_chinese() && said.predicates.iter().all(is_deadline)
            }
            // "The tags include x" is a predicate; "the response includes tags" is not.
            Contains => !said.topics.iter().flatten().any(|part| !is_thing(part)),
            class if NOT_AFTER_NEGATION.contains(class) => {
                said.negations == 0 || (*class == Whether && !said.predicates.is_empty())
            }
            _ => true,
        });
        if classes.is_empty() || (token.is(Not) && said.predicates.is_empty()) {
            return false;
        }
        let mut state = state.clone();
        let statement = &mut state.statement;
        statement.topic_is_subject |= state.last == Last::Topic && token.is_any(&[Copula, Modal, Whether]);
        statement.negations += usize::from(classes.contains(&Lacks));
        statement.may_be_order |= !begun
            && said.frame.iter().all(|class| *class == Then)
            && token.is_any(&[Returns, Be])
            && !token.key.ends_with('s');
        if classes.contains(&For) && !token.is_any(&[Copula, With]) {
            state.last = Last::Preposition;
        } else if !classes.iter().all(|class| matches!(class, Of | FieldWord | Outcome)) {
            state.last = Last::Other;
        }
        statement.frame.extend(classes);
        state.after_name = false;
        self.go(next, &state);
        true
    }

    fn negation(&mut self, token: &Token, next: Cursor<'_>, state: &State) {
        if !token.is(Not) || !state.statement.predicates.is_empty() || state.joined.is_some() {
            return;
        }
        let mut state = state.clone();
        let statement = &mut state.statement;
        statement.negations += 1;
        statement.topic_is_subject |= state.last == Last::Topic;
        statement.frame.extend((token.is(Has) || token.key == "no").then_some(Has));
        // "Isn't" and 不能 are verbs of their own; a bare "not" leans on an earlier one.
        statement.frame.extend((token.text.contains('\'') || token.is_chinese()).then_some(Not));
        statement.frame.extend(token.is(Outcome).then_some(Outcome));
        state.last = Last::Other;
        self.go(next, &state);
    }

    fn joint(&mut self, mut cursor: Cursor<'_>, state: &State) {
        let said = &state.statement;
        if state.last == Last::Topic
            && said.predicates.is_empty()
            && cursor.attempt(|c| c.next().filter(|t| t.is(Colon))).is_some()
        {
            return self.go(cursor, &State { last: Last::Other, ..state.clone() });
        }
        if !matches!(state.last, Last::Subject | Last::Topic) || state.joined.is_some() {
            return;
        }
        let comma = cursor.attempt(|cursor| cursor.next().filter(|token| token.is(Comma))).is_some();
        // Under a negation only "or" spreads over both: "has no a or b", "neither A nor B".
        let denies = said.negations > 0 || (said.has(Neither) && state.last == Last::Subject);
        let word = cursor.eat_any(if denies { &[Or] } else { &[And, AndNoun] });
        if comma || word {
            self.go(cursor, &State { joined: Some(state.last), ..state.clone() });
        }
    }

    fn subject(&mut self, start: Cursor<'_>, state: &State) {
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
            None => said.subjects.is_empty() && state.last != Last::Predicate && !said.has(Pronoun),
        };
        let denied = said.negations > 0 && said.topics.is_empty() && said.predicates.is_empty();
        let is_value = state.after_name && state.joined.is_none() && matches!(mention, Mention::Id { thing: None, .. });
        if fits && !denied && !is_value {
            let owes_topic = state.joined == Some(Last::Topic);
            let mut state = State { last: Last::Subject, joined: None, owes_topic, ..state.clone() };
            state.statement.subjects.push(mention);
            self.go(cursor, &state);
        }
    }

    /// "Cancel order X", 给 X 退款, "refund it". A verb anywhere else may describe a state: "X 取消了".
    fn action(&mut self, token: &Token, next: Cursor<'_>, state: &State) {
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
            let mut state = State { last: Last::Other, ..state.clone() };
            state.statement.verb = Some(token.key.clone());
            self.go(next, &state);
        }
    }

    fn topic(&mut self, start: Cursor<'_>, state: &State) {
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
            match (state.joined.take(), statement.topics.last_mut()) {
                (Some(Last::Subject), Some(topic)) if statement.predicates.is_empty() => {
                    // "The amount of A and the amount of B".
                    let mut cursor = cursor;
                    topic.push(part);
                    if cursor.eat_any(&[Of, For]) {
                        self.go(cursor, &State { joined: Some(Last::Subject), ..state });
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

    fn predicate(&mut self, start: Cursor<'_>, state: &State) {
        for (predicate, cursor) in predicates(start, &state.statement, self.words) {
            // "Costs from 200" is not "costs 200".
            let is_bare_number = !predicate.explicit && matches!(predicate.test, Said::Compare(_, Operand::Number(..)));
            if state.last == Last::Preposition && is_bare_number {
                continue;
            }
            let mut state = State { last: Last::Predicate, ..state.clone() };
            let statement = &mut state.statement;
            if let Some(topic) = topic_within(start, cursor) {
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

/// The topic that a comparison names as it goes: "cheaper than B", "a higher amount than B".
fn topic_within(start: Cursor<'_>, end: Cursor<'_>) -> Option<Part> {
    let taken = start.rest.get(..start.rest.len() - end.rest.len())?;
    let own = taken.iter().find(|token| token.is(Name) && token.is_any(&[Gt, Lt, Bigger, Smaller]));
    let between = taken.windows(2).find_map(|pair| match pair {
        [name, than] if name.is(Name) && than.is(Than) && !than.is_chinese() => Some(name),
        _ => None,
    });
    own.or(between).cloned().map(Part::Name)
}

/// A word for the subject itself, and for none of its fields.
pub(super) fn is_thing(part: &Part) -> bool {
    matches!(part, Part::Name(word) if !word.is_any(&[Name, StatusWord]))
}

fn is_kind(predicate: &Predicate) -> bool {
    matches!(predicate.test, Said::Is(_))
}

pub(super) fn is_deadline(predicate: &Predicate) -> bool {
    matches!(
        predicate.test,
        Said::Compare(Comparison::Lt | Comparison::Le, Operand::Number(_, Some(Unit::Milliseconds(_))))
    )
}

/// "A positive integer", "a number above 0", 大于 1 小于 5, 成功返回 200, 已支付 (paid).
fn go_together(first: &Predicate, second: &Predicate) -> bool {
    let is_bound = |p: &Predicate| matches!(p.test, Said::Compare(c, Operand::Number(..)) if !matches!(c, Comparison::Eq | Comparison::Ne));
    let narrows = |p: &Predicate| {
        is_bound(p) || matches!(p.test, Said::Range(..) | Said::Empty | Said::Starts(_) | Said::Ends(_))
    };
    let is_success =
        |p: &Predicate| matches!(&p.test, Said::Compare(Comparison::Eq, Operand::Text(word)) if word.is(Status));
    (is_kind(first) && narrows(second))
        || (narrows(first) && is_kind(second))
        || (is_bound(first) && is_bound(second))
        || (is_success(first) && matches!(second.test, Said::Compare(Comparison::Eq, Operand::Number(_, None))))
}
