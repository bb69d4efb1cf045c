//! What an operation does to a thing, by its method, by a verb in its path, or by its summary.

use super::lexicon::{List, WORDS};
use super::names::{is_id, last_fixed, plain, same_noun, singular};
use crate::case::Method;
use crate::json::JsonKind;
use crate::project::{Catalogue, Operation, Place, route};
use crate::words::split_words;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Create,
    Read,
    List,
    Update,
    Delete,
    /// Anything else: pay, cancel, list its comments.
    Action,
}

impl Role {
    pub(super) fn reads(self) -> bool {
        matches!(self, Self::Read | Self::List)
    }

    pub(super) fn of_method(method: &Method) -> Self {
        match *method {
            Method::GET => Self::Read,
            Method::PUT | Method::PATCH => Self::Update,
            Method::DELETE => Self::Delete,
            _ => Self::Action,
        }
    }
}

fn verbs() -> [(Role, &'static List); 6] {
    [
        (Role::Delete, &WORDS.delete),
        (Role::Update, &WORDS.update),
        (Role::Create, &WORDS.create),
        (Role::List, &WORDS.list),
        (Role::Read, &WORDS.read),
        (Role::Action, &WORDS.act),
    ]
}

fn of_word(word: &str) -> Option<Role> {
    verbs().into_iter().find(|(_, list)| list.has(word)).map(|(role, _)| role)
}

/// One spelling for the operations on one kind of thing: `/shop/bins` and `/shop/bin` are `/shop/bin`.
pub(super) fn family(route: &str) -> String {
    match route.rsplit_once('/') {
        Some((parent, last)) if !last.contains('{') => format!("{parent}/{}", plain(&singular(last))),
        _ => route.to_owned(),
    }
}

/// The words of a route's last segment, without an ending such as `.json`.
pub(super) fn last_words(route: &str) -> Vec<String> {
    split_words(last_fixed(route).split('.').next().unwrap_or_default())
}

/// The verb that ends a route, and the family that it is about: `/bin/add`, `/addBin` and `/bin/addBin` create a `/bin`.
pub(super) fn of_route(route: &str) -> Option<(Role, String)> {
    let (parent, _) = route.rsplit_once('/').filter(|(_, last)| !last.contains('{'))?;
    let mut words = last_words(route);
    words.retain(|word| !WORDS.filler.has(word));
    // Without an id, `saveOrUpdate` saves.
    if matches!(words.as_slice(), [first, or, last, ..] if WORDS.create.has(first) && or == "or" && WORDS.update.has(last))
    {
        words.drain(1..3);
    }
    let role = of_word(words.first()?).or_else(|| of_word(words.last()?))?;
    let role = if role.reads() && words.iter().any(|word| WORDS.list.has(word)) { Role::List } else { role };
    let above = split_words(last_fixed(parent));
    // Only the verb itself goes: `deleteAuditLog` is about an audit log.
    let is_verb = |word: &str| of_word(word).is_some_and(|own| own == role || (own.reads() && role.reads()));
    words.retain(|word| !is_verb(word) && !above.iter().any(|other| same_noun(other, word)));
    Some((role, family(&if words.is_empty() { parent.to_owned() } else { format!("{parent}/{}", words.concat()) })))
}

/// The verb of the summary, and the rest of it: "Delete a bin" and 删除垃圾桶.
pub(super) fn of_summary(operation: &Operation) -> Option<(Role, String)> {
    let mut words = split_words(&operation.summary);
    words.retain(|word| !WORDS.filler.has(word));
    // "Permanently delete" deletes.
    let is_adverb = |word: &String| word.len() > 5 && word.ends_with("ly");
    words.drain(..usize::from(words.first().is_some_and(is_adverb)));
    let first = words.first()?;
    let role = if first.is_ascii() {
        of_word(first).or_else(|| of_word(first.strip_suffix('s')?))?
    } else {
        // 支付记录列表 lists, although it starts with a verb that writes.
        let ends = |list: &List| list.iter().any(|verb| first.ends_with(verb));
        let found = verbs().into_iter().find(|(role, list)| role.reads() && ends(list));
        found.or(verbs().into_iter().find(|(_, list)| list.is_in(first)))?.0
    };
    let mut topic: String = words.iter().skip(usize::from(first.is_ascii())).map(|word| singular(word)).collect();
    for word in verbs().into_iter().flat_map(|(_, list)| list.iter()).chain(WORDS.filler.iter()) {
        topic = if word.is_ascii() { topic } else { topic.replace(word, "") };
    }
    Some((role, topic.replace("detail", "")))
}

/// A GET whose path or summary says that it changes something, or which has the form of a command.
pub(crate) fn is_misnamed(catalogue: &Catalogue, operation: &Operation) -> bool {
    let own = route(&operation.path);
    let changes = |(role, _): (Role, String)| matches!(role, Role::Update | Role::Delete);
    let summary = of_summary(operation);
    operation.sounds_like_a_write()
        || of_route(own.trim_end_matches("/{}")).is_some_and(changes)
        || summary.is_some_and(|said| said.0 == Role::Action || changes(said))
        || is_command(catalogue, operation)
}

/// `/job/pause?id=7`, whatever the verb: it is given an id, asks no question, and shows no more than that it worked.
fn is_command(catalogue: &Catalogue, operation: &Operation) -> bool {
    let own = route(&operation.path);
    let role = of_route(own.trim_end_matches("/{}")).or(of_summary(operation)).map(|(role, _)| role);
    let takes_id = |place| operation.parameters_in(place).any(|own| own.required && is_id(&own.name));
    let is_question =
        role.is_some_and(Role::reads) || WORDS.questions.is_in(&format!("{} {}", last_fixed(&own), operation.summary));
    let shows_nothing = || {
        let fields = catalogue.response_fields_down_to(operation, 1);
        let mut payloads = fields.iter().filter(|field| field.path == "$" || WORDS.wrappers.has(&field.name));
        payloads.any(|field| matches!(field.kind, JsonKind::Boolean | JsonKind::Null))
    };
    (takes_id(Place::Query) && role == Some(Role::Action) && last_words(&own).len() == 1)
        || ((takes_id(Place::Query) || takes_id(Place::Path)) && !is_question && shows_nothing())
}

/// A POST whose path says that it only reads, and of which nothing else says otherwise.
pub(super) fn only_reads(operation: &Operation) -> bool {
    let (own, summary) = (route(&operation.path), of_summary(operation).map(|(role, _)| role));
    let own = own.trim_end_matches("/{}");
    let writes = |word: &String| of_word(word).is_some_and(|role| !role.reads());
    // Alone, `page` and `list` may be the thing that is created.
    let is_plain = summary.is_some() || last_words(own).len() > 1 || own.matches('/').count() > 2;
    let sentence = operation.summary.as_str();
    operation.method == Method::POST
        && of_route(own).is_some_and(|(role, _)| role.reads())
        && is_plain
        && summary.is_none_or(Role::reads)
        && ![&WORDS.create, &WORDS.update, &WORDS.delete].iter().any(|list| list.is_in(sentence))
        && !last_words(own).iter().any(writes)
}
