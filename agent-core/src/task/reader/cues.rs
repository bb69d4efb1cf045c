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
use super::signs::Signs;
use super::syntax::{Operand, Unit};
use super::token::Token;
use super::vocabulary::Vocabulary;
use crate::check::Comparison;
use crate::task::{Call, Cues, Literal};

/// How many tokens on each side can bear on a cue.
const NEAR: usize = 24;

pub(super) fn cues(tokens: &[Token], about: &[&Call], words: &Vocabulary<'_>) -> Cues {
    let signs = Signs::of(tokens);
    let fields = about
        .first()
        .filter(|first| about.iter().all(|call| call.operation == first.operation))
        .map(|call| words.fields(call));
    let mut cues = Cues { expects: signs.expects, acts: signs.acts, cleans: signs.cleans, ..Cues::default() };
    let mut negations = 0;
    for (at, token) in tokens.iter().enumerate() {
        let before = tokens.get(at.saturating_sub(NEAR)..at).unwrap_or_default();
        let after = tokens.get(at + 1..tokens.len().min(at + NEAR)).unwrap_or_default();
        cues.literals.extend(literal(token, before.last(), after.first(), fields.filter(|_| !signs.changes), about));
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
        if let Some((comparison, negated)) = comparison(token, before, after).filter(|_| !signs.changes) {
            negations = negations.saturating_sub(usize::from(negated));
            cues.comparisons.push(if negated { opposite(comparison) } else { comparison });
        }
        if token.is(Rule) {
            cues.rules.extend(words.rule_called(&token.key).map(|(name, _)| name.to_owned()));
        }
    }
    cues.negated = negations == 1 && (signs.expects || !signs.acts);
    if let Some(fields) = fields.filter(|_| !signs.changes) {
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
        Form::Query | Form::Curl(_) | Form::Sign | Form::Stop => return None,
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
        is_argument
            || call.target == text
            || matches!(&call.body, Some(crate::case::Body::Json(json)) if Some(json) == value)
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
