//! Finds the POSTs that only read, such as `POST /books/search`. They are proposed for `safe`, and never put there:
//! a name is no proof.

use crate::case::Method;
use crate::project::{Access, Operation, Project};
use crate::words::{Verb, split_words};

const READING: [Verb; 2] = [Verb::List, Verb::LookUp];
const WRITING: [Verb; 5] = [Verb::Create, Verb::Update, Verb::Delete, Verb::Send, Verb::SideEffect];
const MOST: usize = 50;

/// The `safe` line for those that are still taken for writes; `None` if there are none.
pub(super) fn line(project: &Project) -> Option<String> {
    let is_write = |operation: &&Operation| project.access_to(operation) != Access::Read;
    let found = project.catalogue.operations.iter().filter(|operation| sounds_like_a_read(operation)).filter(is_write);
    let pattern = |operation: &Operation| {
        let segments = operation.path.split('/').map(|segment| if segment.contains('{') { "*" } else { segment });
        toml::Value::from(format!("POST {}", segments.collect::<Vec<_>>().join("/")))
    };
    let patterns: Vec<toml::Value> = found.take(MOST).map(pattern).collect();
    (!patterns.is_empty()).then(|| format!("safe = {}", toml::Value::from(patterns)))
}

fn sounds_like_a_read(operation: &Operation) -> bool {
    let last = split_words(operation.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default());
    let summary = split_words(&operation.summary);
    let has = |word: &str| {
        last.iter().chain(&summary).any(|own| if word.is_ascii() { own == word } else { own.contains(word) })
    };
    let reading = || READING.into_iter().flat_map(Verb::words);
    let is_at_an_end = |verb: &str| [last.first(), last.last()].into_iter().flatten().any(|word| word == verb);
    let by_path = reading().any(|verb| verb.is_ascii() && is_at_an_end(verb));
    let by_summary = reading().any(|verb| !verb.is_ascii() && operation.summary.starts_with(verb));
    operation.method == Method::POST
        && (by_path || by_summary)
        && operation.responses.iter().all(|response| response.status != "201")
        && !operation.sounds_like_a_write()
        && !WRITING.into_iter().flat_map(Verb::words).any(has)
}
