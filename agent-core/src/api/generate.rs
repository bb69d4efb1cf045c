//! `generate`.

use std::path::Path;

use serde_json::json;

use super::{Error, Printout, Report, Tester};
use crate::agent::library::{SavedCases, Selection};
use crate::case::{self, Case};
use crate::exit::Exit;
use crate::generate::output::{self, GeneratedFile, OutputError};
use crate::generate::spec::{Suite, Summary};
use crate::generate::without_writes;
use crate::runner::Runner;
use crate::scenario;

const COVERAGE_PAGE: &str = "spec-coverage.md";

/// How to generate.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct GenerateOptions {
    /// Runs the cases once they are written.
    pub run: bool,
    /// Lets cases from a spec create what no operation can delete.
    pub leave_data: bool,
    /// How many requests to the model may be open at once; by default four.
    pub jobs: Option<usize>,
}

/// What was generated, and how it ran.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Generated {
    /// The files, what they cover and what they leave out.
    pub summary: Printout,
    /// With [`GenerateOptions::run`].
    pub report: Option<Report>,
}

impl From<OutputError> for Error {
    fn from(error: OutputError) -> Self {
        if matches!(error, OutputError::Write { .. }) { Self::environment(error) } else { Self::usage(error) }
    }
}

impl Tester {
    /// Writes cases for the project's operations into `folder`, with no model. A file there that the user has edited
    /// is left as it is.
    pub async fn generate_from_spec(&self, folder: &Path, options: &GenerateOptions) -> Result<Generated, Error> {
        if !self.project.catalogue.has_source() {
            return Err(Error::usage(
                "there is nothing to generate from; give --spec, --requirements or --conversations, or set `spec` in \
                 the project file",
            ));
        }
        let lang = self.settings.lang.unwrap_or_default();
        let mut suite = Suite::design(&self.project, folder, options.leave_data, lang);
        let (files, redactor) = (suite.files(&self.project), self.project.environment_redactor());
        let written = output::write(folder, "spec", &files)?;
        suite.adopt_edits(folder, &written.kept);
        let summary = Summary::of(&suite, &self.project);
        let page = |report: Option<&Report>| {
            let text = redactor.redact(summary.markdown(report.map(|report| &*report.outcome)));
            output::write(folder, "spec coverage", &[GeneratedFile { name: COVERAGE_PAGE.to_owned(), text }])
        };
        page(None)?;
        let report = if options.run { Some(self.run_generated(folder, &files).await?) } else { None };
        if report.is_some() {
            page(report.as_ref())?;
        }
        let mut json = summary.json();
        if let Some(fields) = json.as_object_mut() {
            fields.insert("files".to_owned(), json!(written));
        }
        let text = format!("{}\n{}", written.describe(folder, lang), summary.text(&folder.join(COVERAGE_PAGE)));
        Ok(Generated { summary: Printout::new(&redactor, text, json, Exit::Success), report })
    }

    /// Writes a scenario for each conversation that is recorded in `file`.
    pub fn generate_from_conversations(&self, file: &Path, folder: &Path) -> Result<Generated, Error> {
        let lang = self.settings.lang.unwrap_or_default();
        let runner = Runner::unrecorded(self.project.clone(), lang, self.monitor.clone()).map_err(Error::usage)?;
        let scenarios = scenario::from_conversations(file, runner.redactor()).map_err(Error::usage)?;
        let redactor = self.project.environment_redactor();
        // Each log numbers its conversations from 1, and several logs may share the folder.
        let log = output::file_stem(&file.file_stem().unwrap_or_default().to_string_lossy());
        let files: Vec<_> = scenarios
            .into_iter()
            .map(|(name, text)| GeneratedFile { name: format!("{log}-{name}"), text: redactor.redact(text) })
            .collect();
        let written = output::write(folder, &format!("conversations:{}", crate::text::portable(file)), &files)?;
        let json = json!({"format": 1, "summary": {"scenarios": files.len()}, "files": written});
        Ok(Generated {
            summary: Printout::new(&redactor, written.describe(folder, lang), json, Exit::Success),
            report: None,
        })
    }

    /// Runs the case files among `files` as they are on disk, so with the user's edits.
    pub(crate) async fn run_generated(&self, folder: &Path, files: &[GeneratedFile]) -> Result<Report, Error> {
        let mut cases = read_generated(folder, files)?;
        let lang = self.settings.lang.unwrap_or_default();
        let notes = without_writes(&self.project, &mut cases, lang).into_iter().collect();
        let selection = Selection { lang, cases, notes, ..Selection::default() };
        Ok(Report { outcome: SavedCases::run(self, selection, None, self.monitor.clone()).await? })
    }
}

pub(super) fn read_generated(folder: &Path, files: &[GeneratedFile]) -> Result<Vec<Case>, Error> {
    let (mut cases, mut problems) = (Vec::new(), Vec::new());
    for file in files.iter().filter(|file| file.name.ends_with(".yaml")) {
        match case::read(&folder.join(&file.name)) {
            Ok(more) => cases.extend(more),
            Err(more) => problems.extend(more.iter().map(ToString::to_string)),
        }
    }
    if problems.is_empty() { Ok(cases) } else { Err(Error::usage(problems.join("\n"))) }
}
