//! The words of each language, read from the lexicon files.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::sync::LazyLock;

use serde::Deserialize;

use super::class::Class;
use super::scan::fold;

const FILES: [&str; 2] =
    [include_str!("../../../../data/lexicon/en.toml"), include_str!("../../../../data/lexicon/zh.toml")];

pub(crate) static LEXICON: LazyLock<Lexicon> =
    LazyLock::new(|| Lexicon::new(FILES.iter().filter_map(|text| toml::from_str(text).ok())));

type Table = BTreeMap<String, Vec<String>>;

#[derive(Deserialize)]
struct File {
    classes: HashMap<Class, Vec<String>>,
    numerals: HashMap<String, u64>,
    statuses: Table,
    names: Table,
    values: Table,
    verbs: Table,
}

/// Phrases by their [`key`].
#[derive(Default)]
pub(crate) struct Phrasebook(BTreeMap<String, Vec<Class>>);

impl Phrasebook {
    pub(crate) fn add(&mut self, key: &str, class: Class) {
        let classes = self.0.entry(key.to_owned()).or_default();
        if !classes.contains(&class) {
            classes.push(class);
        }
    }

    /// The classes of `key`; `None` when no phrase even starts with it.
    pub(crate) fn probe(&self, key: &str) -> Option<&[Class]> {
        let (phrase, classes) = self.0.range::<str, _>((Bound::Included(key), Bound::Unbounded)).next()?;
        phrase.starts_with(key).then_some(if phrase == key { classes } else { &[] })
    }

    /// The longest end of `text` that is a phrase of `class`; empty if there is none.
    pub(crate) fn longest_ending<'a>(&self, text: &'a str, class: Class) -> &'a str {
        let mut endings = text.char_indices().filter_map(|(at, _)| text.get(at..));
        endings.find(|end| self.has(&key(end), class) || self.has(&format!("{}s", key(end)), class)).unwrap_or_default()
    }

    pub(crate) fn has(&self, key: &str, class: Class) -> bool {
        self.probe(key).is_some_and(|classes| classes.contains(&class))
    }
}

/// Other words for the names that an API uses.
#[derive(Default)]
pub(crate) struct Glossary(HashMap<String, Vec<String>>);

impl Glossary {
    fn add(&mut self, table: Table) {
        for (names, words) in table {
            let words = keys(&words);
            for name in names.split(' ') {
                self.0.entry(name_key(name)).or_default().extend(words.iter().cloned());
            }
        }
    }

    pub(crate) fn words(&self, name: &str) -> &[String] {
        self.0.get(&name_key(name)).map_or(&[], Vec::as_slice)
    }

    /// The names that `word` stands for.
    pub(crate) fn names<'a>(&'a self, word: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(_, words)| words.iter().any(|w| w == word)).map(|(name, _)| name.as_str())
    }
}

#[derive(Default)]
pub(crate) struct Lexicon {
    pub phrases: Phrasebook,
    pub numerals: HashMap<String, u64>,
    /// A phrase's status: `404` or `2xx`.
    pub statuses: HashMap<String, String>,
    pub names: Glossary,
    pub values: Glossary,
    pub verbs: Glossary,
}

impl Lexicon {
    fn new(files: impl Iterator<Item = File>) -> Self {
        let mut lexicon = Self::default();
        for mut file in files {
            for (class, phrases) in &file.classes {
                keys(phrases).iter().for_each(|phrase| lexicon.phrases.add(phrase, *class));
            }
            for (status, phrases) in &file.statuses {
                for phrase in keys(phrases) {
                    lexicon.phrases.add(&phrase, Class::Status);
                    lexicon.statuses.insert(phrase, status.clone());
                }
            }
            for (spellings, words) in &mut file.values {
                words.extend(spellings.split(' ').map(str::to_owned));
                keys(words).iter().for_each(|word| lexicon.phrases.add(word, Class::State));
            }
            lexicon.numerals.extend(file.numerals);
            lexicon.names.add(file.names);
            lexicon.values.add(file.values);
            lexicon.verbs.add(file.verbs);
        }
        lexicon
    }
}

/// What phrases are compared by. Without spaces, `user id` meets `userId`, and Chinese needs no word breaks.
pub(crate) fn key(phrase: &str) -> String {
    let joins_words = phrase.chars().any(char::is_alphabetic);
    let kept = phrase.chars().map(fold).filter(|&c| c != ' ' && !(c == '-' && joins_words));
    kept.flat_map(char::to_lowercase).collect()
}

/// The [`key`] of an API's name when it is written as words.
pub(crate) fn name_key(name: &str) -> String {
    key(name).replace('_', "")
}

fn keys(patterns: &[String]) -> Vec<String> {
    let phrases = patterns.iter().flat_map(|pattern| expand(pattern));
    phrases.map(|phrase| key(&phrase)).filter(|key| !key.is_empty()).collect()
}

/// Every phrase that a pattern with `(a|b|)` groups stands for.
fn expand(pattern: &str) -> Vec<String> {
    let group = pattern.split_once('(').and_then(|(before, rest)| Some((before, rest.split_once(')')?)));
    let Some((before, (choices, after))) = group else { return vec![pattern.to_owned()] };
    let endings = expand(after);
    choices.split('|').flat_map(|choice| endings.iter().map(move |end| format!("{before}{choice}{end}"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lexicon_file_parses() {
        for text in FILES {
            toml::from_str::<File>(text).unwrap();
        }
    }

    #[test]
    fn a_pattern_stands_for_each_of_its_choices() {
        assert_eq!(keys(&["at (the|) (most|least)".into()]), ["atthemost", "attheleast", "atmost", "atleast"]);
    }
}
