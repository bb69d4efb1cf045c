//! What the names in a spec say about the things that they name.

use crate::project::stem;
use crate::words::split_words;

/// Fields that tell one thing from its fellows, so that two things cannot share a value.
const LABELS: [&str; 10] =
    ["name", "title", "username", "login", "loginname", "slug", "email", "uid", "nickname", "displayname"];
const FREE_TEXT: [&str; 9] = ["description", "note", "notes", "body", "comment", "remark", "memo", "text", "message"];
pub(super) const GENERIC_IDS: [&str; 8] = ["id", "uid", "uuid", "index", "number", "name", "key", "slug"];

/// `order_id`, `orderId` and `order-id` are all `orderid`.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn is_among(name: &str, names: &[&str]) -> bool {
    names.contains(&plain(name).as_str())
}

pub(super) fn is_label(name: &str) -> bool {
    is_among(name, &LABELS)
}

pub(super) fn is_free_text(name: &str) -> bool {
    is_among(name, &FREE_TEXT)
}

pub(super) fn is_state(name: &str) -> bool {
    split_words(name).last().is_some_and(|word| word == "status" || word == "state")
}

/// The `pet` of `petId`: the kind of thing that a field refers to.
pub(super) fn referent(name: &str) -> Option<String> {
    let words = split_words(name);
    let (last, kind) = words.split_last()?;
    (["id", "uuid"].contains(&last.as_str()) && !kind.is_empty()).then(|| kind.concat())
}

/// `categories` and `category` are the same noun.
pub(super) fn same_noun(a: &str, b: &str) -> bool {
    stem(&plain(a)) == stem(&plain(b))
}

pub(super) fn singular(noun: &str) -> String {
    crate::words::singular(&split_words(noun).join("_"))
}

/// The segments of a path that are not parameters.
pub(super) fn fixed_segments(path: &str) -> Vec<&str> {
    path.split('/').filter(|segment| !segment.is_empty() && !segment.contains('{')).collect()
}

pub(super) fn last_fixed(path: &str) -> &str {
    fixed_segments(path).pop().unwrap_or_default()
}
