//! Running new cases where writes are not allowed.

use super::SAY;
use crate::case::{Action, Case, Step};
use crate::phrases::Lang;
use crate::plan::parts;
use crate::project::{Access, Project};

/// Skips the cases that write, when the target takes no writes, and gives a warning that says so. Each of them would
/// otherwise be an error that says nothing about the service.
pub(crate) fn without_writes(project: &Project, cases: &mut [Case], lang: Lang) -> Option<String> {
    let reason = SAY.say(lang, if project.target.protected { "protected" } else { "needs_writes" }, &[]);
    let mut count = 0;
    for case in cases.iter_mut().filter(|case| !project.target.writes && case.skip.is_none()) {
        let needs_writes = |step: &Step| match &step.action {
            Action::Request(request) => project.access_of(request) != Access::Read,
            // Naming it in the project file is what allows it.
            Action::Tool(_) => false,
            Action::Flow(_) => parts::writes(project, step),
        };
        if case.steps.iter().any(needs_writes) {
            case.skip = Some(reason.clone());
            count += 1;
        }
    }
    (count > 0).then(|| SAY.say(lang, "writes_skipped", &[("count", &count), ("reason", &reason)]))
}
