//! Finding and reading case files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Queued, SAY};
use crate::case::{self, Case, Found, Problem, Rows, near, yaml_files};
use crate::phrases::Lang;
use crate::project::Project;
use crate::text;

const FILES_A_TASK: usize = 16;
/// After so many cases, a suite keeps the rest as text until they start.
const KEPT_PARSED: usize = 10_000;
const FILES_NAMED: usize = 8;
const LOOKED_AT: u64 = 64 << 20;
const STEP_KEYS: [&str; 3] = ["request", "expect", "http_status"];

pub(crate) struct Library<C = Case> {
    /// By path, and within a file as written.
    pub cases: Vec<C>,
    /// YAML in a folder that is clearly something else.
    pub passed_over: Vec<PathBuf>,
    /// Files that cannot be read as cases.
    pub problems: Vec<Problem>,
}

impl<C> Library<C> {
    /// Says what was passed over.
    pub(crate) fn warning(&self, lang: Lang) -> Option<String> {
        let names: Vec<_> = self.passed_over.iter().take(FILES_NAMED).map(|file| file.display().to_string()).collect();
        let files = match self.passed_over.len() - names.len() {
            0 => names.join(", "),
            more => SAY.say(lang, "and_more", &[("first", &names.join(", ")), ("n", &more)]),
        };
        (!names.is_empty()).then(|| SAY.say(lang, "passed_over", &[("files", &files)]))
    }

    /// `keep` is given each file that can be read: its path, its text, its cases, and a place for their problems.
    fn read(files: &[Found], keep: impl Fn(&Path, String, Vec<Case>, &mut Vec<Problem>) -> Vec<C>) -> Self {
        let mut library = Self { cases: Vec::new(), passed_over: Vec::new(), problems: Vec::new() };
        for Found { path, named } in files {
            match case::read_text(path).and_then(|text| Ok((case::parse_file(path, &text)?, text))) {
                Ok((cases, text)) => library.cases.extend(keep(path, text, cases, &mut library.problems)),
                Err(_) if !named && text::read(path, LOOKED_AT).is_ok_and(|text| is_foreign(&text)) => {
                    library.passed_over.push(path.clone());
                }
                Err(problems) => library.problems.extend(problems),
            }
        }
        library
    }
}

impl Library {
    /// The cases in these files and folders.
    pub(crate) fn load(paths: &[PathBuf]) -> Self {
        let (files, problems) = yaml_files(paths);
        let mut library =
            Self::read(&files, |_, _, cases, _| cases.into_iter().filter(|case| case.flow.is_none()).collect());
        library.problems.splice(..0, problems);
        library
    }
}

impl Library<Queued> {
    /// [`Library::load`] on the runtime's own threads, in short tasks. Those threads then run the cases, so the memory
    /// that a finished case frees serves for the results; with threads of its own, a suite would take half as much again.
    pub(crate) async fn load_in_parallel(paths: &[PathBuf], project: &Arc<Project>) -> Self {
        let (files, problems) = yaml_files(paths);
        let loaded = Arc::new(AtomicUsize::new(0));
        let spawn = |share: &[Found]| {
            let (share, project, loaded) = (share.to_vec(), project.clone(), loaded.clone());
            tokio::spawn(async move {
                Self::read(&share, |path, text, written, problems| {
                    let mut cases = Vec::with_capacity(written.len());
                    for (index, case) in written.into_iter().enumerate() {
                        problems.extend(queue(&project, case, |case| cases.push((index, case))).err());
                    }
                    if loaded.fetch_add(cases.len(), Ordering::Relaxed) >= KEPT_PARSED {
                        Queued::keep_as_text(&mut cases, path, text);
                    }
                    cases.into_iter().map(|(_, case)| case).collect()
                })
            })
        };
        let tasks: Vec<_> = files.chunks(FILES_A_TASK).map(spawn).collect();
        let mut library = Self { cases: Vec::with_capacity(files.len()), passed_over: Vec::new(), problems };
        for task in tasks {
            match task.await {
                Ok(Self { cases, passed_over, problems }) => {
                    library.cases.extend(cases);
                    library.passed_over.extend(passed_over);
                    library.problems.extend(problems);
                }
                Err(error) => library.problems.push(Problem { file: None, line: None, message: error.to_string() }),
            }
        }
        library
    }
}

