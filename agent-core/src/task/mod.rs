//! Reading a task: clauses, lexicon, reader. No I/O.

mod reader;
mod reading;
#[cfg(test)]
mod tests;

pub(crate) use reader::literals;
pub(crate) use reading::{Borrow, Call, Claim, Clause, Meaning, Reading};
