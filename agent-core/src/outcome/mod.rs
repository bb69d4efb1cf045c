//! The result types, the verdict and the counts.

mod findings;
mod merge;
mod packed;
mod record;
mod redact;
#[cfg(test)]
pub(crate) mod samples;
pub(crate) mod sparse;
mod tally;
mod verdict;

pub(crate) use merge::merge;
pub(crate) use packed::Packed;
pub(crate) use record::*;
pub(crate) use tally::{Reliability, Summary, Tally};
pub(crate) use verdict::StepStatus;
pub use verdict::Verdict;
