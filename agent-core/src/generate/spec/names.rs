//! What the names in a spec say about the things that they name.

use super::lexicon::WORDS;
use crate::project::stem;
use crate::words::split_words;

/// `book_id`, `bookId` and `book-id` are all `bookid`.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn is_among(name: &str, names: &[&str]) -> bool {
    names.contains(&plain(name).as_str())
}

pub(super) fn is_free_text(name: &str) -> bool {
    WORDS.free_text.has(name)
}

/// Whether no two things that are called `noun` can share the field's value: a `name`, a `code`, a product's `sku`.
pub(super) fn is_key(name: &str, noun: &str) -> bool {
    let (name, noun) = (plain(name), plain(noun));
    let own = name.strip_prefix(&noun).unwrap_or(&name);
    WORDS.labels.has(own)
        || WORDS.id_endings.has(own)
        || own.is_empty()
        || WORDS.keys.get(own).is_some_and(|things| things.has(&noun))
}

/// It holds the id of something, or several.
pub(super) fn is_id(name: &str) -> bool {
    let name = one_id(name);
    referent(&name).is_some() || plain(&name) == "id"
}

/// `binIds` and `binIdList` hold several of `binId`.
pub(super) fn one_id(name: &str) -> String {
    let mut words = split_words(name);
    if words.ends_with(&["id".to_owned(), "list".to_owned()]) {
        words.pop();
    } else if let Some(last) = words.last_mut().filter(|last| *last == "ids") {
        last.pop();
    } else {
        return name.to_owned();
    }
    words.join("_")
}

/// The plain names under which the value of a parameter may come back, the likeliest first.
pub(super) fn id_names(parameter: &str, noun: &str) -> Vec<String> {
    let (own, kind) = (plain(&one_id(parameter)), plain(noun));
    let words = split_words(&one_id(parameter));
    let (last, qualifier) = words.split_last().map(|(last, rest)| (last.as_str(), rest.concat())).unwrap_or_default();
    let others = match last {
        "index" | "number" if qualifier.is_empty() => vec!["number".to_owned(), "iid".to_owned()],
        _ if qualifier.is_empty() && WORDS.generic_ids.has(last) => vec![format!("{kind}{last}")],
        _ if WORDS.generic_ids.has(last) => vec![last.to_owned()],
        "username" => vec!["login".to_owned()],
        _ if own == kind => ["username", "name", "slug", "id"].map(str::to_owned).to_vec(),
        // `shelfname` is `shelf_name`.
        _ => Vec::from_iter(own.strip_prefix(&kind).filter(|rest| WORDS.generic_ids.has(rest)).map(str::to_owned)),
    };
    std::iter::once(own).chain(others).collect()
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
