//! The counts that every report shows.

use serde::Serialize;

use super::{Basis, CaseOutcome, CheckOutcome, Role, RunOutcome, StepOutcome, Verdict};

/// Cases by verdict.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Summary {
    pub cases: usize,
    pub pass: usize,
    pub fail: usize,
    pub error: usize,
    pub inconclusive: usize,
    pub skipped: usize,
    pub flaky: usize,
    /// Checks, not cases: those that rest on the model's reading of a clause.
    pub unverified: usize,
}

impl Summary {
    pub(crate) fn of<'a>(cases: impl IntoIterator<Item = &'a CaseOutcome>) -> Self {
        let mut summary = Self::default();
        for case in cases {
            summary.cases += 1;
            *match case.verdict {
                Verdict::Pass => &mut summary.pass,
                Verdict::Fail => &mut summary.fail,
                Verdict::Error => &mut summary.error,
                Verdict::Inconclusive => &mut summary.inconclusive,
                Verdict::Skipped => &mut summary.skipped,
            } += 1;
            summary.flaky += usize::from(case.flaky);
            summary.unverified += case.unverified().count();
        }
        summary
    }
}

impl RunOutcome {
    pub(crate) fn summary(&self) -> Summary {
        Summary::of(&self.cases)
    }
}

impl CaseOutcome {
    /// The checks that a person should review.
    pub(crate) fn unverified(&self) -> impl Iterator<Item = &CheckOutcome> {
        self.steps_of(Role::Test).flat_map(|step| &step.checks).filter(|check| check.basis == Basis::Model)
    }
}

/// Calls and checks, counted apart. Clean-up counts only where it went wrong, as do the project's own checks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub calls_ok: usize,
    pub calls_broken: usize,
    pub calls_skipped: usize,
    pub checks_passed: usize,
    pub checks_failed: usize,
    pub checks_skipped: usize,
}

impl Tally {
    pub(crate) fn of<'a>(cases: impl IntoIterator<Item = &'a CaseOutcome>) -> Self {
        let counts = |step: &&StepOutcome| step.role == Role::Test || (step.role == Role::Cleanup && step.went_wrong());
        let mut tally = Self::default();
        for step in cases.into_iter().flat_map(|case| &case.steps).filter(counts) {
            *match (step.is_broken(), step.skipped) {
                (true, _) => &mut tally.calls_broken,
                (false, true) => &mut tally.calls_skipped,
                (false, false) => &mut tally.calls_ok,
            } += 1;
            for check in &step.checks {
                match check.passed {
                    Some(false) => tally.checks_failed += 1,
                    _ if check.automatic => {}
                    Some(true) => tally.checks_passed += 1,
                    None => tally.checks_skipped += 1,
                }
            }
        }
        tally
    }
}
