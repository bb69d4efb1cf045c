//! The result of a run, and its renderings.

use std::path::Path;

use super::Error;
use crate::outcome::{RunOutcome, Verdict};
use crate::report::json;
use crate::report::terminal::{self, Look};
use crate::text;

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
    /// Everything that was recorded.
    Json,
    /// JUnit XML, for CI dashboards.
    Junit,
    /// For a pull request or a job summary.
    Markdown,
    /// One self-contained page.
    Html,
}

impl Report {
    /// The verdict of the whole run.
    pub fn verdict(&self) -> Verdict {
        self.outcome.verdict()
    }

    /// 0 for a pass, 1 for a failure, 3 for an error, 4 when inconclusive and 130 when interrupted.
    pub fn exit_code(&self) -> u8 {
        self.outcome.exit_code()
    }

    /// The report in that format.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => terminal::render(&self.outcome, Look::default()),
            Format::Json => json::render(&self.outcome),
            Format::Junit | Format::Markdown | Format::Html => todo!(),
        }
    }

    /// The terminal view with ANSI colours. `verbose` shows passing cases in full and folds nothing away.
    pub fn render_coloured(&self, verbose: bool) -> String {
        terminal::render(&self.outcome, Look { colour: true, verbose })
    }

    /// Writes the report whole or not at all, making the folders on the way.
    pub fn write(&self, format: Format, path: &Path) -> Result<(), Error> {
        text::write_atomically(path, self.render(format).as_bytes())
            .map_err(|error| Error::environment(format!("cannot write the report {}: {error}", path.display())))
    }
}
