//! Common API words in Chinese and English.

use std::collections::HashMap;
use std::sync::LazyLock;

static ENTRIES: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let lines = include_str!("../../../data/glossary.txt").lines().filter(|line| !line.starts_with('#'));
    let mut entries = HashMap::<_, Vec<_>>::new();
    for (chinese, english) in lines.filter_map(|line| line.split_once('=')) {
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
