//! Designs cases from a spec or from requirements.

pub(crate) mod coverage;
pub(crate) mod open;
pub(crate) mod output;
mod read_only;
pub(crate) mod requirements;
pub(crate) mod spec;

use crate::phrases::Phrases;

pub(crate) use read_only::without_writes;

pub(crate) static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/generate.toml"));
