//! Running a step that is not a request.

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::logs::Marks;
use super::{command, logs, sql};
use crate::case::{ToolKind, ToolStep};
use crate::check::Check;
use crate::outcome::StepError;
use crate::project::Project;
use crate::secret::Redactor;

/// The JSON that the step's checks will see. `trace_ids` are those of the case's requests so far.
pub(crate) fn run<'a>(
    project: &'a Project,
    redactor: &'a Redactor,
    step: &'a ToolStep,
    marks: &'a Marks,
    trace_ids: &'a [String],
) -> BoxFuture<'a, Result<Value, StepError>> {
    Box::pin(async move {
        let ToolStep { kind, name, with } = step;
        match kind {
            ToolKind::Db => sql::query(project, redactor, name, with).await,
            ToolKind::Command => command::run(project, redactor, name, with).await,
            ToolKind::Logs => logs::step(project, redactor, name, with, marks, trace_ids).await,
        }
    })
}

/// The checks that every step of this kind has without writing them.
pub(crate) fn implied_checks(kind: ToolKind) -> Vec<Check> {
    match kind {
        ToolKind::Command => command::implied_checks(),
        ToolKind::Db | ToolKind::Logs => Vec::new(),
    }
}
