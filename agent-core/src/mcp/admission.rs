//! Whether a client's case or task may run. A refusal comes before anything is sent, and lists what to mend.

use super::rules::{MOST_PROBLEMS, objections, with_cleanup};
use super::{PROMPTS, refusal};
use crate::case::{self, Case, Problem, Step};
use crate::error::Error;
use crate::plan::flows::spelt_out;
use crate::project::{Access, Project, typed_variables};
use crate::runner::library;
use crate::text::shorten;

const LARGEST_TEXT: usize = 256 * 1024;
const LONGEST_PROBLEM: usize = 600;

/// The cases of `text`, if a client may have written them and nothing would stop them from starting.
pub(super) fn admit(project: &Project, text: &str) -> Result<Vec<Case>, Error> {
    if text.len() > LARGEST_TEXT {
        return Err(refusal("case_too_long", &[("kib", &(LARGEST_TEXT / 1024))]));
    }
    let cases = case::parse(text).map_err(|problems| listed(&problems))?;
    refuse(cases.iter().flat_map(|case| objections(project, case, &[])).collect())?;
    // Only now, since this reads files and tells which variables of the environment are set.
    let mut queued = Vec::new();
    refuse(
        cases.iter().filter_map(|case| library::queue(project, case.clone(), |one| queued.push(one)).err()).collect(),
    )?;
    refuse(library::problems(queued.iter()))?;
    Ok(cases)
}

/// [`admit`], and the policy lets each request go. The runner asks it too, but only after the steps before.
pub(crate) fn admit_to_run(project: &Project, text: &str) -> Result<(), Error> {
    let mut problems = Vec::new();
    for step in admit(project, text)?.iter().flat_map(|case| &case.steps) {
        let parts = spelt_out(project, step);
        for request in parts.iter().flat_map(with_cleanup).filter_map(Step::request) {
            let call = format!("{} {}", request.method, request.path());
            let message = match project.access_of(request) {
                Access::NeedsPermission => PROMPTS.text("write_not_allowed", &[("call", &call)]),
                Access::Denied(why) if request.target.starts_with('/') => {
                    PROMPTS.text("request_denied", &[("call", &call), ("why", &why)])
                }
                // Where a returned URL leads is not known yet.
                Access::Denied(_) | Access::Read | Access::Write => continue,
            };
            problems.push(Problem { file: None, line: step.line, message });
        }
    }
    refuse(problems)
}

/// The project for a client's task: whatever plan is made of it is held to the rules of a client's case.
pub(crate) fn for_task(project: &Project, task: &str) -> Result<Project, Error> {
    // These would be read from the environment.
    if let Some(name) = typed_variables(task).first() {
        return Err(refusal("variable_withheld", &[("name", name)]));
    }
    let mut project = project.clone();
    project.screen = Some(|project, steps| {
        let typed = project.vars.keys().flat_map(|name| typed_variables(&format!("${{{name}}}"))).collect::<Vec<_>>();
        let case = Case { steps, ..Case::default() };
        objections(project, &case, &typed).into_iter().next().map(|problem| problem.message)
    });
    Ok(project)
}

fn refuse(problems: Vec<Problem>) -> Result<(), Error> {
    if problems.is_empty() { Ok(()) } else { Err(listed(&problems)) }
}

fn listed(problems: &[Problem]) -> Error {
    let lines = problems.iter().take(MOST_PROBLEMS).map(|one| shorten(&one.to_string(), LONGEST_PROBLEM).into_owned());
    refusal("case_refused", &[("problems", &lines.collect::<Vec<_>>().join("\n"))])
}
