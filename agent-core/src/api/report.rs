//! The result of a run, and its renderings.

use std::path::Path;

use super::Error;
use crate::outcome::{RunOutcome, Verdict};

/// The result of a task, a suite or a set of scenarios.
#[derive(Debug, Clone)]
pub struct Report {
    pub(crate) outcome: RunOutcome,
}

/// A rendering of a [`Report`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The terminal view, without colour.
    Text,
    Json,
    Junit,
    Markdown,
    Html,
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        todo!()
    }
    pub fn exit_code(&self) -> u8 {
        todo!()
    }
    pub fn render(&self, format: Format) -> String {
        todo!()
    }
    pub fn write(&self, format: Format, path: &Path) -> Result<(), Error> {
        todo!()
    }
}
