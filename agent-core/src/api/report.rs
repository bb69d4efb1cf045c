//! The result of a run, and its renderings.

use std::path::Path;

use super::Error;
use crate::outcome::{self, RunOutcome, Verdict};
use crate::phrases::Lang;
use crate::report::terminal::{self, Look};
use crate::report::{allure, github, html, json, junit, markdown};
use crate::secret::Redacted;
use crate::text;

const REPORT_LIMIT: u64 = 2 << 30;

/// The result of a task, a suite or a set of scenarios.
#[derive(Debug, Clone)]
pub struct Report {
    pub(crate) outcome: Redacted<RunOutcome>,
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
    /// Joins the JSON reports of shards, or of separate runs. With a shard missing or repeated the result cannot pass.
    /// The language is by default that of the first report.
    pub fn merge(paths: &[impl AsRef<Path>], lang: Option<Lang>) -> Result<Self, Error> {
        let read = |path: &Path| {
            let text = text::read(path, REPORT_LIMIT).map_err(Error::usage)?;
            let outcome = json::parse(&text).map_err(|error| Error::usage(format!("{}: {error}", path.display())))?;
            Ok((path.display().to_string(), outcome))
        };
        let parts = paths.iter().map(|path| read(path.as_ref())).collect::<Result<_, Error>>()?;
        Ok(Self::stored(outcome::merge(parts, lang).map_err(Error::usage)?))
    }

    /// An outcome from a journal or a report, which was redacted when it was written.
    pub(super) fn stored(outcome: RunOutcome) -> Self {
        Self { outcome: Redacted::as_is(outcome) }
    }

    /// The verdict of the whole run.
    pub fn verdict(&self) -> Verdict {
        self.outcome.verdict()
    }

    /// The verdict of each case, in order.
    pub fn verdicts(&self) -> Vec<Verdict> {
        self.outcome.each_case().map(|case| case.verdict).collect()
    }

    /// The planner that was used, if the run was planned.
    pub fn planner(&self) -> Option<&str> {
        self.outcome.planner.as_deref()
    }

    /// 0 for a pass, 1 for a failure, 3 for an error, 4 when inconclusive and 130 when interrupted.
    pub fn exit_code(&self) -> u8 {
        self.outcome.exit_code()
    }

    /// The report in that format.
    pub fn render(&self, format: Format) -> String {
        self.printed(format).into_inner()
    }

    fn printed(&self, format: Format) -> Redacted<String> {
        self.outcome.printed(|outcome| match format {
            Format::Text => terminal::render(outcome, Look::default()),
            Format::Json => json::render(outcome),
            Format::Junit => junit::render(outcome),
            Format::Markdown => markdown::render(outcome.whole()),
            Format::Html => html::render(outcome.whole()),
        })
    }

    /// The terminal view with ANSI colours. `verbose` shows passing cases in full and folds nothing away.
    pub fn render_coloured(&self, verbose: bool) -> String {
        terminal::render(&self.outcome, Look { colour: true, verbose })
    }

    /// Workflow commands that make GitHub Actions mark each failing line. `workspace` is the repository's root.
    pub fn github_annotations(&self, workspace: &Path) -> String {
        github::annotations(&self.outcome, workspace)
    }

    /// Writes the report whole or not at all, making the folders on the way.
    pub fn write(&self, format: Format, path: &Path) -> Result<(), Error> {
        text::write_atomically(path, &self.printed(format))
            .map_err(|error| Error::environment(format!("cannot write the report {}: {error}", path.display())))
    }

    /// Adds a result for each case to a folder of Allure results, and leaves alone whatever else is in it.
    pub fn write_allure(&self, folder: &Path) -> Result<(), Error> {
        (self.outcome.printed(allure::files).each())
            .try_for_each(|file| text::write_atomically(&folder.join(&file.name), &file.printed(|file| &file.text)))
            .map_err(|error| Error::environment(format!("cannot write the report {}: {error}", folder.display())))
    }
}
