//! The counts that every report shows.

use serde::Serialize;

use super::{
    CaseOutcome, CheckOutcome, ModelUsage, Role, RunKind, RunOutcome, StepOutcome, StepStatus, Trials, Verdict,
};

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
    /// Checks, not cases: those that await review.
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
        let held = Summary::of(&self.cases);
        Summary { cases: held.cases + self.packed.len(), pass: held.pass + self.packed.len(), ..held }
    }

    pub(crate) fn tally(&self) -> Tally {
        let mut tally = self.packed.tally();
        self.cases.iter().for_each(|case| tally.add(case));
        tally
    }
}

impl CaseOutcome {
    /// The checks that a person should review.
    pub(crate) fn unverified(&self) -> impl Iterator<Item = &CheckOutcome> {
        self.steps_of(Role::Test).flat_map(|step| &step.checks).filter(|check| check.basis.needs_review())
    }
}

impl ModelUsage {
    pub(crate) fn add(&mut self, other: Self) {
        for (total, more) in [
            (&mut self.calls, other.calls),
            (&mut self.prompt_tokens, other.prompt_tokens),
            (&mut self.completion_tokens, other.completion_tokens),
            (&mut self.cached_tokens, other.cached_tokens),
            (&mut self.planning_calls, other.planning_calls),
            (&mut self.refused_tool_calls, other.refused_tool_calls),
        ] {
            *total = total.saturating_add(more);
        }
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
    pub(super) fn add(&mut self, case: &CaseOutcome) {
        let counts = |step: &&StepOutcome| step.role == Role::Test || (step.role == Role::Cleanup && step.went_wrong());
        for step in case.steps.iter().filter(counts) {
            *match step.status() {
                StepStatus::Broken => &mut self.calls_broken,
                StepStatus::NotDue | StepStatus::HeldBack => &mut self.calls_skipped,
                StepStatus::Worked => &mut self.calls_ok,
            } += 1;
            for check in &step.checks {
                match check.passed {
                    Some(false) => self.checks_failed += 1,
                    _ if check.automatic => {}
                    Some(true) => self.checks_passed += 1,
                    None => self.checks_skipped += 1,
                }
            }
        }
    }
}

/// How reliably an agent got through its scenarios. Skipped scenarios are left out.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(crate) struct Reliability {
    /// Of the one run of each scenario that the report shows.
    pub turns: usize,
    pub turns_passed: usize,
    pub runs: usize,
    pub runs_passed: usize,
    pub pass_rate: f64,
    /// For k from 1: the chance that k runs of a scenario all pass, averaged over the scenarios.
    pub pass_k: Vec<f64>,
}

impl RunOutcome {
    /// `None` unless this is a run of scenarios.
    pub(crate) fn reliability(&self) -> Option<Reliability> {
        let ran =
            || self.cases.iter().filter(|case| self.kind == RunKind::Scenario && case.verdict != Verdict::Skipped);
        let once = |case: &CaseOutcome| Trials { runs: 1, passed: usize::from(case.verdict == Verdict::Pass) };
        let trials: Vec<Trials> = ran().map(|case| case.trials.unwrap_or_else(|| once(case))).collect();
        let fewest = trials.iter().map(|trials| trials.runs).min()?;
        let turns = || ran().flat_map(|case| &case.steps);
        let (runs, runs_passed) = trials.iter().fold((0, 0), |sum, one| (sum.0 + one.runs, sum.1 + one.passed));
        let mean = |k: usize| trials.iter().map(|trials| trials.all_pass(k)).sum::<f64>() / trials.len() as f64;
        Some(Reliability {
            turns: turns().count(),
            turns_passed: turns().filter(|turn| !turn.skipped && !turn.went_wrong()).count(),
            runs,
            runs_passed,
            pass_rate: runs_passed as f64 / runs.max(1) as f64,
            pass_k: (1..=fewest).map(mean).collect(),
        })
    }
}

impl Trials {
    /// C(passed, k) / C(runs, k): the share of the ways to draw `k` of these runs that draw only passes.
    fn all_pass(self, k: usize) -> f64 {
        (0..k).map(|drawn| self.passed.saturating_sub(drawn) as f64 / (self.runs - drawn) as f64).product()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::samples::*;

    #[test]
    fn pass_k_is_the_chance_that_k_runs_all_pass() {
        let tried = |passed| case_with(vec![passing()], |case| case.trials = Some(Trials { runs: 4, passed }));
        let run = RunOutcome { kind: RunKind::Scenario, ..run(vec![tried(4), tried(3)]) };
        let reliability = run.reliability().unwrap();
        assert_eq!((reliability.pass_rate, reliability.pass_k), (0.875, vec![0.875, 0.75, 0.625, 0.5]));
    }
}
