//! The ways in which a task names a subject, an identity or something to look at.

use super::cursor::Cursor;
use super::predicate::BEFORE_VALUE;
use super::request::written_request;
use super::syntax::{Mention, Part};
use crate::check::JsonPath;
use crate::task::reader::names::vocabulary::Vocabulary;
use crate::task::reader::words::class::Class;
use crate::task::reader::words::lexicon::{key, name_key};
use crate::task::reader::words::scan::Form;
use crate::task::reader::words::token::Token;

/// `GET /a`, `POST /a with body {…}`, `/a`, `order X`, `order number 7`, `7 号订单`, or an id alone.
pub(crate) fn subject(cursor: &mut Cursor<'_>, words: &Vocabulary<'_>) -> Option<Mention> {
    if let Some(place) = cursor.choose(&[(Class::Former, 0), (Class::Latter, 1)]) {
        return Some(Mention::OfTwo(place));
    }
    let request = cursor.attempt(|cursor| written_request(cursor, words.project).map(Mention::Request));
    request
        .or_else(|| cursor.attempt(|cursor| thing_and_id(cursor, words)))
        .or_else(|| cursor.attempt(|cursor| id_first(cursor, words)))
}

fn thing_and_id(cursor: &mut Cursor<'_>, words: &Vocabulary<'_>) -> Option<Mention> {
    let word = cursor.next().filter(|word| word.is_any(&[Class::Resource, Class::Name]))?;
    let (thing, mut keyed) =
        if word.is(Class::Resource) { (word.key.clone(), false) } else { (keyed_thing(word, words)?, true) };
    keyed |= cursor
        .attempt(|cursor| {
            cursor.eat(Class::With);
            cursor.token(Class::Key)
        })
        .is_some();
    if keyed {
        cursor.attempt(|cursor| cursor.token(Class::Lookup).filter(|verb| verb.is_chinese()));
    }
    let stated = keyed && cursor.eat_any(&[Class::Copula, Class::Eq]);
    if !stated && cursor.attempt(|cursor| cursor.next().filter(|token| token.is(Class::Colon))).is_none() {
        cursor.attempt(|cursor| cursor.next().filter(|token| token.is(Class::Open)));
    }
    let id = cursor.next()?;
    let as_typed = id.number().is_none() || id.text.bytes().all(|byte| byte.is_ascii_digit());
    // A plain word is an id only where it cannot be more of the sentence.
    let stands_out = id.is_unknown() && id.form == Form::Word && !id.is_chinese() && (keyed || word.is_chinese());
    let known = id.is(Class::Identity) || words.settle(&id.text, None, None).is_some();
    let is_id = is_id(id) || id.number().is_some() || stands_out || known;
    // "The order id is X" is a claim; "订单号为 X 的订单" names the subject.
    let names = !stated || cursor.sees(Class::Of) || cursor.sees(Class::When);
    // In "order 2 TEA" and "book 3 of them" the word is a verb, and the number a count.
    let is_followed = cursor.rest.first().is_some_and(|next| next.key == "of" || next.is_capitals());
    let counts = id.number().is_some() && !keyed && !word.is_chinese() && is_followed;
    (is_id && as_typed && names && !counts).then(|| Mention::Id { id: id.text.clone(), thing: Some(thing) })
}

/// The thing whose own id the field `word` is: 订单号 is the id of an order.
pub(crate) fn keyed_thing(word: &Token, words: &Vocabulary<'_>) -> Option<String> {
    let mut owners = words.readers().filter(|by_id| {
        let call = by_id.call("0");
        let is_own = |name: &str| {
            let name = name_key(name);
            name == name_key(&by_id.parameter.name)
                || name.strip_suffix("id").is_some_and(|t| by_id.things.iter().any(|thing| thing == t))
        };
        words.fields(&call).named(&[&word.key], false).iter().any(|slot| is_own(&slot.field.name))
    });
    owners.next().filter(|_| owners.next().is_none())?.things.last().cloned()
}

fn id_first(cursor: &mut Cursor<'_>, words: &Vocabulary<'_>) -> Option<Mention> {
    let id = cursor.next()?;
    // "X as the order id".
    let role =
        cursor.attempt(|cursor| cursor.eat(Class::As).then(|| keyed_thing(cursor.token(Class::Name)?, words))?);
    let thing = cursor.attempt(|cursor| {
        let keyed = cursor.eat(Class::Key);
        let thing = cursor.token(Class::Resource).filter(|thing| !thing.is(Class::Name))?;
        (keyed || is_id(id)).then(|| thing.key.clone())
    });
    let thing = role.or(thing);
    let is_number = id.number().is_some() && id.text.bytes().all(|byte| byte.is_ascii_digit());
    (is_id(id) || (is_number && thing.is_some())).then(|| Mention::Id { id: id.text.clone(), thing })
}

