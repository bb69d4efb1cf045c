//! Names and units that an outcome records in English, in the language of its report.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::words::Words;
use crate::phrases::Lang;

static CHINESE: LazyLock<HashMap<String, String>> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/report/terms.toml")).unwrap_or_default());

impl Words {
    /// A verdict's label, a kind of error, a planner or a source of evidence.
    pub(super) fn term(self, name: &str) -> String {
        CHINESE.get(name).filter(|_| self.0 == Lang::Zh).map_or(name, String::as_str).to_owned()
    }

    pub(super) fn duration(self, milliseconds: u64) -> String {
        let seconds = milliseconds / 1000;
        match seconds {
            0 => self.number("milliseconds", milliseconds),
            1..60 => self.number("seconds", format!("{seconds}.{}", milliseconds % 1000 / 100)),
            _ => self.say("minutes", &[("n", &(seconds / 60)), ("seconds", &(seconds % 60))]),
        }
    }
}

/// With the units that are the same in every language, for the terminal.
pub(super) fn duration(milliseconds: u64) -> String {
    Words(Lang::En).duration(milliseconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_error_has_a_chinese_name() {
        let schema = crate::json::parse(include_str!("../../../docs/schemas/report.schema.json")).unwrap();
        for kind in schema["$defs"]["error_kind"]["enum"].as_array().unwrap() {
            assert!(CHINESE.contains_key(kind.as_str().unwrap()), "data/report/terms.toml lacks {kind}");
        }
    }
}
