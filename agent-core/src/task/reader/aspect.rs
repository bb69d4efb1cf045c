//! Ties a statement's topics to what a response has.

use super::class::Class;
use super::fields::{Fields, Slot};
use super::lexicon::LEXICON;
use super::subjects::prefix;
use super::syntax::{Operand, Part, Said, Statement};
use super::token::Token;
use super::vocabulary::Vocabulary;
use crate::check::JsonPath;
use crate::task::Call;

/// The statuses in use. Another number after "returns" is more likely something else.
const STATUSES: [std::ops::RangeInclusive<u64>; 6] = [200..=208, 300..=308, 400..=431, 451..=451, 499..=511, 100..=103];

#[derive(Debug, Clone)]
pub(super) enum Aspect<'a> {
    /// No field was named: the subject or its response as a whole.
    Whole,
    Field(&'a Slot),
    Path(JsonPath),
    Unheard(String),
    Http,
    Duration,
    Header(String),
}

/// One aspect for each topic, or `Whole` when there is no topic.
pub(super) fn aspects<'a>(statement: &Statement, call: &Call, words: &'a Vocabulary<'_>) -> Option<Vec<Aspect<'a>>> {
    if statement.topics.is_empty() {
        return Some(vec![Aspect::Whole]);
    }
    let all: Vec<_> =
        statement.topics.iter().map(|topic| aspect(topic, statement, call, words)).collect::<Option<_>>()?;
    (all.len() == 1 || !all.iter().any(|aspect| matches!(aspect, Aspect::Whole))).then_some(all)
}

pub(super) fn aspect<'a>(
    topic: &[Part],
    statement: &Statement,
    call: &Call,
    words: &'a Vocabulary<'_>,
) -> Option<Aspect<'a>> {
    let (fields, things) = (words.fields(call), words.things(call));
    let (mut names, mut others): (Vec<&Token>, Vec<Aspect<'a>>) = (Vec::new(), Vec::new());
    for part in topic {
        match part {
            Part::Name(word) if things.contains(&word.key) && !(statement.topic_follows && is_list(fields, word)) => {}
            Part::Name(word) => names.push(word),
            Part::Unheard(name) => others.push(Aspect::Unheard(name.clone())),
            Part::Path(path) => others.push(fields.at(path).map_or_else(|| Aspect::Path(path.clone()), Aspect::Field)),
            Part::Http => others.push(Aspect::Http),
            Part::Duration => others.push(Aspect::Duration),
            Part::Header(name) => others.push(Aspect::Header(name.clone())),
        }
    }
    if names.is_empty() {
        return if others.len() > 1 { None } else { others.pop().or(Some(Aspect::Whole)) };
    }
    let keys: Vec<&str> = names.iter().map(|word| word.key.as_str()).collect();
    let mut slots = fields.named(&keys, is_repeated(statement));
    if slots.is_empty() && statement.has_any(&[Class::Both, Class::Every]) && !statement.has(Class::Any) {
        // "Each" and 都 also spread over subjects.
        slots = fields.named(&keys, false);
    }
    if names.iter().all(|word| word.is(Class::StatusWord)) && is_about_status(statement) {
        // "Status 404" is the HTTP status, unless the body has a number by that name.
        match slots.as_slice() {
            _ if matches!(others.as_slice(), [Aspect::Http]) => return Some(Aspect::Http),
            [slot] if slot.field.kind == "number" && slot.is_named("code") && !expects_failure(statement) => {}
            [slot] if slot.field.kind == "number" => return None,
            _ if keys
                .iter()
                .all(|word| *word == "status" || LEXICON.names.names(word).any(|name| name == "status")) =>
            {
                return others.is_empty().then_some(Aspect::Http);
            }
            _ => return None,
        }
    }
    if slots.len() > 1 {
        slots.retain(|slot| {
            operands(statement).any(|operand| matches!(operand, Operand::Text(word) if slot.value(&word.key).is_some()))
        });
    }
    match slots.as_slice() {
        [slot] if others.is_empty() => Some(Aspect::Field(slot)),
        _ => None,
    }
}

