//! stdout, stderr and report files. A closed pipe is never a panic.

mod github;
mod progress;
mod reports;
mod streams;

pub(crate) use progress::{clear_progress, progress};
pub(crate) use reports::report;
pub(crate) use streams::{error, notice, print};
