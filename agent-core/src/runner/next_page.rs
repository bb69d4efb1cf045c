//! What a response says about the page after it.

use std::cmp::Ordering;

use serde_json::Value;

use crate::check::{JsonPath, Observation, Segment};
use crate::words::split_words;

/// What a field that points onwards is called, as in `next`, `nextPageToken`, `has_more` and `end_cursor`.
const ONWARDS: [&str; 6] = ["next", "cursor", "more", "after", "continuation", "marker"];
const NOT_ONWARDS: [&str; 6] = ["prev", "previous", "before", "start", "current", "no"];
const TOTALS: [&str; 7] = ["total", "totalcount", "totalelements", "totalitems", "totalrecords", "totalrows", "count"];
const PAGING: [&str; 10] =
    ["data", "result", "meta", "metadata", "page", "pager", "paging", "pagination", "cursor", "info"];
const PAGE_COUNTS: [&str; 5] = ["pages", "totalpage", "totalpages", "pagecount", "lastpage"];

pub(super) fn linked_page(observation: &Observation) -> Option<&str> {
    let mut links = observation.headers.iter().filter(|(name, _)| name == "link");
    links.find_map(|(_, value)| next_link(value))
}

/// The header, or the field outside any list, which shows that a first page of `count` items is not all.
pub(super) fn sign_of_more(observation: &Observation, count: usize) -> Option<String> {
    let counts_more = |name: &str, value: &Value| {
        let exceeds = |known: &[&str], least| is_among(name, known) && whole(value).is_some_and(|all| all > least);
        exceeds(&TOTALS, count) || exceeds(&PAGE_COUNTS, 1)
    };
    let in_body = || field(observation, &|name, value| points_onwards(name, value) || counts_more(name, value));
    linked_page(observation).map(|_| "header.Link".to_owned()).or_else(in_body)
}

/// A flag such as `has_more` that is set. Unlike a cursor, it cannot be left over on a last page.
pub(super) fn promise_of_more(observation: &Observation) -> Option<String> {
    field(observation, &|name, value| *value == true && points_onwards(name, value))
}

/// Whether the page says that the list has `count` items in all, and nothing says that it has more.
pub(super) fn has_total(observation: &Observation, count: usize) -> bool {
    let total = |order: Ordering| {
        field(observation, &|name, value| {
            is_among(name, &TOTALS) && whole(value).is_some_and(|all| all.cmp(&count) == order)
        })
    };
    total(Ordering::Equal).is_some() && total(Ordering::Greater).or_else(|| promise_of_more(observation)).is_none()
}

fn is_among(name: &str, known: &[&str]) -> bool {
    known.contains(&split_words(name).concat().as_str())
}

/// Java services often write a long number as text.
fn whole(value: &Value) -> Option<usize> {
    value.as_u64().and_then(|number| number.try_into().ok()).or_else(|| value.as_str()?.parse().ok())
}

/// The path of the first such field outside any list.
fn field(observation: &Observation, is_it: &dyn Fn(&str, &Value) -> bool) -> Option<String> {
    Some(JsonPath::from_segments(&find(observation.json.as_ref().ok()?, true, is_it)?).to_string())
}

/// A number or a flag counts only in a `holder` that is about the list: an order's `total` is money.
fn find(holder: &Value, is_about_list: bool, is_it: &dyn Fn(&str, &Value) -> bool) -> Option<Vec<Segment>> {
    holder.as_object()?.iter().find_map(|(name, value)| {
        let inside = || {
            let holds_list = value.as_object()?.values().any(Value::is_array);
            find(value, holds_list || split_words(name).iter().any(|word| PAGING.contains(&word.as_str())), is_it)
        };
        let mut path = if (is_about_list || value.is_string()) && is_it(name, value) { Vec::new() } else { inside()? };
        path.insert(0, Segment::Name(name.clone()));
        Some(path)
    })
}

fn points_onwards(name: &str, value: &Value) -> bool {
    let words = split_words(name);
    let has = |known: &[&str]| words.iter().any(|word| known.contains(&word.as_str()));
    // A date is the `end` of a report, or the `next_due` of its owner.
    let is_date = |text: &str| text.get(..10).is_some_and(|day| day.parse::<jiff::civil::Date>().is_ok());
    let is_none = |text: &str| ["", "0", "-1", "false", "no", "n", "null"].contains(&text.to_lowercase().as_str());
    let is_set = *value == true || value.as_str().is_some_and(|text| !is_none(text) && !is_date(text));
    is_set && (has(&ONWARDS) || name == "end") && !has(&NOT_ONWARDS)
}

/// The target of `rel="next"` in a `Link` header.
fn next_link(header: &str) -> Option<&str> {
    header.split('<').skip(1).find_map(|link| {
        let (target, parameters) = link.split_once('>')?;
        let mut parameters = parameters.split([';', ',']).filter_map(|parameter| parameter.split_once('='));
        let (_, relations) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("rel"))?;
        relations.split(['"', ' ']).any(|relation| relation.eq_ignore_ascii_case("next")).then_some(target)
    })
}

#[cfg(test)]
mod tests {
    use super::next_link;

    #[test]
    fn the_next_link_is_found_among_others() {
        assert_eq!(next_link(r#"</a?p=1>; rel="prev", </a?p=3,4>; title="x"; rel="next last""#), Some("/a?p=3,4"));
        assert_eq!(next_link("</a?p=2>;rel=next"), Some("/a?p=2"));
        assert_eq!(next_link(r#"</next>; rel="first""#), None);
    }
}
