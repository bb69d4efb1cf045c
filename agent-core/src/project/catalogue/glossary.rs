//! Common API words in Chinese and English.

use std::collections::HashMap;
use std::sync::LazyLock;

const SOURCE: &str = include_str!("../../../data/glossary.txt");

static ENTRIES: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut entries = HashMap::<_, Vec<_>>::new();
    for (chinese, english) in lines().filter_map(|line| line.split_once('=')) {
        for word in chinese.split_whitespace() {
            entries.entry(word).or_default().extend(english.split(',').map(str::trim));
        }
    }
    entries
});

/// The English for a Chinese word, the most usual first.
pub(crate) fn english(chinese: &str) -> &'static [&'static str] {
    ENTRIES.get(chinese).map_or(&[], Vec::as_slice)
}

/// Every Chinese word with its English, in no order.
pub(crate) fn entries() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
    ENTRIES.iter().map(|(chinese, english)| (*chinese, english.as_slice()))
}

/// English words that say much the same as `is_word`, or name the action that an API does it with.
pub(super) fn related(is_word: impl Fn(&str) -> bool) -> Vec<&'static str> {
    let mut related = Vec::new();
    for line in lines() {
        let (keys, words) = match (line.split_once('='), line.split_once('~')) {
            // Only a line's first two are close enough to stand for each other.
            (Some((_, english)), _) => {
                let closest: Vec<&str> = english.split(',').take(2).map(str::trim).collect();
                (closest.clone(), closest)
            }
            (_, Some((keys, words))) => (keys.split_whitespace().collect(), words.split(',').map(str::trim).collect()),
            _ => continue,
        };
        if keys.into_iter().any(&is_word) {
            related.extend(words);
        }
    }
    related
}

/// Words that say nothing about an operation.
pub(super) fn filler() -> impl Iterator<Item = &'static str> {
    lines().filter_map(|line| line.strip_prefix('-')).flat_map(str::split_whitespace)
}

fn lines() -> impl Iterator<Item = &'static str> {
    SOURCE.lines().filter(|line| !line.starts_with('#'))
}
