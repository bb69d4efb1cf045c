//! Cuts text of either language into the terms that search compares.

use std::collections::HashSet;

use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

use super::glossary;
use crate::phrases::is_han;
use crate::words::split_words;

const LONGEST_WORD: usize = 8;
/// How much a translation after the first, or a related word, counts for.
const SECOND_CHOICE: f32 = 0.85;
const RELATED: f32 = 0.7;

/// One word of a text: the terms that may stand for it, each with how well.
pub(super) type Concept = Vec<(String, f32)>;

pub(super) struct Vocabulary {
    /// The project's `[words]`: from each of the other names to the name that the API uses.
    own: IndexMap<String, Vec<String>>,
    filler: HashSet<&'static str>,
}

impl Vocabulary {
    pub(super) fn new(words: &IndexMap<String, Vec<String>>) -> Self {
        let mut own = IndexMap::<_, Vec<_>>::new();
        for (name, others) in words {
            others.iter().for_each(|other| own.entry(other.to_lowercase()).or_default().push(name.clone()));
        }
        Self { own, filler: glossary::filler().collect() }
    }

    pub(super) fn concepts(&self, text: &str) -> Vec<Concept> {
        let words = if text.is_ascii() { split_words(text) } else { split_words(&text.nfkc().collect::<String>()) };
        let mut concepts = Vec::new();
        for word in words {
            if word.starts_with(is_han) {
                self.segment(&word.chars().collect::<Vec<_>>(), &mut concepts);
            } else if !self.filler.contains(word.as_str()) {
                concepts.push(self.concept(&word));
            }
        }
        concepts
    }

    /// As [`Self::concepts`], widened with related words; for what the user typed.
    pub(super) fn query(&self, text: &str) -> Vec<Concept> {
        let mut concepts = self.concepts(text);
        let lower = text.to_lowercase();
        let phrases = self.own.keys().filter(|phrase| split_words(phrase).len() > 1 && lower.contains(*phrase));
        concepts.extend(phrases.map(|phrase| self.concept(phrase)));
        for concept in &mut concepts {
            let is_main = |word: &str| concept.iter().any(|(term, weight)| *weight >= 1.0 && *term == stem(word));
            let related = glossary::related(is_main);
            concept.extend(related.into_iter().filter(|word| !word.contains(' ')).map(|word| (stem(word), RELATED)));
        }
        concepts
    }

    fn concept(&self, word: &str) -> Concept {
        let own = self.own.get(word).into_iter().flatten().map(|name| (name.as_str(), 1.0));
        let weights = std::iter::once(1.0).chain(std::iter::repeat(SECOND_CHOICE));
        let english = if word.is_ascii() { &[] } else { glossary::english(word) };
        let others = own.chain(english.iter().copied().zip(weights));
        let others = others.flat_map(|(name, weight)| split_words(name).into_iter().map(move |w| (stem(&w), weight)));
        std::iter::once((stem(word), 1.0)).chain(others).collect()
    }

    /// Takes the longest known word at each place; what is unknown is compared in overlapping pairs.
    fn segment(&self, mut rest: &[char], concepts: &mut Vec<Concept>) {
        while !rest.is_empty() {
            let head = |length: usize| rest.iter().take(length).collect::<String>();
            let known = (1..=LONGEST_WORD.min(rest.len())).rev().map(head).find(|word| {
                self.own.contains_key(word)
                    || !glossary::english(word).is_empty()
                    || self.filler.contains(word.as_str())
            });
            match &known {
                Some(word) if self.filler.contains(word.as_str()) => {}
                Some(word) => concepts.push(self.concept(word)),
                None => concepts.push(vec![(head(2), 1.0)]),
            }
            rest = rest.get(known.map_or(1, |word| word.chars().count())..).unwrap_or_default();
        }
    }
}

/// Enough for `repositories` to meet `repository`, and `closed` to meet `close`.
pub(crate) fn stem(word: &str) -> String {
    let cut = |word: &str, ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 3).map(str::to_owned);
    let plural = !["ss", "us", "is"].iter().any(|ending| word.ends_with(ending));
    let word = (cut(word, "ies").map(|stem| stem + "y"))
        .or_else(|| cut(word, "s").filter(|_| plural))
        .or_else(|| cut(word, "ing"))
        .or_else(|| cut(word, "ed"))
        .unwrap_or_else(|| word.to_owned());
    cut(&word, "e").unwrap_or(word)
}
