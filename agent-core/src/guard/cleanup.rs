//! A clean-up may be any request that undoes its step, but only on what the run created.

use super::ids::{self, Id};
use super::origin::{Origin, is_same_collection};
use super::refusal::{Code, Refusal, refuse};
use super::sending;
use super::view::View;
use crate::case::{Method, Request, Step};
use crate::plan::parts;
use crate::words::is_id_name;

/// The step of `view` is also the last of its `before`.
pub(super) fn guard(view: View<'_>) -> Result<(), Refusal> {
    let Some(cleanup) = &view.step.cleanup else { return Ok(()) };
    let is_plain = cleanup.repetition.is_none() && cleanup.cleanup.is_none() && cleanup.captures.is_empty();
    let Some(undoing) = cleanup.request().filter(|_| view.writes() && is_plain && cleanup.checks.is_empty()) else {
        return refuse(Code::CleanupNotOwn, &[]);
    };
    // It runs once for each round of its step, with that round's variables.
    let in_loop = Step { repetition: view.step.repetition.clone(), ..(**cleanup).clone() };
    let own = View { step: &in_loop, ..view };
    sending::guard(own)?;
    if is_tied(own, view.step, undoing) { Ok(()) } else { refuse(Code::CleanupNotOwn, &[]) }
}

fn is_tied(view: View<'_>, step: &Step, undoing: &Request) -> bool {
    let is_own = |id: &Id| id.origin(view) == Origin::Own;
    let (in_path, in_fields) = (ids::in_path(view, undoing), ids::in_fields(view, undoing, is_id_name));
    match in_path.as_slice() {
        // The `Location` of the new thing.
        [url] if !undoing.target.starts_with('/') => url.origin(view) >= Origin::Returned && is_own_capture(step, url),
        [] if !in_fields.is_empty() => in_fields.iter().all(is_own),
        _ => in_path.iter().any(is_own) || removes_what_was_posted(view, step, undoing),
    }
}

fn is_own_capture(step: &Step, id: &Id) -> bool {
    step.captures.iter().any(|capture| id.text == format!("${{{}}}", capture.name))
}

/// The task gave the new thing's name, and the step posted it. A PUT may have met one that was there before.
fn removes_what_was_posted(view: View<'_>, step: &Step, undoing: &Request) -> bool {
    let path = parts::segments(&undoing.target);
    let (Some(made), Some((name, collection))) = (step.request(), path.split_last()) else { return false };
    let is_its_name = |(key, value): &(String, String)| value == name && !key.contains('_') && !key.ends_with("Id");
    made.method == Method::POST
        && view.task.says(name)
        && is_same_collection(step, collection)
        && ids::fields(made).iter().any(is_its_name)
}
