//! Values, alone and in lists.

use serde_json::Value;

use super::cursor::Cursor;
use super::mention::{parts, status_class, subject};
use super::syntax::{Operand, Part, Unit};
use crate::task::reader::names::vocabulary::Vocabulary;
use crate::task::reader::words::class::Class;
use crate::task::reader::words::lexicon::LEXICON;
use crate::task::reader::words::scan::Form;
use crate::task::reader::words::token::Token;

const UNITS: [(Class, Unit); 6] = [
    (Class::Milliseconds, Unit::Milliseconds(1)),
    (Class::Seconds, Unit::Milliseconds(1000)),
    (Class::Money, Unit::Money),
    (Class::Characters, Unit::Characters),
    (Class::Counter, Unit::Counter),
    (Class::Elements, Unit::Elements),
];

/// A value that is written out. Whether a plain word may be one is decided later, with the field in view.
pub(crate) fn value(cursor: &mut Cursor<'_>) -> Option<Operand> {
    cursor.attempt(number).or_else(|| cursor.attempt(word))
}

fn number(cursor: &mut Cursor<'_>) -> Option<Operand> {
    let minus = cursor.eat(Class::Minus);
    let priced = cursor.eat(Class::Money);
    let written = cursor.take(Token::number)?;
    let value = if minus { Value::Number(format!("-{written}").parse().ok()?) } else { written.clone() };
    let unit = cursor.attempt(|cursor| {
        let word =
            cursor.next().filter(|word| !word.is(Class::Name) || word.is_any(&[Class::Money, Class::Counter]))?;
        let known = UNITS.iter().find(|(class, _)| word.is(*class)).map(|(_, unit)| unit.clone());
        known.or_else(|| (word.is_unknown() && word.form == Form::Word).then(|| Unit::Own(word.key.clone())))
    });
    // "404 Not Found" says one thing twice.
    let number = value.to_string();
    let agrees = |status: &String| match status.strip_suffix("xx") {
        Some(class) => number.starts_with(class),
        None => *status == number || (status == "ok" && number == "200"),
    };
    cursor.attempt(|cursor| {
        let open = cursor.eat(Class::Open);
        cursor.take(|token| {
            LEXICON.statuses.get(&token.key).filter(|status| token.form == Form::Word && agrees(status))
        })?;
        (!open || cursor.eat(Class::Close)).then_some(())
    });
    Some(Operand::Number(value, unit.or(priced.then_some(Unit::Money))))
}

fn word(cursor: &mut Cursor<'_>) -> Option<Operand> {
    cursor.next().and_then(|token| {
        let is_word = token.is_any(&[Class::Value, Class::State, Class::Status, Class::Identity]);
        let is_foreign = token.form == Form::Word && (token.is_unknown() || token.key == "json");
        match status_class(token) {
            Some(_) if token.form == Form::Code => Some(Operand::Status(token.key.clone())),
            _ if is_word || is_foreign || matches!(token.form, Form::Quoted | Form::Code) => {
                Some(Operand::Text(token.clone()))
            }
            _ if token.is(Class::Null) => Some(Operand::Null),
            _ if token.is_any(&[Class::Yes, Class::No]) => Some(Operand::Boolean(token.is(Class::Yes))),
            _ => None,
        }
    })
}

/// Every way to read what something is compared with: a value, another subject's field, or another field.
pub(crate) fn compared<'a>(start: Cursor<'a>, words: &Vocabulary<'_>) -> Vec<(Operand, Cursor<'a>)> {
    let mut cursor = start;
    let mut found: Vec<_> = value(&mut cursor).map(|value| (value, cursor)).into_iter().collect();
    let mut cursor = start;
    cursor.pass_filler();
    let leading = name(&mut cursor);
    if !leading.is_empty() {
        found.push((Operand::Field(leading.clone()), cursor));
    }
    // "B's amount", "the amount of B", "that of B", "order B".
    for (mut names, mut cursor) in [(Vec::new(), start), (leading, cursor)] {
        let linked = cursor.eat_any(&[Class::Of, Class::For]);
        cursor.pass_filler();
        let Some(other) = subject(&mut cursor, words).filter(|_| linked || names.is_empty()) else { continue };
        cursor.eat_any(&[Class::Of, Class::Copula]);
        names.extend(name(&mut cursor));
        found.push((Operand::Other(Box::new(other), names), cursor));
    }
    found
}

fn name(cursor: &mut Cursor<'_>) -> Vec<Part> {
    let found = parts(*cursor).into_iter().find(|(part, _)| matches!(part, Part::Name(_) | Part::Path(_)));
    found.map_or_else(Vec::new, |(part, after)| {
        *cursor = after;
        vec![part]
    })
}

/// Values with commas, "or" or "and" between them, perhaps in brackets.
pub(crate) struct List {
    pub values: Vec<Operand>,
    pub has_or: bool,
    pub has_and: bool,
}

pub(crate) fn list(cursor: &mut Cursor<'_>) -> Option<List> {
    cursor.eat(Class::Colon);
    let open = cursor.eat(Class::Open);
    let mut list = List { values: vec![value(cursor)?], has_or: false, has_and: false };
    while let Some((next, or, and)) = cursor.attempt(|cursor| {
        let comma = !cursor.sees(Class::To) && cursor.eat(Class::Comma);
        let or = cursor.eat(Class::Or);
        let and = !or && cursor.eat_any(&[Class::And, Class::AndNoun]);
        if or {
            cursor.eat_any(&[Class::Copula, Class::Be, Class::Eq]);
        }
        (comma || or || and).then(|| value(cursor))?.map(|next| (next, or, and))
    }) {
        list.values.push(next);
        list.has_or |= or;
        list.has_and |= and;
    }
    (!(list.has_or && list.has_and) && (!open || cursor.eat(Class::Close))).then_some(list)
}
