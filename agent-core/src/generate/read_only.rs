//! Running new cases where writes are not allowed.

use super::SAY;
use crate::case::Case;
use crate::phrases::Lang;
use crate::project::{Access, Project};

/// Skips the cases that write, when the target takes no writes, and gives a warning that says so. Each of them would
/// otherwise be an error that says nothing about the service.
pub(crate) fn without_writes(project: &Project, cases: &mut [Case], lang: Lang) -> Option<String> {
    let reason = SAY.say(lang, if project.target.protected { "protected" } else { "needs_writes" }, &[]);
    let mut count = 0;
    for case in cases.iter_mut().filter(|case| !project.target.writes && case.skip.is_none()) {
        let mut requests = case.steps.iter().filter_map(|step| step.request());
        if requests.any(|request| project.access(&request.method, &request.target) != Access::Read) {
            case.skip = Some(reason.clone());
            count += 1;
        }
    }
    (count > 0).then(|| SAY.say(lang, "writes_skipped", &[("count", &count), ("reason", &reason)]))
}
