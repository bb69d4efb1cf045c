//! Tests of an agent over many turns.

mod assertion;
mod file;
mod loops;
mod play;
mod reply;
mod scope;
mod subject;
mod suite;
mod transcript;

use crate::phrases::Phrases;

use file::Scenario;
pub(crate) use file::load;
pub(crate) use suite::{Repeats, Suite};
pub(crate) use transcript::from_conversations;

static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/scenario.toml"));
