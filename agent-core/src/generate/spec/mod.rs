//! Cases from a spec alone: few, the same every time, and each named for what it tests.

mod addresses;
mod binding;
mod bounds;
mod cases;
mod changes;
mod checks;
mod contents;
mod context;
mod creators;
mod echoes;
mod flows;
mod fresh;
mod inputs;
mod lexicon;
mod lifecycle;
mod listings;
mod lookups;
mod misfits;
mod moot;
mod names;
mod obstacle;
mod ownership;
mod parts;
mod pattern;
mod permissions;
mod premises;
mod read_back;
mod resources;
mod roles;
mod sample;
mod sequences;
mod stage;
mod suite;
mod summary;
#[cfg(test)]
mod tests;
mod text;
mod variations;
mod varied;

use crate::phrases::Phrases;

pub(crate) use moot::set_aside_moot_cases;
pub(crate) use roles::is_misnamed;
pub(crate) use suite::Suite;
pub(crate) use summary::Summary;

static SAY: Phrases = Phrases::new(include_str!("../../../data/phrases/generate-spec.toml"));
