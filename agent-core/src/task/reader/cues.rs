//! What can be said for sure of a clause without understanding it. A wrong cue blocks a right plan, so doubt is silence.

use serde_json::Value as Json;

use super::aspect::status;
use super::checks::opposite;
use super::class::Class::{self, *};
use super::cursor::Cursor;
use super::fields::Fields;
use super::operand::value;
use super::predicate::{AFTER_VALUE, BEFORE_VALUE};
use super::scan::Form;
use super::syntax::{Operand, Unit};
use super::token::Token;
use super::vocabulary::Vocabulary;
use crate::check::Comparison;
use crate::task::{Call, Cues, Literal};

const EXPECTING: [Class; 25] = [
    Check, Whether, Doubt, Modal, Copula, Be, Has, Contains, Lacks, Returns, FailsWith, Not, Same, Different, Valid,
    Exists, Missing, Empty, NotEmpty, Starts, Ends, Unique, Ascending, Descending, Outcome,
];

const DEMANDING: [Class; 9] = [Check, Whether, Doubt, Modal, Returns, FailsWith, Outcome, Same, Valid];

/// What kind of thing a run of words is.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Signs {
    pub expects: bool,
    pub acts: bool,
    pub cleans: bool,
    pub names_field: bool,
    /// How many words it has besides literals.
    pub words: usize,
}

impl Signs {
    pub(super) fn of(tokens: &[Token]) -> Self {
        let outside = outside_brackets(tokens);
        let lead = outside
            .iter()
            .position(|token| !token.is_any(&[Filler, Then, Again, Finally, Polite]) || token.is_any(&[Act, Scene]));
        let order = order(&outside, lead);
        let sets_scene =
            outside.iter().enumerate().any(|(at, token)| token.is(Scene) && (token.is_chinese() || Some(at) == lead));
        let acts = order.is_some() || sets_scene;
        let expects = outside.iter().enumerate().any(|(at, token)| match order {
            // Within an order, "as", "is", 为 and 有 describe what is to be made, and a last 验证 says only why.
            Some(order) => {
                at != order
                    && token.is_any(&DEMANDING)
                    && !token.is(ObjectMarker)
                    && token.key != "only"
                    && !(token.is(Check) && at + 1 == outside.len())
            }
            None => token.is_any(&EXPECTING) && (!token.is(Filler) || token.is(Outcome)),
        });
        let compares = !acts && outside.iter().any(|token| token.is_any(&[Eq, Ne, Gt, Ge, Lt, Le]));
        let has = |class| outside.iter().any(|token| token.is(class));
        Self {
            expects: expects || compares,
            acts,
            cleans: acts && (has(Clean) || (has(Remove) && has(Finally))),
            names_field: outside.iter().any(|token| token.is_any(&[Name, Http, Duration]) && !token.is(Filler)),
            words: outside.iter().filter(|token| token.form == Form::Word).count(),
        }
    }

    /// It could be a sentence of its own.
    pub(super) fn stands(self) -> bool {
        self.expects || self.acts
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            expects: self.expects || other.expects,
            acts: self.acts || other.acts,
            cleans: self.cleans || other.cleans,
            names_field: self.names_field || other.names_field,
            words: self.words + other.words,
        }
    }
}

/// Where the verb is that tells someone to do something. In English it leads; in Chinese its setting may come first.
fn order(tokens: &[&Token], lead: Option<usize>) -> Option<usize> {
    let mut is_reported = false;
    tokens.iter().enumerate().position(|(at, token)| {
        let is_verb = token.is_any(&[Act, Remove, Clean, Verb]) || (token.is(Lookup) && token.is_chinese());
        let is_noun = match tokens.get(at + 1) {
            Some(next) if token.is_chinese() => next.is_any(&[Of, Outcome, Noun, Response]) && !next.is(Lookup),
            Some(next) => next.is_any(&[Modal, Copula, Name]) && !next.is_any(&[Resource, As, Filler]),
            // "199 and change" orders nothing.
            None => !token.is_chinese() && !token.is(Clean) && !token.text.contains(' '),
        };
        let follows_and =
            at.checked_sub(1).and_then(|at| tokens.get(at)).is_some_and(|word| word.is_any(&[And, Comma, Then]));
        let is_order = is_verb && !is_reported && !is_noun && (token.is_chinese() || Some(at) == lead || follows_and);
        is_reported |= token.is_any(&[Modal, Outcome, Not, Whether, Has]) || (token.is(Copula) && !token.is(For));
        is_order
    })
}

