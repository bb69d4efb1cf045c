//! Cases from a spec alone: few, the same every time, and each named for what it tests.

mod bounds;
mod cases;
mod checks;
mod contents;
mod flows;
mod inputs;
mod lifecycle;
mod listings;
mod names;
mod obstacle;
mod parts;
mod pattern;
mod resources;
mod sample;
mod stage;
mod subset;
mod suite;
mod summary;
#[cfg(test)]
mod tests;
mod variations;

use crate::phrases::Phrases;

pub(crate) use suite::Suite;
pub(crate) use summary::Summary;

static SAY: Phrases = Phrases::new(include_str!("../../../data/phrases/generate-spec.toml"));