fn is_list(fields: &Fields, word: &Token) -> bool {
    fields.named(&[&word.key], false).iter().any(|slot| slot.field.kind == "array")
}

/// The statement is about the elements of an array.
pub(super) fn is_repeated(statement: &Statement) -> bool {
    let of_all = statement.predicates.iter().any(|p| matches!(p.test, Said::Sorted { .. } | Said::Unique));
    of_all || statement.has_any(&[Class::Every, Class::Any, Class::Sum])
}

pub(super) fn operands(statement: &Statement) -> impl Iterator<Item = &Operand> {
    statement.predicates.iter().flat_map(|predicate| match &predicate.test {
        Said::Compare(_, operand) => vec![operand],
        Said::Range(low, high) => vec![low, high],
        Said::OneOf(values) | Said::Respectively(values) => values.iter().collect(),
        _ => Vec::new(),
    })
}

/// `404` or `4xx`, if the operand can be an HTTP status.
pub(super) fn status(operand: &Operand) -> Option<String> {
    match operand {
        Operand::Number(number, None) => number
            .as_u64()
            .filter(|n| STATUSES.iter().any(|known| known.contains(n)) || matches!(n, 299 | 399 | 599))
            .map(|n| n.to_string()),
        Operand::Status(class) => Some(class.clone()),
        Operand::Text(word) if word.is(Class::Status) => LEXICON.statuses.get(&word.key).cloned(),
        _ => None,
    }
}

fn is_about_status(statement: &Statement) -> bool {
    let is_code = |operand: &Operand| !matches!(operand, Operand::Text(_)) && status(operand).is_some();
    operands(statement).next().is_some() && operands(statement).all(is_code)
}

fn expects_failure(statement: &Statement) -> bool {
    statement.has_any(&[Class::Returns, Class::FailsWith])
        && operands(statement).filter_map(status).any(|code| !code.starts_with('2'))
}

/// What a statement with no topic is about, going by its values: "is paid", "returns 404", "是 USER001 的".
pub(super) fn implied<'a>(
    statement: &Statement,
    call: &Call,
    is_request: bool,
    words: &'a Vocabulary<'_>,
) -> Option<Aspect<'a>> {
    let fields = words.fields(call);
    let first = operands(statement).next()?;
    if let Operand::Text(word) = first {
        // 取消订单 is an order and 不能取消 a ban; only 已取消 or 取消了 is a state.
        let is_stated = statement.has_any(&[Class::Copula, Class::Be, Class::Outcome, Class::Whether, Class::Doubt])
            && !statement.has(Class::ObjectMarker);
        if word.is_any(&[Class::Act, Class::Verb, Class::Remove]) && !is_stated {
            return None;
        }
        match fields.holding(&word.key, is_repeated(statement)).as_slice() {
            [] => {}
            // "Returns created" could be 201 as well.
            [slot] if !(word.is(Class::Status) && statement.has(Class::Returns)) => return Some(Aspect::Field(slot)),
            _ => return None,
        }
        if let Some(owner) = prefix(&word.text)
            .filter(|_| statement.has_any(&[Class::Of, Class::For]) && words.settle(&word.text, None, None).is_none())
            && let [slot] = fields.named(&[&owner], false).as_slice()
        {
            return Some(Aspect::Field(slot));
        }
    }
    let answers = is_request
        || statement.has_any(&[Class::Returns, Class::FailsWith, Class::Response, Class::Lookup, Class::ErrorWord]);
    let is_plain = |operand: &Operand| match operand {
        Operand::Number(..) => {
            answers || status(operand).is_some_and(|code| matches!(code.as_str(), "401" | "403" | "404"))
        }
        // "X is accepted" and "X is OK" are about X, not about the request for it.
        Operand::Text(word) if word.is(Class::Valid) => statement.has(Class::Returns),
        Operand::Text(word) if word.is(Class::State) || status(operand).is_some_and(|code| code.starts_with('2')) => {
            (answers || statement.verb.is_some())
                && (!word.is(Class::State) || status(operand).is_some_and(|code| code == "2xx"))
        }
        _ => true,
    };
    operands(statement).all(|operand| status(operand).is_some() && is_plain(operand)).then_some(Aspect::Http)
}
