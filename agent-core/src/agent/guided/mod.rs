//! The `guided` planner: code drives, and the model chooses among listed options.

use super::offline;
use super::session::Session;
use super::stop::Stop;
use crate::llm::Model;

pub(super) async fn plan(session: &mut Session, model: &Model) -> Result<(), Stop> {
    offline::plan(session).await
}

pub(super) async fn examine(
    model: &Model,
    budget: &mut super::budget::Budget,
    paper: &crate::audit::Paper,
) -> Result<Vec<Vec<bool>>, Stop> {
    super::examiner::examine(model, budget, "", paper).await
}
