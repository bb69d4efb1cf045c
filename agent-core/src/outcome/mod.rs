//! The result types, the verdict and the counts.

mod record;
#[cfg(test)]
pub(crate) mod samples;
mod tally;
mod verdict;

pub(crate) use record::*;
pub(crate) use tally::{Summary, Tally};
pub use verdict::Verdict;
