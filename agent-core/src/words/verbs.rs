//! The verbs of `data/lexicon/verbs.toml`, which says what each kind is for.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::split_words;

static VERBS: LazyLock<HashMap<Verb, Vec<String>>> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/lexicon/verbs.toml")).unwrap_or_default());

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verb {
    Show,
    List,
    Create,
    Update,
    Delete,
    Alter,
    Send,
    SignOut,
    Noun,
    LookUp,
    SideEffect,
}

impl Verb {
    pub(crate) fn words(self) -> impl Iterator<Item = &'static str> {
        VERBS.get(&self).into_iter().flatten().map(String::as_str)
    }

    pub(crate) fn has(self, word: &str) -> bool {
        self.words().any(|own| own == word)
    }
}

/// Whether the path says that even a GET changes something: `/logout`, `/user/delete/7` or `/user/batchDelete`.
pub(crate) fn sounds_like_a_write(path: &str) -> bool {
    for segment in path.rsplit('/').filter(|segment| !segment.is_empty() && !segment.contains('{')) {
        if names_a_write(segment) {
            return true;
        }
        // One with a digit may be an id, which follows the verb.
        if !segment.contains(|c: char| c.is_ascii_digit()) {
            break;
        }
    }
    false
}

fn names_a_write(segment: &str) -> bool {
    const WRITING: [Verb; 6] = [Verb::Create, Verb::Update, Verb::Delete, Verb::Alter, Verb::Send, Verb::SignOut];
    let words = split_words(segment);
    // Two words may spell one verb, as in `sign-out`.
    let starts = [1, 2].map(|count| words.iter().take(count).map(String::as_str).collect::<String>());
    starts.iter().any(|start| WRITING.iter().any(|kind| kind.has(start)) && !Verb::Noun.has(start))
        || words.last().is_some_and(|last| Verb::Delete.has(last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_sounds_like_a_write_by_its_last_verb() {
        for path in ["/logout", "/sign-out", "/user/delete/{id}", "/user/delete/U7", "/user/batchDelete", "/用户/删除"]
        {
            assert!(sounds_like_a_write(path), "{path}");
        }
        for path in ["/", "/users/7", "/users/new", "/payments/7/refund", "/deleted", "/update/history", "/a/{delete}"]
        {
            assert!(!sounds_like_a_write(path), "{path}");
        }
    }
}