/// Where the project's saved cases are.
pub(crate) fn saved(project: &Project) -> Vec<PathBuf> {
    project.cases.iter().map(|path| near(path)).collect()
}

/// Adds the case with its problems, unless it is skipped. One with `data` adds a case for each row, and a flow none.
pub(crate) fn queue(project: &Project, mut case: Case, mut add: impl FnMut(Queued)) -> Result<(), Problem> {
    match case.data.take() {
        _ if case.flow.is_some() => {}
        _ if case.skip.is_some() => add(Queued::parsed(case, Vec::new())),
        Some(data) => {
            let rows = Rows::read(case, &data, &project.root)?;
            let mut problems = rows.samples().map(|case| super::problems(project, &case));
            let first = problems.find(|problems| !problems.is_empty()).unwrap_or_default();
            drop(problems);
            Queued::rows(rows, first).into_iter().for_each(add);
        }
        None => {
            let problems = super::problems(project, &case);
            add(Queued::parsed(case, problems));
        }
    }
    Ok(())
}

/// The problems of all these cases, each told once.
pub(crate) fn problems<'a>(cases: impl Iterator<Item = &'a Queued>) -> Vec<Problem> {
    let mut told = HashSet::new();
    cases.flat_map(|case| &case.problems).filter(|problem| told.insert(problem.to_string())).cloned().collect()
}

/// Whether YAML that does not read as cases is clearly something else. A case with a typo must never be taken for that:
/// the suite would pass without it. The text is scanned by line, since it may not be valid YAML at all.
fn is_foreign(text: &str) -> bool {
    let key = |line: &'_ str| Some(line.split_once(':')?.0.trim_matches(['"', '\'', ' ']).to_lowercase());
    let lines = || text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let top: Vec<_> = lines().filter(|line| !line.starts_with([' ', '\t', '-'])).filter_map(key).collect();
    let has = |name: &str| {
        lines().filter_map(|line| key(line.trim_start_matches([' ', '\t', '-', '{']))).any(|key| key == name)
    };
    let has_request =
        lines().any(|line| ["GET /", "POST /", "PUT /", "PATCH /", "DELETE /"].iter().any(|r| line.contains(r)));

    let is_spec = top.iter().any(|key| key == "openapi" || key == "swagger");
    let is_scenario = has("user_input") && !has("request");
    let has_steps = top.iter().any(|key| key == "steps" || text::nearest(key, ["steps"]).is_some());
    // Fixtures often lie beside the cases, under the key `data`.
    let only_case_keys =
        !top.is_empty() && top.iter().all(|key| key != "data" && crate::case::CASE_KEYS.contains(&key.as_str()));
    let is_case_like = has_steps || only_case_keys || (STEP_KEYS.into_iter().any(has) && has_request);
    is_spec || is_scenario || !is_case_like
}

#[cfg(test)]
mod tests {
    use super::is_foreign;

    #[test]
    fn specs_scenarios_and_other_tools_files_are_foreign() {
        for text in [
            "openapi: 3.0.0\npaths: {}\n",
            "name: chat\nsteps:\n  - user_input: hello\n",
            "name: ci\non: push\njobs:\n  a:\n    steps:\n      - run: make\n",
            "services:\n  db:\n    image: postgres\n",
            "# nothing yet\n",
        ] {
            assert!(is_foreign(text), "{text}");
        }
    }

    #[test]
    fn a_broken_case_is_never_foreign() {
        for text in [
            "name: a\nstep:\n  - request: GET /a\n",
            "name: a\n",
            "title: a\nflow:\n  - request: GET /a\n",
            "- request: GET /a\n",
            "name: \"a\nSteps:\n  - reqest: get /a\n",
        ] {
            assert!(!is_foreign(text), "{text}");
        }
    }
}
