//! The word lists of `data/lexicon/design.toml`, which says what each is for.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::names::plain;
use crate::words::{Verb, split_words};

pub(super) static WORDS: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut words: Lexicon = toml::from_str(include_str!("../../../data/lexicon/design.toml")).unwrap_or_default();
    for (list, shared) in [
        (&mut words.create, Verb::Create),
        (&mut words.read, Verb::Show),
        (&mut words.list, Verb::List),
        (&mut words.update, Verb::Update),
        (&mut words.delete, Verb::Delete),
    ] {
        list.0.extend(shared.words().map(str::to_owned));
    }
    words
});

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Lexicon {
    pub create: List,
    pub read: List,
    pub list: List,
    pub update: List,
    #[serde(skip)]
    pub delete: List,
    pub act: List,
    pub questions: List,
    pub filler: List,
    pub upsert: List,
    pub updated: List,
    pub displacing: List,
    pub far_reaching: List,
    pub signed: List,
    pub later: List,
    pub wrappers: List,
    pub generic_ids: List,
    pub id_endings: List,
    pub labels: List,
    pub free_text: List,
    pub plain_text: List,
    pub rewritten: List,
    pub phones: List,
    pub images: List,
    pub supplies: List,
    pub endings: List,
    pub people: List,
    pub visibility: List,
    pub widening: List,
    pub page: List,
    pub offset: List,
    pub size: List,
    pub total: List,
    pub ownership: List,
    pub owner_only: List,
    pub privileged: List,
    pub duplicate: List,
    pub keys: HashMap<String, List>,
    pub after: HashMap<String, List>,
}

#[derive(Default, Deserialize)]
pub(super) struct List(Vec<String>);

impl List {
    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// The whole name is an entry.
    pub(super) fn has(&self, name: &str) -> bool {
        self.0.contains(&plain(name))
    }

    /// The name's last word is.
    pub(super) fn ends(&self, name: &str) -> bool {
        self.has(name) || split_words(name).last().is_some_and(|word| self.0.contains(word))
    }

    /// An entry is somewhere in the name or the sentence.
    pub(super) fn is_in(&self, text: &str) -> bool {
        let spaced = format!(" {} ", split_words(text).join(" "));
        self.iter()
            .any(|entry| if entry.is_ascii() { spaced.contains(&format!(" {entry} ")) } else { text.contains(entry) })
    }
}
