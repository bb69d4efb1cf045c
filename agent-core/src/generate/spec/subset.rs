//! The share of a suite that is about some of the operations.

use super::suite::Suite;
use crate::project::{Operation, Project};

impl Suite {
    /// The cases of these operations alone, and a line for each of them whose happy path cannot run.
    pub(crate) fn subset(mut self, project: &Project, operations: &[&Operation]) -> (Self, Vec<String>) {
        let (lang, mut untested) = (self.lang, Vec::new());
        let mut all = project.catalogue.operations.iter();
        self.entries.retain(|entry| {
            let wanted = all.next().filter(|own| operations.iter().any(|operation| operation.id == own.id));
            if let Some((operation, obstacle)) = wanted.zip(entry.obstacle.as_ref()) {
                untested.push(format!("{}: {}; {}", operation.request(), obstacle.reason(lang), obstacle.remedy(lang)));
            }
            wanted.is_some()
        });
        (self, untested)
    }
}
