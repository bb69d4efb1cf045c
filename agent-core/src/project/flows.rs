//! Where a project keeps its flows. They are read when one is first asked for, so a suite with none pays nothing.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::Project;
use crate::case::Flows;

const FOLDER: &str = "flows";

#[derive(Default)]
pub(super) struct LazyFlows {
    /// The files and folders that a suite was given, once there is a suite.
    suite: Option<Vec<PathBuf>>,
    found: OnceLock<Flows>,
}

impl Project {
    /// Those in `flows/` and among the cases. [`Flows::usable`] lists them.
    pub(crate) fn flows(&self) -> &Flows {
        self.flows.found.get_or_init(|| {
            // With no project file the root is whichever folder the user is in, which a task has no reason to search.
            let is_meant = |path: &&PathBuf| self.file.is_some() || self.flows.suite.is_some() || **path != self.root;
            let cases = self.cases.iter().filter(is_meant).chain(self.flows.suite.iter().flatten());
            Flows::find(&self.root.join(FOLDER), &cases.cloned().collect::<Vec<_>>())
        })
    }

    /// The same project, which will read its flows again.
    pub(crate) fn with_flows_unread(&self) -> Self {
        let mut project = self.clone();
        project.flows = Arc::default();
        project
    }

    /// The same project, which also has the flows among the cases of a suite.
    pub(crate) fn for_suite(&self, paths: Vec<PathBuf>) -> Self {
        let mut project = self.clone();
        project.flows = Arc::new(LazyFlows { suite: Some(paths), found: OnceLock::new() });
        project
    }
}
