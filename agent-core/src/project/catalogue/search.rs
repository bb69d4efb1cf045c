//! Ranked search of the catalogue.

use std::collections::HashMap;

use super::keywords::{list, members};
use super::terms::{Concept, Vocabulary};
use super::{Catalogue, Operation};
use crate::text;

/// What a term counts for, by where the operation has it.
const NAME: f32 = 1.0;
const VERB: f32 = 0.8;
const CONTEXT: f32 = 0.55;
const DETAIL: f32 = 0.3;
const DEPRECATED: f32 = 0.6;
const LONGEST_TEXT: usize = 400;
const MOST_CONCEPTS: usize = 64;

pub(super) struct SearchIndex {
    vocabulary: Vocabulary,
    entries: Vec<IndexedOperation>,
}

struct IndexedOperation {
    weights: HashMap<String, f32>,
    /// The words of the summary's first sentence, or of the id.
    headline: Vec<Concept>,
    /// The words of the path's last fixed segment: what the operation acts on.
    resource: Vec<Concept>,
}

impl Catalogue {
    /// Best first. Chinese words find English operations, and the other way round.
    pub(crate) fn search(&self, words: &str, limit: usize) -> Vec<&Operation> {
        let index = self.search_index.get_or_init(|| {
            let vocabulary = Vocabulary::new(&self.words);
            let entries = self.operations.iter().map(|operation| self.entry(operation, &vocabulary)).collect();
            SearchIndex { vocabulary, entries }
        });
        let mut query = index.vocabulary.query(&text::shorten(words, LONGEST_TEXT));
        query.truncate(MOST_CONCEPTS);
        let rarities: Vec<f32> = query.iter().map(|concept| index.rarity(concept)).collect();
        let named = self.named_exactly(words.trim());
        let mut ranked: Vec<(f32, &Operation)> = (index.entries.iter().zip(&self.operations))
            .map(|(entry, operation)| match named {
                Some(named) if named.id == operation.id => (f32::INFINITY, operation),
                _ => (entry.score(&query, &rarities) * if operation.deprecated { DEPRECATED } else { 1.0 }, operation),
            })
            .filter(|(score, _)| *score > 0.0)
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.path.len().cmp(&b.1.path.len())));
        ranked.into_iter().take(limit).map(|(_, operation)| operation).collect()
    }

    /// By its id, or as `METHOD /path` with or without the spec's base path.
    pub(crate) fn named_exactly(&self, words: &str) -> Option<&Operation> {
        self.get(words).or_else(|| {
            let (method, path) = words.split_once(' ').filter(|(_, path)| path.starts_with('/'))?;
            let found = self.find_anywhere(method, path).into_iter().next();
            found.or_else(|| {
                self.prefixes().iter().find_map(|prefix| Some(self.find(method, &format!("{prefix}{path}"))?.0))
            })
        })
    }

    fn entry(&self, operation: &Operation, vocabulary: &Vocabulary) -> IndexedOperation {
        let path = operation
            .path
            .strip_prefix(operation.own_prefix.as_ref().unwrap_or(&self.prefix))
            .unwrap_or(&operation.path);
        let fixed: Vec<&str> = path.split('/').filter(|part| !part.is_empty() && !part.starts_with('{')).collect();
        let described = if operation.summary.is_empty() { &operation.description } else { &operation.summary };
        let sentence = described.split(['\n', '。']).next().and_then(|line| line.split(". ").next());
        let headline = vocabulary.concepts(sentence.filter(|sentence| !sentence.is_empty()).unwrap_or(&operation.id));
        let resource = vocabulary.concepts(fixed.last().unwrap_or(&""));

        let mut weights = HashMap::new();
        let mut add = |concepts: &[Concept], weight: f32| {
            for (term, fit) in concepts.iter().flatten() {
                let best = weights.entry(term.clone()).or_insert(0.0_f32);
                *best = best.max(weight * fit);
            }
        };
        add(&headline, NAME);
        add(&resource, NAME);
        let texts = [
            (operation.id.clone(), VERB),
            (format!("{} {}", operation.method, operation.verbs()), VERB),
            (format!("{} {}", fixed.join(" "), operation.tags.join(" ")), CONTEXT),
            (format!("{} {}", operation.summary, text::shorten(&operation.description, LONGEST_TEXT)), DETAIL),
            (self.inputs(operation).join(" "), DETAIL),
        ];
        texts.iter().for_each(|(text, weight)| add(&vocabulary.concepts(text), *weight));
        IndexedOperation { weights, headline, resource }
    }

    /// The names of what the operation takes, and the values that its body's fields allow.
    fn inputs(&self, operation: &Operation) -> Vec<String> {
        let mut names: Vec<String> = operation.parameters.iter().map(|parameter| parameter.name.clone()).collect();
        if let Some(body) = &operation.body {
            for (name, field) in members(&self.resolve(&body.schema), "properties") {
                names.push(name.clone());
                names.extend(list(&self.resolve(field), "enum").filter_map(|v| v.as_str().map(str::to_owned)));
            }
        }
        names
    }
}

impl SearchIndex {
    fn rarity(&self, concept: &Concept) -> f32 {
        let holders = self.entries.iter().filter(|entry| entry.weight(concept) >= CONTEXT).count();
        (1.0 + self.entries.len() as f32 / (1 + holders) as f32).ln().sqrt()
    }
}

impl IndexedOperation {
    fn weight(&self, concept: &Concept) -> f32 {
        concept.iter().filter_map(|(term, fit)| Some(self.weights.get(term)? * fit)).fold(0.0, f32::max)
    }

    /// How much of the query the operation answers, raised when the operation is about nothing else: "create an issue"
    /// should beat "create an issue comment attachment".
    fn score(&self, query: &[Concept], rarities: &[f32]) -> f32 {
        let answered: f32 = query.iter().zip(rarities).map(|(concept, rarity)| self.weight(concept) * rarity).sum();
        if answered <= 0.0 {
            return 0.0;
        }
        let is_asked =
            |concept: &&Concept| concept.iter().any(|(term, _)| query.iter().flatten().any(|(asked, _)| asked == term));
        let share = |words: &[Concept]| words.iter().filter(is_asked).count() as f32 / words.len().max(1) as f32;
        answered * (1.0 + 0.5 * share(&self.headline) + 0.25 * share(&self.resource))
    }
}
