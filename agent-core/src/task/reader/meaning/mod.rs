//! From statements to calls and checks.
//!
//! `interpret` gives a statement its subjects, from its own words or from the `context`. `aspect` ties its topics to
//! fields, `claim` spreads it over subjects and topics, and `checks` and `value` write each check. Each answers `None`
//! where it would have to guess. A run is understood when all the parses that have a meaning agree on it. After an
//! action, `follow_up` tells what is said of its answer from what is said of the thing.

pub(super) mod aspect;
mod checks;
mod claim;
pub(super) mod context;
mod follow_up;
pub(super) mod interpret;
mod nesting;
mod value;
