//! The catalogue itself. What only some runs need (validators, the search index) is built on first use.

use std::path::Path;
use std::sync::OnceLock;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::Operation;
use super::conform::Validators;
use super::document::{Document, SpecError};
use super::mount::Mount;
use super::openapi;
use super::search::SearchIndex;

#[derive(Default)]
pub(crate) struct Catalogue {
    pub title: String,
    pub operations: Vec<Operation>,
    pub(super) document: Document,
    pub(super) prefix: String,
    pub(super) words: IndexMap<String, Vec<String>>,
    pub(super) is_whole: OnceLock<bool>,
    pub(super) validators: Validators,
    pub(super) overlaps: std::sync::Mutex<std::collections::BTreeSet<String>>,
    pub(super) search_index: OnceLock<SearchIndex>,
}

impl Catalogue {
    pub(in crate::project) fn from_file(path: &Path, mount: &Mount<'_>) -> Result<Self, SpecError> {
        Document::read(path).map(|document| Self::new(document, mount))
    }

    pub(in crate::project) fn from_text(text: &str, name: &str, mount: &Mount<'_>) -> Result<Self, SpecError> {
        Document::parse(text, name).map(|document| Self::new(document, mount))
    }

    fn new(document: Document, mount: &Mount<'_>) -> Self {
        let prefix = mount.prefix(&document.root);
        Self {
            title: document.root.pointer("/info/title").and_then(Value::as_str).unwrap_or_default().trim().to_owned(),
            operations: openapi::operations(&document, mount, &prefix),
            document,
            prefix,
            ..Self::default()
        }
    }

    pub(in crate::project) fn learn_words(&mut self, words: &IndexMap<String, Vec<String>>) {
        self.words.clone_from(words);
    }

    pub(crate) fn get(&self, id: &str) -> Option<&Operation> {
        self.operations.iter().find(|operation| operation.id == id)
    }

    /// There is a spec, even an empty one, or a declared operation.
    pub(crate) fn has_source(&self) -> bool {
        !(self.operations.is_empty() && self.document.texts.is_empty())
    }

    /// What stands between the base URL and the spec's own paths: `/api/v1`, or nothing.
    pub(crate) fn prefix(&self) -> &str {
        &self.prefix
    }

    /// That one, and those of operations with `servers` of their own.
    pub(crate) fn prefixes(&self) -> IndexSet<&str> {
        let unjoined = self.operations.iter().filter(|operation| operation.service.is_none());
        let own = unjoined.filter_map(|operation| operation.own_prefix.as_deref());
        std::iter::once(self.prefix()).chain(own).collect()
    }

    /// The text of each file of the spec.
    pub(in crate::project) fn texts(&self) -> impl Iterator<Item = &str> {
        self.document.texts.iter().map(String::as_str)
    }

    /// The `$ref`s that lead nowhere.
    pub(crate) fn dangling_references(&self) -> Vec<&str> {
        self.document.dangling()
    }

    /// The spec's security schemes by name, as it writes them.
    pub(crate) fn security_schemes(&self) -> Vec<(&str, &Value)> {
        let root = &self.document.root;
        let schemes = root.pointer("/components/securitySchemes").or(root.get("securityDefinitions"));
        let schemes = schemes.and_then(Value::as_object).into_iter().flatten();
        schemes.filter_map(|(name, scheme)| Some((name.as_str(), self.document.follow(scheme)?))).collect()
    }
}
