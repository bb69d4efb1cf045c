//! The cases of a whole spec, and their files.

use std::path::Path;

use super::context::{Context, UPLOAD};
use super::obstacle::Obstacle;
use super::{SAY, cases};
use crate::agent::{CaseFile, saving};
use crate::case::{Body, Case, Part};
use crate::generate::output::{FileNames, GeneratedFile, file_stem};
use crate::phrases::Lang;
use crate::project::{Operation, Project};

/// What was designed for one operation.
pub(super) struct OperationCases {
    /// `GET /books/{id}`
    pub request: String,
    pub file: String,
    pub cases: Vec<Case>,
    /// Why its happy path does not run.
    pub obstacle: Option<Obstacle>,
}

/// One entry for each operation that was asked for, in that order.
pub(crate) struct Suite {
    pub(super) entries: Vec<OperationCases>,
    pub(super) lang: Lang,
}

/// An operation that could not be covered, why, and what would change that.
pub(crate) struct Gap<'a> {
    pub request: &'a str,
    pub reason: String,
    pub remedy: String,
}

impl Suite {
    /// `folder` is where the files are going to be. `leave_data` permits creating what nothing can delete.
    pub(crate) fn design(project: &Project, folder: &Path, leave_data: bool, lang: Lang) -> Self {
        Self::design_for(project, &project.catalogue.operations, folder, leave_data, lang)
    }

    /// The cases of some operations. Their set-up and clean-up may call any of the others. Nothing is written.
    pub(crate) fn design_for<'a>(
        project: &'a Project,
        operations: impl IntoIterator<Item = &'a Operation>,
        folder: &Path,
        leave_data: bool,
        lang: Lang,
    ) -> Self {
        // A thing is made, read and removed on one service, though another may have the same paths.
        let services = project.by_service();
        let contexts: Vec<_> = services.iter().map(|own| Context::new(own, folder, leave_data, lang)).collect();
        let on_its_service = |wanted: &Operation| {
            contexts.iter().find_map(|own| {
                let mut all = own.project.catalogue.operations.iter();
                Some((own, all.find(|it| it.id == wanted.id && it.service == wanted.service)?))
            })
        };
        let mut names = FileNames::default();
        let entries = operations.into_iter().filter_map(on_its_service).map(|(context, operation)| {
            let (cases, obstacle) = cases::design(context, operation);
            let file = names.take(&format!("{}.yaml", file_stem(&operation.id)));
            OperationCases { request: operation.request(), file, cases, obstacle }
        });
        Self { entries: entries.collect(), lang }
    }

    /// Those that must not run as they stand have `skip`.
    pub(crate) fn cases(&self) -> impl Iterator<Item = &Case> {
        self.entries.iter().flat_map(|entry| &entry.cases)
    }

    /// The operations without a happy path that runs.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = Gap<'_>> {
        self.entries.iter().filter_map(|entry| {
            let obstacle = entry.obstacle.as_ref()?;
            Some(Gap {
                request: &entry.request,
                reason: obstacle.reason(self.lang),
                remedy: obstacle.remedy(self.lang),
            })
        })
    }

    pub(crate) fn files(&self, project: &Project) -> Vec<GeneratedFile> {
        let heading = SAY.say(self.lang, "file_heading", &[]);
        let file = |entry: &OperationCases| {
            let file = saving::generated(project, format!("# {heading}\n"), &entry.cases);
            GeneratedFile { name: entry.file.clone(), text: file.printed(CaseFile::text) }
        };
        let mut files: Vec<_> = self.entries.iter().filter(|entry| !entry.cases.is_empty()).map(file).collect();
        let requests = self.cases().flat_map(|case| &case.steps);
        let uploads_ours = requests.filter_map(|step| step.request()?.body.as_ref()).any(|body| {
            let Body::Multipart(parts) = body else { return false };
            parts.iter().any(|(_, part)| matches!(part, Part::File { file, .. } if file.ends_with(UPLOAD)))
        });
        files.extend(uploads_ours.then(|| GeneratedFile {
            name: UPLOAD.to_owned(),
            text: project.environment_redactor().redact("A file to upload.\n".to_owned()),
        }));
        files
    }

    /// Takes the cases of files that the user edited in place of ours, since theirs are what runs.
    pub(crate) fn adopt_edits(&mut self, folder: &Path, kept: &[String]) {
        for entry in self.entries.iter_mut().filter(|entry| kept.contains(&entry.file)) {
            entry.cases = crate::case::read(&folder.join(&entry.file)).unwrap_or_default();
            let runs_happily = |case: &Case| case.skip.is_none() && case.tags.iter().any(|tag| tag == "happy");
            entry.obstacle.take_if(|_| entry.cases.iter().any(runs_happily));
        }
    }
}
