//! A case that waits for its turn. A parsed case is many times the size of its text, so a very large suite keeps only
//! the text of its later files, and parses it again when their cases start.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::schedule::Job;
use crate::case::{self, Case, Problem, Rows};

pub(crate) struct Queued {
    form: Form,
    /// What would stop the case before it sends anything.
    pub problems: Vec<Problem>,
}

enum Form {
    Parsed(Box<Case>),
    Text { name: String, tags: Vec<String>, serial: bool, file: Arc<File>, index: usize },
    Row { name: String, rows: Arc<Rows>, index: usize },
}

/// A file as it was when the run began.
struct File {
    path: PathBuf,
    text: Box<str>,
    /// Filled when the first of its cases starts; each case takes its own.
    cases: Mutex<Vec<Option<Box<Case>>>>,
}

impl Queued {
    pub(super) fn parsed(case: Case, problems: Vec<Problem>) -> Self {
        Self { form: Form::Parsed(Box::new(case)), problems }
    }

    /// A case is made of a row only when it starts.
    pub(super) fn rows(rows: Rows, problems: Vec<Problem>) -> Vec<Self> {
        let rows = Arc::new(rows);
        let form = |index| Form::Row { name: rows.name(index), rows: rows.clone(), index };
        (0..rows.len()).map(|index| Self { form: form(index), problems: problems.clone() }).collect()
    }

    /// Leaves of these cases of one file only what selection needs. Each comes with its place in the file.
    pub(super) fn keep_as_text(cases: &mut [(usize, Self)], path: &Path, text: String) {
        let file = Arc::new(File { path: path.to_owned(), text: text.into(), cases: Mutex::default() });
        for (index, case) in cases.iter_mut().filter(|(_, case)| matches!(case.form, Form::Parsed(_))) {
            let (name, tags, serial) = (case.name().to_owned(), case.tags().to_vec(), case.is_serial());
            case.form = Form::Text { name, tags, serial, file: file.clone(), index: *index };
        }
    }

    pub(super) fn into_case(self) -> Box<Case> {
        match self.form {
            Form::Parsed(case) => case,
            Form::Row { rows, index, .. } => Box::new(rows.case(index)),
            // The same text gives the same cases. If it did not, a case with no steps would be inconclusive.
            Form::Text { name, file, index, .. } => {
                file.take(index).unwrap_or_else(|| Box::new(Case { name, ..Case::default() }))
            }
        }
    }
}

impl File {
    fn take(&self, index: usize) -> Option<Box<Case>> {
        let mut cases = self.cases.lock().unwrap_or_else(PoisonError::into_inner);
        if cases.is_empty() {
            cases.extend(case::parse_file(&self.path, &self.text).ok()?.into_iter().map(|case| Some(Box::new(case))));
        }
        cases.get_mut(index)?.take()
    }
}

impl Job for Queued {
    fn name(&self) -> &str {
        match &self.form {
            Form::Parsed(case) => &case.name,
            Form::Text { name, .. } | Form::Row { name, .. } => name,
        }
    }

    fn tags(&self) -> &[String] {
        match &self.form {
            Form::Parsed(case) => &case.tags,
            Form::Text { tags, .. } => tags,
            Form::Row { rows, .. } => &rows.heading().tags,
        }
    }

    fn file(&self) -> Option<&Path> {
        match &self.form {
            Form::Parsed(case) => case.file.as_deref(),
            Form::Text { file, .. } => Some(&file.path),
            Form::Row { rows, .. } => rows.heading().file.as_deref(),
        }
    }

    fn is_serial(&self) -> bool {
        match &self.form {
            Form::Parsed(case) => case.serial,
            Form::Text { serial, .. } => *serial,
            Form::Row { rows, .. } => rows.heading().serial,
        }
    }
}
