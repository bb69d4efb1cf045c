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

/// Who made the plan that runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum PlannedBy {
    Guided,
    Memory,
    #[default]
    Offline,
    ToolCalling,
}

impl PlannedBy {
    /// As `--planner` and the reports spell it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Guided => "guided",
            Self::Memory => "memory",
            Self::Offline => "offline",
            Self::ToolCalling => "tool-calling",
        }
    }
}

impl State {
    pub(super) fn enter(self, journal: &Journal, planner: PlannedBy) {
        journal.note("state", json!({ "state": self, "planner": planner.name() }));
    }
}
