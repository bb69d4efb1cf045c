//! A stored run, one level at a time: its cases, the steps of one case, or one step with its whole response.

use serde_json::{Map, Value, json};

use super::refusal;
use super::results::{ROOM, as_many_as_fit, clipped, heading, of_case, of_check, of_step, set};
use crate::error::Error;
use crate::outcome::{CaseOutcome, StepOutcome};
use crate::project::Project;
use crate::runner::journal::Past;
use crate::runner::journal::store::Folder;
use crate::runner::project_redactor;
use crate::template::as_text;
use crate::text::shorten;

const BODY_IN_A_LIST: usize = 600;
const BODY_OF_A_STEP: usize = 10_000;
const LONGEST_REQUEST: usize = 2000;
const ROOM_FOR_CHECKS: usize = 3000;
const LONGEST_HEADER: usize = 200;
const MOST_HEADERS: usize = 30;

/// `case` and `step` count from 1. `offset` passes over the first cases, steps or characters of the body.
pub(crate) fn show(
    project: &Project,
    name: Option<&str>,
    case: Option<usize>,
    step: Option<usize>,
    offset: usize,
) -> Result<Value, Error> {
    // Only by name: the command line also takes the path of any journal.
    let folder = Folder::all(&project.root).into_iter().find(|folder| name.is_none_or(|name| folder.name() == name));
    let folder = folder.ok_or_else(|| refusal("no_such_run", &[]))?;
    let run = project_redactor(project).redact(Past::read(folder, None).map_err(Error::usage)?.outcome());
    let (mut result, cases) = (heading(&run), &run.whole().cases);
    let chosen = match (case, cases.as_slice()) {
        (None, [only]) => only,
        (None, _) if step.is_none() => {
            page(&mut result, "cases", cases.iter().skip(offset).map(of_case), offset);
            return Ok(result);
        }
        _ => (cases.iter().find(|one| Some(one.position + 1) == case))
            .ok_or_else(|| refusal("no_such_case", &[("n", &cases.len())]))?,
    };
    set(&mut result, "cases", Some(vec![of_case(chosen)]));
    match step {
        Some(number) => set(&mut result, "steps", Some(vec![in_full(chosen, number, offset)?])),
        None => {
            let steps = chosen.steps.iter().zip(1..).skip(offset);
            page(&mut result, "steps", steps.map(|(step, number)| in_a_list(step, number)), offset);
        }
    }
    Ok(result)
}

fn page(result: &mut Value, name: &str, items: impl Iterator<Item = Value>, offset: usize) {
    let (items, left_out) = as_many_as_fit(items, ROOM);
    set(result, "next_offset", (left_out > 0).then(|| offset + items.len()));
    set(result, name, Some(items));
}

fn in_a_list(step: &StepOutcome, number: usize) -> Value {
    let mut result = of_step(step, number);
    let (checks, left_out) = as_many_as_fit(step.checks.iter().chain(&step.tolerated).map(of_check), ROOM_FOR_CHECKS);
    set(&mut result, "checks", Some(checks).filter(|checks| !checks.is_empty()));
    set(&mut result, "checks_left_out", (left_out > 0).then_some(left_out));
    set(&mut result, "request", step.request.body.as_ref().map(|body| clipped(body, BODY_IN_A_LIST)));
    set(&mut result, "response", step.response.body.as_ref().map(|body| clipped(body, BODY_IN_A_LIST)));
    result
}

fn in_full(case: &CaseOutcome, number: usize, offset: usize) -> Result<Value, Error> {
    let step =
        case.steps.get(number.wrapping_sub(1)).ok_or_else(|| refusal("no_such_step", &[("n", &case.steps.len())]))?;
    let mut result = in_a_list(step, number);
    set(&mut result, "request", step.request.body.as_ref().map(|body| clipped(body, LONGEST_REQUEST)));
    set(&mut result, "request_headers", Some(headers(&step.request.headers)));
    set(&mut result, "response_headers", Some(headers(&step.response.headers)));
    set(&mut result, "cut_when_recorded", step.response.truncated.then_some(true));
    if let Some(body) = &step.response.body {
        let text = as_text(body.clone());
        let part: String = text.chars().skip(offset).take(BODY_OF_A_STEP).collect();
        let end = offset.saturating_add(BODY_OF_A_STEP);
        set(&mut result, "next_offset", text.chars().nth(end).map(|_| end));
        set(&mut result, "response", Some(if part == text { body.clone() } else { part.into() }));
    }
    Ok(result)
}

fn headers(headers: &[(String, String)]) -> Map<String, Value> {
    let short = |text: &String| shorten(text, LONGEST_HEADER).into_owned();
    headers.iter().take(MOST_HEADERS).map(|(name, value)| (short(name), json!(short(value)))).collect()
}
