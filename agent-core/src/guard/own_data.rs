//! A task that a model wrote cannot give leave to change what exists, so its plan writes only to what it creates.

use super::ids;
use super::origin::Origin;
use super::view::View;
use crate::case::Step;
use crate::plan::{self, Planned, Task, parts};
use crate::project::Project;
use crate::words::{is_id_name, singular, split_words};

/// The first request that may change something which these steps did not create.
pub(crate) fn foreign_write(project: &Project, steps: &[Step]) -> Option<String> {
    let (task, mut before) = (Task::default(), Vec::new());
    for step in steps.iter().flat_map(|step| plan::flows::spelt_out(project, step)) {
        let view = View { project, task: &task, before: &before, step: &step };
        if let Some(request) = step.request().filter(|_| view.writes()) {
            let path = parts::segments(&request.target);
            let nouns: Vec<String> =
                path.iter().flat_map(|part| split_words(part)).map(|word| singular(&word)).collect();
            // In `POST /loan/add {"bookId": 7}` the book is only referred to.
            let is_target = |name: &str| {
                is_id_name(name) && split_words(name).iter().rev().skip(1).all(|word| nouns.contains(&singular(word)))
            };
            let mut targets = ids::in_path(view, request);
            targets.extend(ids::in_fields(view, request, is_target));
            let only_adds = !ids::changes_what_exists(request) && (targets.is_empty() || step.cleanup.is_some());
            if !only_adds && targets.iter().all(|id| id.origin(view) < Origin::Returned) {
                return Some(format!("{} {}", request.method, request.path()));
            }
        }
        before.push(Planned { step, quote: None });
    }
    None
}
