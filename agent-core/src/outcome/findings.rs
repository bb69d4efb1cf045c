//! What a run found, each thing once however many cases show it.

use indexmap::IndexMap;

use super::{CaseOutcome, CheckOutcome, Role, RunOutcome, Verdict};
use crate::phrases::Lang;

impl CaseOutcome {
    /// The `lenient` checks that did not hold.
    pub(crate) fn tolerated(&self) -> impl Iterator<Item = &CheckOutcome> {
        self.steps_of(Role::Test).flat_map(|step| &step.tolerated)
    }

    /// Counts those checks as failed, and decides again.
    pub(crate) fn tolerate_nothing(&mut self, lang: Lang) {
        if self.tolerated().next().is_some() {
            self.steps.iter_mut().for_each(|step| step.checks.append(&mut step.tolerated));
            self.decide(lang);
        }
    }
}

impl RunOutcome {
    /// The cases that failed or broke, grouped by cause. One without a cause is a group of its own.
    pub(crate) fn faults(&self) -> Vec<Vec<&CaseOutcome>> {
        let mut groups: IndexMap<Result<&str, usize>, Vec<&CaseOutcome>> = IndexMap::new();
        for (index, case) in self.cases.iter().enumerate() {
            if matches!(case.verdict, Verdict::Fail | Verdict::Error) {
                let cause = case.diagnosis.as_ref().map(|found| found.cause.as_str()).filter(|cause| !cause.is_empty());
                groups.entry(cause.ok_or(index)).or_default().push(case);
            }
        }
        groups.into_values().collect()
    }

    /// Each `lenient` check that did not hold, by its clause or else its text, with the cases that show it.
    pub(crate) fn leniencies(&self) -> IndexMap<&str, Vec<&CaseOutcome>> {
        let mut groups: IndexMap<&str, Vec<&CaseOutcome>> = IndexMap::new();
        for case in &self.cases {
            for check in case.tolerated() {
                let cases = groups.entry(check.clause.as_deref().unwrap_or(&check.check)).or_default();
                if cases.last().is_none_or(|last| !std::ptr::eq(*last, case)) {
                    cases.push(case);
                }
            }
        }
        groups
    }
}
