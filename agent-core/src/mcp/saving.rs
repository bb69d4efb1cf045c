//! Keeps a client's case: for the length of its run, or for good among the project's cases.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::admission::admit;
use super::files::{descends, is_yaml};
use super::variables::holds_a_secret;
use super::{PROMPTS, refusal};
use crate::agent::CaseFile;
use crate::agent::saving::generated;
use crate::case::{self, near};
use crate::error::Error;
use crate::outcome::Basis;
use crate::project::Project;
use crate::runner::library::Library;
use crate::runner::project_redactor;
use crate::secret::Redacted;
use crate::text;

/// A case runs from a file like any other, so that `resume` can go on with it. The folder goes when it is dropped.
pub(crate) fn for_a_run(project: &Project, text: &str) -> Result<(TempDir, PathBuf), Error> {
    let write = || {
        let parent = project.state_dir()?.join("mcp");
        fs::create_dir_all(&parent)?;
        let folder = TempDir::with_prefix_in("", parent)?;
        let file = folder.path().join("case.yaml");
        fs::write(&file, text)?;
        Ok((folder, near(&file)))
    };
    write().map_err(|error: io::Error| cannot_write(&project.root.join(".test-agent"), &error))
}

/// Every check is marked as a model's, and so is listed for review until a person approves it.
pub(crate) fn save(project: &Project, name: &str, text: &str, replace: bool) -> Result<Value, Error> {
    let mut cases = admit(project, text)?;
    if holds_a_secret(text, &project_redactor(project)) {
        return Err(refusal("case_holds_secret", &[]));
    }
    for step in cases.iter_mut().flat_map(|case| &mut case.steps) {
        step.checks.iter_mut().for_each(|expectation| expectation.basis = Basis::Model);
    }
    let written = generated(project, String::new(), &cases).printed(CaseFile::text);
    // What will run later is the file, and not the text that was judged.
    admit(project, &written)?;

    let file = place(project, name)?;
    let shown = file.strip_prefix(&project.root).unwrap_or(&file).to_string_lossy().replace('\\', "/");
    let existing = fs::symlink_metadata(&file).ok();
    let is_a_case = || case::read(&file).is_ok_and(|cases| cases.iter().all(|case| case.flow.is_none()));
    match &existing {
        Some(_) if !replace => return Err(refusal("file_exists", &[("name", &shown)])),
        Some(old) if !old.is_file() || !is_a_case() => return Err(refusal("not_replaceable", &[("name", &shown)])),
        Some(_) => text::write_atomically(&file, &written),
        None => create(&file, &written),
    }
    .map_err(|error| cannot_write(&file, &error))?;
    let note = PROMPTS.text("case_saved", &[("name", &shown)]);
    Ok(json!({ "path": shown, "replaced": existing.is_some(), "note": note }))
}

/// Fails if the file is there, as it may be when two calls overlap.
fn create(file: &Path, text: &Redacted<String>) -> io::Result<()> {
    file.parent().map(fs::create_dir_all).transpose()?;
    fs::File::create_new(file)?.write_all(text.as_bytes()).inspect_err(|_| drop(fs::remove_file(file)))
}

fn place(project: &Project, name: &str) -> Result<PathBuf, Error> {
    let folder = cases_folder(project).ok_or_else(|| refusal("no_cases_folder", &[]))?;
    let bad = || refusal("bad_case_path", &[("name", &text::shorten(name, 200))]);
    // `cases/a.yaml` is how results name the file, and `a.yaml` is the same.
    let given = Path::new(name);
    let given = folder.strip_prefix(&project.root).ok().and_then(|own| given.strip_prefix(own).ok()).unwrap_or(given);
    let is_plain = !name.contains(|c: char| c.is_control() || c == '\\') && given.file_name().is_some();
    let is_plain = is_plain && !given.iter().rev().skip(1).any(case::is_never_entered);
    if !is_plain || descends(given).is_err() || !(is_yaml(given) || given.extension().is_none()) {
        return Err(bad());
    }
    let file = folder.join(if is_yaml(given) { given.to_owned() } else { given.with_extension("yaml") });
    let mut between = file.ancestors().skip(1).take_while(|parent| *parent != folder);
    if between.any(Path::is_symlink) { Err(bad()) } else { Ok(file) }
}

/// With no folder of its own, a project has its cases in its root. Making `cases` would then take them out of its suite.
fn cases_folder(project: &Project) -> Option<PathBuf> {
    let folder = project.cases.iter().find(|place| !is_yaml(place) && !place.is_file())?;
    let usual = project.root.join("cases");
    let has_cases = || project.file.is_some() && !Library::load(std::slice::from_ref(folder)).cases.is_empty();
    Some(if *folder == project.root && (usual.is_dir() || !has_cases()) { usual } else { folder.clone() })
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::environment(PROMPTS.text("cannot_write_case", &[("path", &path.display()), ("error", error)]))
}