/// Brackets hold asides, such as a time limit, unless they hold an expectation of their own.
fn outside_brackets(tokens: &[Token]) -> Vec<&Token> {
    let mut depth = 0_usize;
    let outside = tokens.iter().filter(|token| {
        depth = (depth + usize::from(token.is(Open))).saturating_sub(usize::from(token.is(Close)));
        depth == 0 || token.is_any(&[Modal, Check, Whether])
    });
    outside.collect()
}

pub(super) fn cues(tokens: &[Token], about: &[&Call], words: &Vocabulary<'_>) -> Cues {
    let signs = Signs::of(tokens);
    let fields = about
        .first()
        .filter(|first| about.iter().all(|call| call.operation == first.operation))
        .map(|call| words.fields(call));
    let mut cues = Cues { expects: signs.expects, acts: signs.acts, cleans: signs.cleans, ..Cues::default() };
    let mut negations = 0;
    for (at, token) in tokens.iter().enumerate() {
        let (before, after) = (tokens.get(..at).unwrap_or_default(), tokens.get(at + 1..).unwrap_or_default());
        cues.literals.extend(literal(token, before.last(), after.first(), fields.filter(|_| !signs.acts), about));
        cues.unknown.extend(
            (token.is_unknown() && !token.is_capitals() && token.form == Form::Word).then(|| token.text.clone()),
        );
        cues.status |= speaks_of_status(token, before, after);
        // In Chinese, 不 before an unknown character is as likely half of a word.
        negations += usize::from(
            token.is_any(&[Not, Lacks])
                && !(token.is_chinese()
                    && token.text.chars().count() == 1
                    && after.first().is_some_and(Token::is_unknown)),
        );
        if let Some((comparison, negated)) = comparison(token, before, after).filter(|_| !signs.acts) {
            negations = negations.saturating_sub(usize::from(negated));
            cues.comparisons.push(if negated { opposite(comparison) } else { comparison });
        }
        if token.is(Rule) {
            cues.rules.extend(words.rule_called(&token.key).map(|(name, _)| name.to_owned()));
        }
    }
    cues.negated = negations == 1;
    if let Some(fields) = fields.filter(|_| !signs.acts) {
        name_fields(
            &mut cues,
            tokens,
            fields,
            &about.first().map(|call| words.things(call)).unwrap_or_default(),
            words,
        );
    }
    cues
}

fn name_fields(
    cues: &mut Cues,
    tokens: &[Token],
    fields: &Fields,
    things: &[std::string::String],
    words: &Vocabulary<'_>,
) {
    let appeals = tokens.iter().any(|token| token.is_any(&[Valid, Abnormal])) && cues.unknown.is_empty();
    for (at, token) in tokens.iter().enumerate() {
        // "Shipping cost" and 运费金额 are not the field that their last word names.
        let before = at.checked_sub(1).and_then(|at| tokens.get(at));
        let is_compound = before
            .is_some_and(|word| word.is_unknown() && !word.is_capitals() && word.is_chinese() == token.is_chinese());
        let is_status = token.is(StatusWord) && cues.status;
        if !token.is(Name) || token.is(Filler) || things.contains(&token.key) || is_compound || is_status {
            continue;
        }
        let [slot] = fields.named(&[&token.key], false)[..] else { continue };
        if !matches!(slot.field.kind.as_str(), "object" | "array") && !cues.fields.contains(&slot.field.name) {
            cues.fields.push(slot.field.name.clone());
            cues.rules.extend(words.validity_rules(&slot.path).filter(|_| appeals).map(|(name, _)| name.to_owned()));
        }
    }
}

