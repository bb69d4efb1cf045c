//! What the agent works in.

use std::sync::Arc;

use super::library::SavedCases;
use crate::monitor::Monitor;
use crate::phrases::Lang;
use crate::project::Project;

#[derive(Clone)]
pub(crate) struct Workspace {
    pub project: Arc<Project>,
    /// The language that the user chose for results, if any.
    pub lang: Option<Lang>,
    pub monitor: Monitor,
    pub saved_cases: Arc<dyn SavedCases>,
}

impl Workspace {
    pub(crate) fn lang_of(&self, task: &str) -> Lang {
        self.lang.unwrap_or_else(|| Lang::of(task))
    }
}
