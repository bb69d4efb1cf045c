//! Reading a task: clauses, lexicon, reader. No I/O.

mod open;
mod reader;
mod reading;
#[cfg(test)]
mod tests;

pub(crate) use open::topics as open_topics;
pub(crate) use reader::{curl, literals};
pub(crate) use reading::{Borrow, Call, Claim, Clause, Meaning, Reading};