fn literal(
    token: &Token,
    before: Option<&Token>,
    after: Option<&Token>,
    fields: Option<&Fields>,
    calls: &[&Call],
) -> Option<Literal> {
    let mut text = token.text.clone();
    let value = match &token.form {
        Form::Number(number) => {
            let in_digits = text.starts_with(|c: char| c.is_ascii_digit() || c == '-');
            // One Chinese numeral beside unknown characters is probably part of a word: 十分, 统一.
            let in_word = token.is_chinese()
                && text.chars().count() == 1
                && [before, after].iter().flatten().any(|word| word.is_unknown());
            if !in_digits && (in_word || number.as_u64() == Some(1)) {
                return None;
            }
            match before.filter(|word| word.is(Minus)) {
                Some(minus) => {
                    text = format!("{} {text}", minus.text);
                    Json::Number(format!("-{number}").parse().ok()?)
                }
                None => number.clone(),
            }
        }
        Form::Json(json) => json.clone(),
        Form::Query | Form::Sign | Form::Stop => return None,
        Form::Quoted | Form::Code if token.is(Name) => return None,
        Form::Quoted | Form::Code | Form::Path => Json::from(text.as_str()),
        Form::Word if token.is(Value) && !before.is_some_and(|word| word.is_unknown() && word.is_chinese()) => {
            let [slot] = fields?.holding(&token.key, false)[..] else { return None };
            slot.value(&token.key)?.clone()
        }
        Form::Word if token.is_unknown() && text.contains('.') => Json::from(text.as_str()),
        // Capitals may be a name of a technique (CSRF) as well as a value, so only those in a value's place count.
        Form::Word
            if token.is_capitals()
                && (names_call(&text, None, calls)
                    || before.is_some_and(|word| word.is_any(&[Copula, Be, Eq, Ne, Of, Starts, Ends, By]))
                        && after.is_none_or(|word| !word.is_unknown())) =>
        {
            Json::from(text.as_str())
        }
        Form::Word => return None,
    };
    let is_compared =
        before.is_some_and(|word| word.is_any(&[Copula, Be, Eq, Ne, Gt, Ge, Lt, Le]) && token.number().is_some());
    Some(Literal { names_call: !is_compared && names_call(&text, Some(&value), calls), text, value })
}

fn names_call(text: &str, value: Option<&Json>, calls: &[&Call]) -> bool {
    calls.iter().any(|call| {
        let is_argument =
            call.arguments.values().any(|argument| argument.as_str() == Some(text) || Some(argument) == value);
        is_argument || call.target == text || (call.json.is_some() && call.json.as_ref() == value)
    })
}

fn speaks_of_status(token: &Token, before: &[Token], after: &[Token]) -> bool {
    let is_code = status(&Operand::Number(token.number().cloned().unwrap_or_default(), None)).is_some();
    let leads_to_code = before.iter().rev().find(|word| !word.is_any(&[Filler, Copula, Be, Modal, Eq, Not]));
    let is_answer = leads_to_code.is_some_and(|word| {
        word.is_any(&[Returns, FailsWith, StatusWord, Response, Lookup]) || word.form == Form::Path
    });
    let is_bare = after.first().is_none_or(|word| !word.is_any(&[Money, Counter, Elements, Name, Milliseconds]));
    token.is_any(&[Http, StatusHint, FailsWith])
        || (token.is(Status) && !token.is_any(&[Valid, Value]))
        || super::mention::status_class(token).is_some()
        || (is_code && is_answer && is_bare)
}

/// A comparison of a number, with nothing unknown near enough to be part of an idiom with it.
fn comparison(token: &Token, before: &[Token], after: &[Token]) -> Option<(Comparison, bool)> {
    let find =
        |table: &[(Class, Comparison)]| table.iter().find(|(class, _)| token.is(*class)).map(|(_, found)| *found);
    let mut cursor = Cursor { rest: after };
    let number_follows =
        matches!(value(&mut cursor), Some(Operand::Number(_, unit)) if !matches!(unit, Some(Unit::Own(_))));
    let number_precedes =
        before.iter().rev().find(|word| !word.is_any(&[Money, Counter])).is_some_and(|word| word.number().is_some());
    let (found, rest) = match (number_follows, number_precedes) {
        (true, false) => (find(&BEFORE_VALUE)?, cursor.rest),
        (false, true) => (find(&AFTER_VALUE)?, after),
        _ => return None,
    };
    let lead = before.iter().rev().take_while(|word| !word.is_any(&[Comma, And])).take(12);
    let is_doubtful = |word: &Token| {
        (word.is_unknown() && !word.is_capitals()) || word.is_any(&[Condition, Reversal, Or, Doubt, Neither])
    };
    let attached = before
        .iter()
        .rev()
        .take_while(|word| word.is_any(&[Not, Filler, Copula, Be, Modal, Name]) || word.number().is_some());
    let (negations, attached) =
        (lead.clone().filter(|word| word.is(Not)).count(), attached.filter(|word| word.is(Not)).count());
    let is_clear = !lead.clone().any(is_doubtful)
        && !rest.first().is_some_and(|word| is_doubtful(word) || word.is_any(&[Of, For]));
    let is_clear = is_clear && !super::scope::hedges(before) && !super::scope::hedges(rest);
    (is_clear && negations == attached && negations < 2 && found != Comparison::Eq).then_some((found, negations == 1))
}
