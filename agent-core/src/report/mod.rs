//! One outcome, many renderings.

mod excerpt;
pub(crate) mod github;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod junit;
pub(crate) mod markdown;
pub(crate) mod terminal;
mod words;
mod xml;