pub(crate) fn is_id(token: &Token) -> bool {
    let is_code = token.form == Form::Code && !token.text.contains("://") && status_class(token).is_none();
    ((is_code || token.form == Form::Quoted) && !token.is_any(&[Class::Name, Class::Value])) || token.is_capitals()
}

/// The 4 of `4xx`.
pub(crate) fn status_class(token: &Token) -> Option<u8> {
    token.key.strip_suffix("xx")?.parse().ok().filter(|class| (1..=5).contains(class))
}

/// "as bob", 以 bob 的身份, "without a token".
pub(crate) fn identity(cursor: &mut Cursor<'_>, words: &Vocabulary<'_>) -> Option<String> {
    cursor.attempt(|cursor| {
        if let Some(name) = cursor.choose(&[(Class::Anonymous, "anonymous"), (Class::BadCredentials, "invalid")]) {
            return Some(name.to_owned());
        }
        cursor.token(Class::As)?;
        let name = cursor.token(Class::Identity)?;
        cursor.eat(Class::AsEnd);
        words.project.identities.keys().find(|known| key(known) == name.key).cloned()
    })
}

/// Every way to read what comes next as one word for something to look at.
pub(crate) fn parts<'a>(start: Cursor<'a>) -> Vec<(Part, Cursor<'a>)> {
    let mut cursor = start;
    let Some(token) = cursor.next() else { return Vec::new() };
    let mut found = Vec::new();
    let compares = token.is_any(&[Class::Gt, Class::Lt, Class::Bigger, Class::Smaller]);
    if token.is_any(&[Class::Name, Class::Resource, Class::StatusWord]) && !compares {
        found.push((Part::Name(token.clone()), cursor));
    }
    found.extend(token.is(Class::Http).then_some((Part::Http, cursor)));
    found.extend(token.is(Class::Duration).then_some((Part::Duration, cursor)));
    if token.form == Form::Query {
        found.extend(JsonPath::parse(&token.text).ok().map(|path| (Part::Path(path), cursor)));
    }
    for read in [header, unheard, awaited] {
        let mut cursor = start;
        found.extend(read(&mut cursor).map(|part| (part, cursor)));
    }
    found
}

fn header(cursor: &mut Cursor<'_>) -> Option<Part> {
    let mut marked = cursor.eat(Class::Header);
    if marked {
        cursor.eat_any(&[Class::Of, Class::Has, Class::Contains]);
    }
    let name = cursor.take(|token| (!token.is_idle()).then_some(token))?;
    marked |= cursor.eat(Class::Header);
    let is_spelt = name.text.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let is_custom = name.text.to_lowercase().starts_with("x-");
    let could_be = name.is_unknown() || name.is_literal() || name.is(Class::Name);
    (name.is(Class::HeaderName) || (is_spelt && (is_custom || (marked && could_be))))
        .then(|| Part::Header(name.text.replace(' ', "-")))
}

/// "a password field", 字段 secret, or a name in snake case.
fn unheard(cursor: &mut Cursor<'_>) -> Option<Part> {
    let mut marked = cursor.eat(Class::FieldWord);
    let name = cursor.next().filter(|name| name.classes.is_empty() && !name.is_chinese())?;
    marked |= cursor.eat(Class::FieldWord);
    let is_name = name.text.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_snake = name.form == Form::Word && name.text.contains('_');
    (is_name && (marked || is_snake)).then(|| Part::Unheard(name.text.clone()))
}

/// Any name at all before a sign of comparison or before "is": `errno=104`, `code 为 0`.
fn awaited(cursor: &mut Cursor<'_>) -> Option<Part> {
    let name = cursor.next().filter(|name| name.form == Form::Word && !name.is(Class::Pronoun))?;
    let is_name = name.text.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c));
    let compares = |next: &Token| {
        next.is_any(&[Class::Copula, Class::Modal]) || BEFORE_VALUE.iter().any(|(class, _)| next.is(*class))
    };
    (is_name && cursor.rest.first().is_some_and(compares)).then(|| Part::Awaited(name.clone()))
}
