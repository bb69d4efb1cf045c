//! Ties a statement's topics to what a response has.

use crate::check::JsonPath;
use crate::json::JsonKind;
use crate::task::Call;
use crate::task::reader::grammar::request::writes;
use crate::task::reader::grammar::syntax::{Operand, Part, Said, Statement};
use crate::task::reader::names::fields::{Fields, Slot, inflections};
use crate::task::reader::names::vocabulary::Vocabulary;
use crate::task::reader::words::class::Class;
use crate::task::reader::words::lexicon::{LEXICON, name_key};
use crate::task::reader::words::token::Token;
use crate::words::split_words;

/// The statuses in use. Another number after "returns" is more likely something else.
const STATUSES: [std::ops::RangeInclusive<u64>; 5] = [200..=208, 300..=308, 400..=431, 451..=451, 499..=511];

#[derive(Debug, Clone)]
pub(crate) enum Aspect<'a> {
    /// No field was named: the subject or its response as a whole.
    Whole,
    Field(&'a Slot),
    Path(JsonPath),
    Unheard(String),
    Http,
    /// Whether the service did what it was asked.
    Outcome,
    Duration,
    Header(String),
}

/// One aspect for each topic, or `Whole` when there is no topic.
pub(crate) fn aspects<'a>(statement: &Statement, call: &Call, words: &'a Vocabulary<'_>) -> Option<Vec<Aspect<'a>>> {
    if statement.topics.is_empty() {
        return Some(vec![Aspect::Whole]);
    }
    let all: Vec<_> =
        statement.topics.iter().map(|topic| aspect(topic, statement, call, words)).collect::<Option<_>>()?;
    (all.len() == 1 || !all.iter().any(|aspect| matches!(aspect, Aspect::Whole))).then_some(all)
}

