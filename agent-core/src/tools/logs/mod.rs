//! The service's logs.

mod entry;
mod marks;
mod scan;
mod source;
mod stamp;
mod step;

pub(crate) use entry::{Level, LogEntry, is_frame};
pub(crate) use marks::Marks;
pub(crate) use scan::has_word;
pub(crate) use source::{Log, Reach};
pub(crate) use stamp::now_ms;
pub(crate) use step::step;
