//! `import`: cases from the tests that a team already has.
//!
//! ```text
//! files ─► input ─► a reader for each kind ─► Source ─► secrets, hosts, identities ─► cases ─► files and project
//! ```
//!
//! A reader, such as `postman`, only fills a [`source::Source`]. All that follows is the same for every kind.

mod address;
pub(crate) mod by_model;
mod cases;
mod chains;
mod hosts;
mod identities;
pub(crate) mod input;
mod operations;
mod postman;
mod project_file;
mod recording;
mod schemas;
mod secrets;
pub(crate) mod source;
mod suite;
mod summary;
mod table;
mod tasks;

use crate::phrases::Phrases;

pub(crate) use suite::{Destination, Suite};

static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/import.toml"));

/// `wanted`, or else the first of `wanted_2`, `wanted_3`, … that is free.
fn free_name(wanted: &str, separator: char, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2_u64..).map(|number| format!("{wanted}{separator}{number}"));
    std::iter::once(wanted.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// The words of `text` that can stand in the name of an operation, a service or an environment variable.
fn ascii_words(text: &str) -> Vec<String> {
    crate::words::split_words(text).into_iter().filter(|word| word.is_ascii()).collect()
}

/// An HTTP status, however a spreadsheet or a recorder spells the number.
fn status(text: &str) -> Option<u16> {
    let plain: String = unicode_normalization::UnicodeNormalization::nfkc(text.trim()).collect();
    let number: f64 = plain.parse().ok()?;
    (100..600).find(|status| f64::from(*status) == number)
}
