//! stdout, stderr and report files. A closed pipe is never a panic.

use agent_core::Report;

use crate::context::{Context, Failure};

/// Prints the report as the flags ask, writes the report files, and gives the exit code.
pub(crate) fn report(report: &Report, context: &Context) -> Result<u8, Failure> {
    todo!()
}

/// To stdout, ending in one newline.
pub(crate) fn print(text: &str) {
    todo!()
}

/// A line on stderr.
pub(crate) fn notice(text: &str) {
    todo!()
}

/// `error: …` on stderr.
pub(crate) fn error(message: &str) {
    todo!()
}

/// On a terminal, one line that is rewritten and then cleared; elsewhere a line now and then, or each when `verbose`.
pub(crate) fn progress(verbose: bool) -> impl Fn(&str) + Send + Sync + 'static {
    |_: &str| {}
}
