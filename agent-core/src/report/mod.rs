//! One outcome, many renderings.

mod excerpt;
pub(crate) mod json;
pub(crate) mod terminal;
mod words;
