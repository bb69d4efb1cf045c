//! What users read, in English and Chinese, kept in data files.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

/// The language of results.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Lang {
    /// English.
    #[default]
    En,
    /// Simplified Chinese.
    Zh,
}

impl Lang {
    /// The language that `text` is written in. Quoted text is data, so it does not count.
    pub(crate) fn of(text: &str) -> Self {
        let mut unquoted = text.split(['"', '“', '”']).step_by(2);
        if unquoted.any(|part| part.chars().any(is_han)) { Self::Zh } else { Self::En }
    }
}

/// Whether `c` is a Chinese character.
pub(crate) fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}')
}

/// A file of `key = { en = "…", zh = "…" }` lines. Each is parsed when first used, since a short run needs few:
/// `static SAY: Phrases = Phrases::new(include_str!("../data/phrases/x.toml"));`
pub(crate) struct Phrases {
    source: &'static str,
    lines: OnceLock<HashMap<&'static str, Line>>,
}

struct Line {
    text: &'static str,
    parsed: OnceLock<Option<Phrase>>,
}

#[derive(Deserialize)]
struct Phrase {
    en: String,
    zh: String,
}

impl Phrases {
    pub(crate) const fn new(source: &'static str) -> Self {
        Self { source, lines: OnceLock::new() }
    }

    /// The phrase under `key`, with each `{name}` filled in.
    pub(crate) fn say(&self, lang: Lang, key: &str, values: &[(&str, &dyn Display)]) -> String {
        let phrase = self.find(key);
        debug_assert!(phrase.is_some(), "no phrase named {key}");
        let pattern = phrase.map_or(key, |phrase| match lang {
            Lang::En => &phrase.en,
            Lang::Zh => &phrase.zh,
        });
        fill(pattern, values)
    }

    fn find(&self, key: &str) -> Option<&Phrase> {
        let keyed = |text: &'static str| Some((text.split_once(" = ")?.0, Line { text, parsed: OnceLock::new() }));
        let line = self.lines.get_or_init(|| self.source.lines().filter_map(keyed).collect()).get(key)?;
        line.parsed.get_or_init(|| toml::from_str::<HashMap<String, Phrase>>(line.text).ok()?.remove(key)).as_ref()
    }
}

/// Replaces each `{name}` of `pattern` in one pass, so that braces inside a value stay text.
pub(crate) fn fill(pattern: &str, values: &[(&str, &dyn Display)]) -> String {
    let mut pieces = pattern.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let slot = piece.split_once('}').and_then(|(name, rest)| Some((values.iter().find(|v| v.0 == name)?.1, rest)));
        match slot {
            Some((value, rest)) => filled.extend([value.to_string().as_str(), rest]),
            None => filled.extend(["{", piece]),
        }
    }
    filled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_in_a_value_stay_text() {
        assert_eq!(fill("{a} and {b} {c}", &[("a", &"{b}"), ("b", &2)]), "{b} and 2 {c}");
    }

    #[test]
    fn a_quoted_chinese_title_does_not_make_a_task_chinese() {
        assert_eq!(Lang::of("the title is \"支付失败\""), Lang::En);
        assert_eq!(Lang::of("金额为 199"), Lang::Zh);
    }

    #[test]
    fn every_phrase_has_both_languages_on_one_line() {
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/data/phrases")).unwrap() {
            let path = entry.unwrap().path();
            let source = std::fs::read_to_string(&path).unwrap().leak();
            let parsed = toml::from_str::<HashMap<String, Phrase>>(source);
            let phrases = Phrases::new(source);
            for key in parsed.unwrap_or_else(|error| panic!("{path:?}: {error}")).keys() {
                assert!(phrases.find(key).is_some(), "{path:?}: {key}");
            }
        }
    }
}
