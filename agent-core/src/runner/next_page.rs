//! What a response says about the page after it.

use serde_json::Value;

use crate::check::{JsonPath, Observation, Segment};
use crate::words::split_words;

/// What a field that points onwards is called, as in `next`, `nextPageToken`, `has_more` and `end_cursor`.
const ONWARDS: [&str; 6] = ["next", "cursor", "more", "after", "continuation", "marker"];
const NOT_ONWARDS: [&str; 6] = ["prev", "previous", "before", "start", "current", "no"];

pub(super) fn linked_page(observation: &Observation) -> Option<&str> {
    let mut links = observation.headers.iter().filter(|(name, _)| name == "link");
    links.find_map(|(_, value)| next_link(value))
}

/// The header, or the field outside any list, which shows that another page follows.
pub(super) fn sign_of_more(observation: &Observation) -> Option<String> {
    let in_body = || Some(JsonPath::from_segments(&onwards(observation.json.as_ref().ok()?)?).to_string());
    linked_page(observation).map(|_| "header.Link".to_owned()).or_else(in_body)
}

fn onwards(holder: &Value) -> Option<Vec<Segment>> {
    holder.as_object()?.iter().find_map(|(name, value)| {
        let mut path = if points_onwards(name, value) { Vec::new() } else { onwards(value)? };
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
