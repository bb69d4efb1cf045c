//! The agent's states. Each change of state is journalled.

use serde::Serialize;
use serde_json::json;

use crate::runner::Journal;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum State {
    Understand,
    Plan,
    Execute,
    Decide,
    Diagnose,
    Report,
}

impl State {
    pub(super) fn enter(self, journal: &Journal, planner: &str) {
        journal.note("state", json!({ "state": self, "planner": planner }));
    }
}
