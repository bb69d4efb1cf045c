//! What is said of a field: comparisons, ranges, lists, types and the like.

use serde_json::Value;

use super::cursor::Cursor;
use super::operand::{compared, list, value};
use super::syntax::{Operand, Predicate, Said, Statement};
use crate::check::{Comparison, Kind};
use crate::task::reader::names::vocabulary::Vocabulary;
use crate::task::reader::words::class::Class;
use crate::task::reader::words::scan::Form;
use crate::task::reader::words::token::Token;

pub(crate) const BEFORE_VALUE: [(Class, Comparison); 6] = [
    (Class::Eq, Comparison::Eq),
    (Class::Ne, Comparison::Ne),
    (Class::Gt, Comparison::Gt),
    (Class::Ge, Comparison::Ge),
    (Class::Lt, Comparison::Lt),
    (Class::Le, Comparison::Le),
];
pub(crate) const AFTER_VALUE: [(Class, Comparison); 3] =
    [(Class::OrMore, Comparison::Ge), (Class::OrLess, Comparison::Le), (Class::Exactly, Comparison::Eq)];

const KINDS: [(Class, Kind); 7] = [
    (Class::Number, Kind::Number),
    (Class::Integer, Kind::Integer),
    (Class::String, Kind::String),
    (Class::Boolean, Kind::Boolean),
    (Class::Array, Kind::Array),
    (Class::Object, Kind::Object),
    (Class::Datetime, Kind::Datetime),
];

type Found<'a> = Vec<(Predicate, Cursor<'a>)>;

/// Every predicate that could start here.
pub(crate) fn predicates<'a>(start: Cursor<'a>, so_far: &Statement, words: &Vocabulary<'_>) -> Found<'a> {
    let mut found = adjectives(start, so_far);
    found.extend(comparisons(start, words));
    found.extend(comparatives(start, words));
    found.extend(split_comparatives(start, words));
    for read in [range, choice, text, order] {
        let mut cursor = start;
        found.extend(read(&mut cursor, so_far).map(|predicate| (predicate, cursor)));
    }
    found
}

fn negated(test: Said) -> Predicate {
    Predicate { negated: true, ..test.into() }
}

fn adjectives<'a>(mut cursor: Cursor<'a>, so_far: &Statement) -> Found<'a> {
    let Some(word) = cursor.next() else { return Vec::new() };
    let sign = |comparison| Said::Compare(comparison, Operand::Number(Value::from(0), None)).into();
    // Whoever asks whether there is anything wrong hopes that there is not; "is it invalid?" may hope for either.
    let hopes_not = so_far.has(Class::Doubt) || (so_far.has(Class::Whether) && word.is_chinese());
    let states = so_far.negations > 0 || so_far.has_any(&[Class::Modal]);
    let meanings = word.classes.iter().filter_map(|class| {
        Some(match class {
            Class::Positive => sign(Comparison::Gt),
            Class::Negative => sign(Comparison::Lt),
            Class::Exists => Said::Exists.into(),
            Class::Missing => negated(Said::Exists),
            Class::Empty => Said::Empty.into(),
            Class::NotEmpty => negated(Said::Empty),
            Class::Valid => Said::Valid.into(),
            Class::Abnormal if hopes_not && so_far.negations == 0 => Said::Valid.into(),
            Class::Abnormal if states => negated(Said::Valid),
            Class::Same => Said::Same.into(),
            Class::Different => negated(Said::Same),
            Class::Json => Said::Json.into(),
            Class::Conforms => Said::Conforms.into(),
            Class::Unique => Said::Unique.into(),
            Class::Rule => Said::Rule(word.key.clone()).into(),
            // In "the phone number starts with 1", "number" is no type.
            _ if !so_far.has_any(&[Class::Copula, Class::Be, Class::Returns]) => return None,
            _ => Said::Is(KINDS.iter().find(|(own, _)| own == class)?.1).into(),
        })
    });
    meanings.map(|predicate| (predicate, cursor)).collect()
}

fn comparisons<'a>(start: Cursor<'a>, words: &Vocabulary<'_>) -> Found<'a> {
    let mut cursor = start;
    if let Some(comparison) = cursor.choose(&BEFORE_VALUE) {
        let compare = |(operand, after)| (Said::Compare(comparison, operand).into(), after);
        return compared(cursor, words).into_iter().map(compare).collect();
    }
    let Some(operand) = value(&mut cursor) else { return Vec::new() };
    // In "A's owner is B's owner", B is no value.
    if matches!(&operand, Operand::Text(id) if cursor.sees(Class::Of) && words.settle(&id.text, None, None).is_some()) {
        let others = compared(start, words)
            .into_iter()
            .filter(|(other, _)| matches!(other, Operand::Other(_, names) if !names.is_empty()));
        return others.map(|(other, after)| (Said::Compare(Comparison::Eq, other).into(), after)).collect();
    }
    let after = matches!(operand, Operand::Number(..)).then(|| cursor.choose(&AFTER_VALUE)).flatten();
    if after.is_some() && matches!(operand, Operand::Number(_, None)) {
        cursor.eat(Class::Money);
    }
    let test = Said::Compare(after.unwrap_or(Comparison::Eq), operand);
    vec![(Predicate { test, negated: false, explicit: after.is_some() }, cursor)]
}

