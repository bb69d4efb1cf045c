//! From text to tokens.
//!
//! `scan` cuts the text into atoms: words, numbers, quoted text, paths, JSON and whole `curl` commands. `token` groups
//! them into the phrases of the `lexicon` and of the project, and gives each every [`class::Class`] that it could have.

pub(super) mod class;
pub(crate) mod curl;
pub(super) mod lexicon;
pub(super) mod literals;
mod numbering;
mod numeral;
pub(super) mod scan;
mod shell;
pub(super) mod token;
