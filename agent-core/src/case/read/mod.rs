//! From a YAML tree to a case. Each reader records what is wrong and carries on; a file with any fault gives no case.

mod checks;
mod data;
mod heading;
mod memo;
mod repetition;
mod request;
mod step;
mod values;

pub(super) use checks::capture;
pub(super) use heading::case;
pub(crate) use heading::skip;
pub(super) use step::step;
