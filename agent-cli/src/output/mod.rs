//! stdout, stderr and report files. A closed pipe is never a panic.

mod github;
mod language;
mod progress;
mod reports;
mod streams;

pub(crate) use github::print_inert;
pub(crate) use language::{is_english, translated};
pub(crate) use progress::{clear_progress, progress};
pub(crate) use reports::{report, report_files};
pub(crate) use streams::{error, notice, print};
