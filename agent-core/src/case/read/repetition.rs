//! The ways of sending a step more than once: `repeat`, `each`, `poll` and `paginate`.

use serde_json::Value;

use super::{checks, values};
use crate::case::keys;
use crate::case::model::{MarkerPlace, NextPage, Paginate, Poll, Repetition};
use crate::check::{JsonPath, Subject};
use crate::yaml::{Faults, Fields, Node};

const MAX_ROUNDS: usize = 10_000;

pub(super) fn repetition(fields: &Fields<'_>, faults: &mut Faults) -> Option<Repetition> {
    let (key, node) = values::one_of(fields, keys::REPETITIONS, faults)?;
    match key {
        "repeat" => values::amount(node, key, MAX_ROUNDS, faults).map(Repetition::Repeat),
        "each" => each(node, faults).map(Repetition::Each),
        "poll" => poll(node, faults).map(|poll| Repetition::Poll(Box::new(poll))),
        _ => paginate(node, fields, faults).map(Repetition::Paginate),
    }
}

fn each(node: &Node, faults: &mut Faults) -> Option<Vec<(String, Vec<Value>)>> {
    let entries = node.entries("each", faults)?;
    if entries.is_empty() {
        return faults.refuse(node.line, "`each` is empty, so the step would never run; write `each: {name: [1, 2]}`");
    }
    let mut lists: Vec<(String, Vec<Value>)> = Vec::new();
    for entry in entries {
        let (name, line) = (&entry.key, entry.line);
        values::check_name(name, line, faults);
        let Some(items) = entry.value.list(name, faults) else { continue };
        if items.is_empty() {
            faults.add(line, format!("`{name}` has no values, so the step would never run; add one"));
        } else if items.len() > MAX_ROUNDS {
            faults.add(line, format!("`{name}` is over the limit of {MAX_ROUNDS} values; split the step"));
        } else if let Some((first, list)) = lists.first().filter(|(_, list)| list.len() != items.len()) {
            let lengths = format!("`{name}` has {} values and `{first}` has {}", items.len(), list.len());
            faults.add(line, format!("{lengths}; the lists of `each` are taken together, so give them one length"));
        }
        lists.push((name.clone(), items.iter().map(|item| values::value(item, faults)).collect()));
    }
    Some(lists)
}

fn poll(node: &Node, faults: &mut Faults) -> Option<Poll> {
    let hints = [("interval", "every"), ("delay", "every"), ("unless", "fail_if")];
    let fields = node.fields_with_hints("poll", keys::POLL, &hints, faults)?;
    Some(Poll {
        fail_if: fields.read("fail_if", faults, checks::check),
        every: fields.read("every", faults, Node::duration).unwrap_or(keys::POLL_EVERY),
        timeout: fields.read("timeout", faults, Node::duration).unwrap_or(keys::POLL_TIMEOUT),
        until: checks::check(fields.require("until", faults)?, "until", faults)?,
    })
}

fn paginate(node: &Node, step: &Fields<'_>, faults: &mut Faults) -> Option<Paginate> {
    let by_link = || NextPage::Url(Subject::Header(keys::NEXT_PAGE_HEADER.to_owned()));
    if let Some(wanted) = node.switch() {
        let (place, items) = Default::default();
        return wanted.then(|| Paginate { next: by_link(), place, items, max: keys::MAX_PAGES });
    }
    let fields =
        node.fields_with_hints("paginate", keys::PAGINATE, &[("max_pages", "max"), ("cursor", "next")], faults)?;
    let items = fields.read("items", faults, |node, what, faults| checks::parsed(node, what, JsonPath::parse, faults));
    let max = fields.read("max", faults, |node, what, faults| values::amount(node, what, MAX_ROUNDS, faults));
    let next = match (values::one_of(&fields, &["next", "page", "offset"], faults), fields.get("param")) {
        (Some((key @ "next", from)), None) => NextPage::Url(checks::subject(from, key, faults)?),
        (Some((key @ "next", from)), Some(param)) => {
            NextPage::Cursor { from: checks::subject(from, key, faults)?, param: param.text("param", faults)? }
        }
        (_, Some(param)) => {
            return faults.refuse(param.line, "`param` takes a cursor, so it needs `next`, such as `next: $.cursor`");
        }
        (Some((key, name)), None) if name.typed().is_some() => {
            return name.mismatch(key, "the name of a query parameter", faults);
        }
        (Some((key @ "page", name)), None) => NextPage::Page(name.text(key, faults)?),
        (Some((key, name)), None) => NextPage::Offset(name.text(key, faults)?),
        (None, None) => by_link(),
    };
    let place = fields.get("in").map_or(Some(MarkerPlace::Query), |node| marker_place(node, &next, step, faults))?;
    Some(Paginate { next, place, items: items.unwrap_or_default(), max: max.unwrap_or(keys::MAX_PAGES) })
}

fn marker_place(node: &Node, next: &NextPage, step: &Fields<'_>, faults: &mut Faults) -> Option<MarkerPlace> {
    let written = node.label("in", faults)?;
    let mut places = [MarkerPlace::Query, MarkerPlace::Json, MarkerPlace::Form].into_iter();
    let place =
        places.find(|place| place.key() == written).or_else(|| node.mismatch("in", "query, json or form", faults))?;
    match next {
        NextPage::Url(_) => {
            faults.refuse(node.line, "`in` says where `page`, `offset` or `param` goes; add one of them")
        }
        _ if place == MarkerPlace::Query => Some(place),
        _ if !step.mentions(place.key()) => {
            faults.refuse(node.line, format!("`in: {written}` needs the first page's body; give the step `{written}`"))
        }
        NextPage::Page(name) | NextPage::Offset(name) | NextPage::Cursor { param: name, .. } => {
            if place == MarkerPlace::Json && name.contains('[') {
                return faults.refuse(node.line, "name a field of the body with dots alone, as in `page.number`");
            }
            Some(place)
        }
    }
}
