//! The result types, the verdict and the counts.

mod merge;
mod record;
#[cfg(test)]
pub(crate) mod samples;
mod tally;
mod verdict;

pub(crate) use merge::merge;
pub(crate) use record::*;
pub(crate) use tally::{Reliability, Summary, Tally};
pub(crate) use verdict::StepStatus;
pub use verdict::Verdict;