/// 比 X 大, 和 X 不一样.
fn comparatives<'a>(mut cursor: Cursor<'a>, words: &Vocabulary<'_>) -> Found<'a> {
    let endings = match cursor.choose(&[(Class::Than, true), (Class::AndNoun, false)]) {
        Some(true) => [(Class::Bigger, Comparison::Gt), (Class::Smaller, Comparison::Lt)],
        Some(false) => [(Class::Same, Comparison::Eq), (Class::Different, Comparison::Ne)],
        None => return Vec::new(),
    };
    let ended = compared(cursor, words).into_iter().filter_map(|(operand, mut cursor)| {
        cursor.eat_any(&[Class::Modal, Class::Whether]);
        let negated = cursor.eat(Class::Not);
        cursor.eat(Class::Copula);
        let test = Said::Compare(cursor.choose(&endings)?, operand);
        Some((Predicate { test, negated, explicit: true }, cursor))
    });
    ended.collect()
}

/// "A higher amount than X", "the same status as X".
fn split_comparatives<'a>(mut cursor: Cursor<'a>, words: &Vocabulary<'_>) -> Found<'a> {
    let adjectives = [
        (Class::Bigger, Comparison::Gt),
        (Class::Smaller, Comparison::Lt),
        (Class::Same, Comparison::Eq),
        (Class::Different, Comparison::Ne),
    ];
    let comparison = cursor.choose(&adjectives).filter(|_| cursor.eat(Class::Name) && cursor.eat(Class::Than));
    let Some(comparison) = comparison else { return Vec::new() };
    compared(cursor, words)
        .into_iter()
        .map(|(operand, after)| (Said::Compare(comparison, operand).into(), after))
        .collect()
}

fn range(cursor: &mut Cursor<'_>, _: &Statement) -> Option<Predicate> {
    let between = cursor.eat(Class::Between);
    let low = value(cursor)?;
    if !cursor.eat_any(&[Class::To, Class::And, Class::AndNoun]) {
        return None;
    }
    let high = value(cursor)?;
    let ended = cursor.eat(Class::RangeEnd);
    cursor.attempt(|cursor| {
        (cursor.eat(Class::Open) && cursor.eat(Class::RangeEnd) && cursor.eat(Class::Close)).then_some(())
    });
    let numbers = matches!((&low, &high), (Operand::Number(..), Operand::Number(..)));
    // "From 1 to 2" may be a change, and "1-2" a score.
    (numbers && (between || ended)).then(|| Said::Range(low, high).into())
}

fn choice(cursor: &mut Cursor<'_>, so_far: &Statement) -> Option<Predicate> {
    let none = cursor.eat(Class::NoneOf);
    let mut marked = none || cursor.eat(Class::OneOf);
    let either = cursor.eat(Class::Either);
    cursor.eat_any(if either { &[Class::Copula, Class::Be, Class::Eq] } else { &[Class::Eq] });
    let list = list(cursor).filter(|list| list.values.len() > 1)?;
    if so_far.has(Class::Respectively) || cursor.eat(Class::Respectively) {
        return (!marked && !list.has_or).then(|| Said::Respectively(list.values).into());
    }
    marked |= cursor.eat(Class::OneOfEnd);
    // "Not a, b" rules out both; "not a and b" may mean "not a, and b".
    let ruled_out = so_far.is_negated() && !list.has_and;
    (marked || list.has_or || ruled_out).then(|| Predicate { negated: none, ..Said::OneOf(list.values).into() })
}

fn text(cursor: &mut Cursor<'_>, _: &Statement) -> Option<Predicate> {
    let start = *cursor;
    let classes = [Class::Starts, Class::Ends, Class::Matches, Class::Contains].map(|class| (class, class));
    // After these words nothing but a value can come, even if it is a word of the lexicon ("starts with USER").
    let piece = |cursor: &mut Cursor<'_>| {
        let spelt =
            cursor.attempt(|cursor| cursor.next().filter(|token| token.text.chars().all(|c| c.is_ascii_uppercase())));
        spelt.map(|token| Operand::Text(Token { form: Form::Quoted, ..token.clone() })).or_else(|| value(cursor))
    };
    let test = match cursor.choose(&classes) {
        Some(Class::Starts) => Said::Starts(piece(cursor)?),
        Some(Class::Ends) => Said::Ends(piece(cursor)?),
        Some(Class::Matches) => {
            Said::Matches(cursor.take(|token| (token.form == Form::Quoted).then(|| token.text.clone()))?)
        }
        Some(_) => match cursor.attempt(list) {
            Some(list) if list.has_or => return None,
            Some(list) => Said::Contains(list.values),
            None => Said::Contains(vec![piece(cursor)?]),
        },
        None => {
            cursor.eat(Class::By);
            let piece = piece(cursor)?;
            let starts = cursor.choose(&[(Class::StartsEnd, true), (Class::EndsEnd, false)])?;
            if starts { Said::Starts(piece) } else { Said::Ends(piece) }
        }
    };
    // In 包含三 the numeral is a piece of text, and not a 3.
    let is_spelt_out = |token: &Token| token.number().is_some_and(|number| number.to_string().ne(&token.text));
    (!start.until(*cursor).iter().any(is_spelt_out)).then(|| test.into())
}

/// "Sorted by" is part of the frame, so the direction is all that is left to say.
fn order(cursor: &mut Cursor<'_>, _: &Statement) -> Option<Predicate> {
    let descending = cursor.choose(&[(Class::Ascending, false), (Class::Descending, true)])?;
    Some(Said::Sorted { descending }.into())
}
