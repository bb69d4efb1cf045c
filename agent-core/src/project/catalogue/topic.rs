//! The operations that a tester means by a few words: "create order" is one of them, and "orders" a whole module.

use super::terms::{Concept, Vocabulary};
use super::{Catalogue, Operation};
use crate::words::{singular, split_words};

impl Catalogue {
    /// Empty unless every word of `topic` is found in an operation's name, path or tags.
    pub(crate) fn about(&self, topic: &str) -> Vec<&Operation> {
        if let Some(operation) = self.named_exactly(topic) {
            // `GET /books/7` names a book, and `GET /books/{id}` an operation.
            let is_whole = !topic.contains(' ') || topic.contains('{') || !operation.path.contains('{');
            return Vec::from_iter(is_whole.then_some(operation));
        }
        let vocabulary = Vocabulary::new(&self.words);
        let asked = vocabulary.concepts(topic);
        if asked.is_empty() {
            return Vec::new();
        }
        let current = || self.operations.iter().filter(|operation| !operation.deprecated);
        let words = |text: &str| vocabulary.concepts(text);
        let is_its_name = |operation: &&Operation| {
            let own = words(if operation.summary.is_empty() { &operation.id } else { &operation.summary });
            asked.len() > 1 && covers(&own, &asked) && covers(&asked, &own)
        };
        let named: Vec<&Operation> = current().filter(is_its_name).collect();
        if !named.is_empty() {
            // 清空 and 删除 are one concept, yet 清空订单 means 清空我的订单 sooner than 删除订单.
            let is_spelt_so = |operation: &&Operation| has_ends_of(&operation.summary, topic);
            let spelt: Vec<&Operation> = current().filter(is_spelt_so).collect();
            return if spelt.is_empty() || named.iter().any(is_spelt_so) { named } else { spelt };
        }
        let place = |operation: &Operation| {
            let path = operation.path.strip_prefix(&self.prefix).unwrap_or(&operation.path);
            let fixed: Vec<&str> = path.split('/').filter(|segment| !segment.contains('{')).collect();
            format!("{} {}", fixed.join(" "), operation.tags.join(" "))
        };
        let is_inside = |operation: &&Operation| {
            // Chinese has no spaces, so a word that the glossary lacks is found as it is written.
            let is_written = |text: &String| !topic.is_ascii() && text.contains(topic);
            covers(&words(&place(operation)), &asked)
                || operation.tags.iter().chain([&operation.summary]).any(is_written)
        };
        let module: Vec<&Operation> = current().filter(is_inside).collect();
        if !module.is_empty() {
            return module;
        }
        let is_described = |operation: &&Operation| {
            let text = format!("{} {} {} {}", place(operation), operation.id, operation.summary, operation.verbs());
            covers(&words(&text), &asked)
        };
        self.search(topic, 5).into_iter().filter(is_described).take(1).collect()
    }
}

/// Whether `summary` starts with the topic's first word, and ends with its last. A Chinese word is taken to be two characters.
fn has_ends_of(summary: &str, topic: &str) -> bool {
    let ends = |text: &str| -> Vec<String> {
        let words = split_words(text);
        let letters: Vec<char> = words.concat().chars().collect();
        match text.is_ascii() {
            true => [words.first(), words.last()].into_iter().flatten().map(|word| singular(word)).collect(),
            false => [letters.first_chunk::<2>(), letters.last_chunk()]
                .into_iter()
                .flatten()
                .map(String::from_iter)
                .collect(),
        }
    };
    ends(summary) == ends(topic)
}

fn covers(have: &[Concept], wanted: &[Concept]) -> bool {
    let is_there = |term: &String| have.iter().flatten().any(|(own, _)| own == term);
    wanted.iter().all(|concept| concept.iter().any(|(term, _)| is_there(term)))
}
