//! What models read, kept in data files.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::OnceLock;

use crate::phrases::fill;

/// A file of `key = "…"` lines, parsed when first used.
pub(crate) struct Prompts {
    source: &'static str,
    table: OnceLock<HashMap<String, String>>,
}

impl Prompts {
    pub(crate) const fn new(source: &'static str) -> Self {
        Self { source, table: OnceLock::new() }
    }

    /// The text under `key`, with each `{name}` filled in.
    pub(crate) fn text(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        let text = self.table.get_or_init(|| toml::from_str(self.source).unwrap_or_default()).get(key);
        debug_assert!(text.is_some(), "no prompt named {key}");
        fill(text.map_or(key, |text| text.trim_end()), values)
    }
}