pub(crate) fn aspect<'a>(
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
            Part::Http if !statement.has(Class::Returns) && fields.slots.iter().any(records_a_status) => return None,
            Part::Http => others.push(Aspect::Http),
            Part::Awaited(_) => return None,
            Part::Duration if statement.has(Class::Elapsed) && fields.slots.iter().any(is_time) => return None,
            Part::Duration => others.push(Aspect::Duration),
            Part::Header(name) => others.push(Aspect::Header(name.clone())),
        }
    }
    if names.is_empty() {
        return if others.len() > 1 { None } else { others.pop().or(Some(Aspect::Whole)) };
    }
    let keys: Vec<&str> = names.iter().map(|word| word.key.as_str()).collect();
    let mut slots = fields.named(&keys, is_repeated(statement));
    let has_several = statement.subjects.len() > 1 || statement.has(Class::Plural);
    if statement.has(Class::Every) && (slots.is_empty() || has_several) {
        // "Each" also spreads over subjects.
        slots.extend(fields.named(&keys, false));
    }
    if names.iter().all(|word| word.is(Class::StatusWord)) && is_about_status(statement) {
        // "Status 404" is the HTTP status, unless the body has a number by that name.
        match slots.as_slice() {
            _ if matches!(others.as_slice(), [Aspect::Http]) => return Some(Aspect::Http),
            [slot] if slot.field.kind == JsonKind::Number && slot.is_named("code") && !expects_failure(statement) => {}
            [slot] if slot.field.kind == JsonKind::Number => return None,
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
    // "Its name" is not its customer's name.
    let is_its_own = |slot: &Slot| {
        slot.is_repeated()
            || statement.is_code
            || keys.len() > 1
            || keys.iter().any(|word| word.contains('.'))
            || slot.is_at_top_of(&things)
    };
    match slots.as_slice() {
        [slot] if others.is_empty() && is_its_own(slot) && !is_tally(slot, &keys, statement) => {
            Some(Aspect::Field(slot))
        }
        _ => None,
    }
}

/// A field such as `last_status_code`, which holds the status of some other request.
fn records_a_status(slot: &Slot) -> bool {
    let words = split_words(&slot.field.name);
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    slot.field.kind == JsonKind::Number && has(&["status"]) && has(&["code", "http", "response"])
}

fn is_time(slot: &Slot) -> bool {
    [Class::Elapsed, Class::Milliseconds, Class::Seconds].into_iter().any(|class| slot.speaks_of(class))
}

/// "Has 2 ratings" and "the ratings are high" are not about one field called `rating`.
fn is_tally(slot: &Slot, words: &[&str], statement: &Statement) -> bool {
    let name = name_key(&slot.field.name);
    if slot.field.kind == JsonKind::Array || slot.is_repeated() || name.ends_with('s') || name.ends_with("count") {
        return false;
    }
    let is_counted = operands(statement).any(|operand| matches!(operand, Operand::Number(..)));
    let is_plural =
        words.iter().any(|word| word.len() > name.len() && inflections(&name).iter().any(|form| form == word));
    let is_shared = statement.subjects.len() > 1 || statement.has_any(&[Class::Plural, Class::Both]);
    // "Costs" is a verb, and "a positive amount" counts nothing.
    let is_verb = words.iter().any(|word| LEXICON.names.words(&name).iter().any(|known| known == word));
    let is_sign = operands(statement).all(|operand| matches!(operand, Operand::Number(number, None) if *number == 0));
    (is_plural && !is_shared && !is_verb) || (statement.topic_follows && is_counted && !is_sign)
}

fn is_list(fields: &Fields, word: &Token) -> bool {
    fields.named(&[&word.key], false).iter().any(|slot| slot.field.kind == JsonKind::Array)
}

/// The statement is about the elements of an array.
pub(crate) fn is_repeated(statement: &Statement) -> bool {
    let of_all = statement.predicates.iter().any(|p| matches!(p.test, Said::Sorted { .. } | Said::Unique));
    of_all || statement.has_any(&[Class::Every, Class::Any, Class::Sum])
}

pub(crate) fn operands(statement: &Statement) -> impl Iterator<Item = &Operand> {
    statement.predicates.iter().flat_map(|predicate| match &predicate.test {
        Said::Compare(_, operand) => vec![operand],
        Said::Range(low, high) => vec![low, high],
        Said::OneOf(values) | Said::Respectively(values) => values.iter().collect(),
        _ => Vec::new(),
    })
}

/// `404`, `4xx`, `ok` or `rejected`, if the operand can be an HTTP status or an outcome.
pub(crate) fn status(operand: &Operand) -> Option<String> {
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

pub(crate) fn is_outcome(operand: &Operand) -> bool {
    status(operand).is_some_and(|status| status.starts_with(char::is_alphabetic))
}

fn is_about_status(statement: &Statement) -> bool {
    let is_code = |operand: &Operand| !matches!(operand, Operand::Text(_)) && status(operand).is_some();
    operands(statement).next().is_some() && operands(statement).all(is_code)
}

fn expects_failure(statement: &Statement) -> bool {
    statement.has_any(&[Class::Returns, Class::FailsWith])
        && operands(statement).filter_map(status).any(|code| !code.starts_with('2'))
}

/// Whether a word for a state is said as one. 支付 alone is an order, and "cannot be cancelled" a ban.
pub(crate) fn is_stated(word: &Token, statement: &Statement) -> bool {
    let is_verb = word.is_any(&[Class::Act, Class::Verb, Class::Remove]);
    let marks: &[Class] =
        if word.is_chinese() { &[Class::Done, Class::Doubt] } else { &[Class::Copula, Class::Be, Class::Not] };
    !is_verb || (statement.has_any(marks) && !statement.has(Class::ObjectMarker))
}

/// What a statement with no topic is about, going by its values: "is paid", "returns 404", "succeeds".
pub(crate) fn implied<'a>(
    statement: &Statement,
    call: &Call,
    is_request: bool,
    words: &'a Vocabulary<'_>,
) -> Option<Aspect<'a>> {
    let fields = words.fields(call);
    if let Operand::Text(word) = operands(statement).next()? {
        // "Returns created" could be 201 as well, and "is normal" an appeal to the rules.
        let is_doubtful = (word.is(Class::Status) && (is_request || statement.has(Class::Returns)))
            || word.is(Class::Valid)
            || statement.has(Class::Demand);
        match fields.holding(&word.key, is_repeated(statement)).as_slice() {
            [] => {}
            [slot] if is_stated(word, statement) && !is_doubtful => return Some(Aspect::Field(slot)),
            _ => return None,
        }
    }
    let is_asked = is_request || statement.has(Class::Lookup);
    let answers = is_asked || statement.has_any(&[Class::Returns, Class::FailsWith, Class::Response, Class::ErrorWord]);
    // "Has no conflict" and "includes 200" are about the content.
    if !answers || statement.has_any(&[Class::Has, Class::Contains, Class::Every, Class::Any]) {
        return None;
    }
    if operands(statement).all(is_outcome) {
        // "It succeeds" may be said of a job as well as of the request for it.
        let can_fail = fields.slots.iter().any(|slot| slot.value("failed").is_some());
        let is_of_thing = !writes(call) && (can_fail || statement.has(Class::Pronoun));
        return (is_asked && !is_of_thing).then_some(Aspect::Outcome);
    }
    // "X is accepted" is about X, not about the request for it.
    let is_status = |operand: &Operand| {
        let is_state = matches!(operand, Operand::Text(word) if word.is(Class::State) || !statement.has_any(&[Class::Returns, Class::Response]) && status(operand).is_some_and(|code| code.starts_with('2')));
        status(operand).is_some() && !is_state
    };
    operands(statement).all(is_status).then_some(Aspect::Http)
}
