//! Read-only views of a report's cases, steps and checks. Like the reports, they hold no secret.

use std::time::Duration;

use super::Report;
use crate::outcome::{CaseOutcome, CheckOutcome, Role, StepOutcome, Verdict};

/// The result of one case, task or scenario.
#[derive(Debug, Clone, Copy)]
pub struct CaseResult<'a>(&'a CaseOutcome);

/// One call of a case, or one of its clean-ups.
#[derive(Debug, Clone, Copy)]
pub struct StepResult<'a>(&'a StepOutcome);

/// One check of a step.
#[derive(Debug, Clone, Copy)]
pub struct CheckResult<'a>(&'a CheckOutcome);

impl Report {
    /// The cases, in order.
    ///
    /// ```
    /// fn print_failures(report: &agent_core::Report) {
    ///     for case in report.cases() {
    ///         for check in case.steps().flat_map(|step| step.checks()) {
    ///             if check.passed() == Some(false) {
    ///                 println!("{}: {}, found {:?}", case.name(), check.text(), check.actual_json());
    ///             }
    ///         }
    ///     }
    /// }
    /// ```
    pub fn cases(&self) -> impl Iterator<Item = CaseResult<'_>> {
        self.outcome.whole().cases.iter().map(CaseResult)
    }
}

impl<'a> CaseResult<'a> {
    /// Its name, or the first line of its task.
    pub fn name(self) -> &'a str {
        &self.0.name
    }

    /// Its verdict.
    pub fn verdict(self) -> Verdict {
        self.0.verdict
    }

    /// Why it has that verdict, in the report's language.
    pub fn reason(self) -> &'a str {
        &self.0.reason
    }

    /// It passed, but only after a retry.
    pub fn is_flaky(self) -> bool {
        self.0.flaky
    }

    /// The words of its task that were not tested.
    pub fn uncovered(self) -> impl Iterator<Item = &'a str> {
        self.0.uncovered.iter().map(String::as_str)
    }

    /// How long it took.
    pub fn duration(self) -> Duration {
        Duration::from_millis(self.0.duration_ms)
    }

    /// Its steps and then its clean-ups. A step that another took the place of is left out, as it is of the verdict.
    pub fn steps(self) -> impl Iterator<Item = StepResult<'a>> {
        self.0.steps.iter().filter(|step| step.role != Role::Repaired).map(StepResult)
    }
}

impl<'a> StepResult<'a> {
    /// Its name in the case.
    pub fn name(self) -> &'a str {
        &self.0.name
    }

    /// The method and URL, if it sent a request.
    pub fn request(self) -> Option<(&'a str, &'a str)> {
        let request = &self.0.request;
        (!request.url.is_empty()).then_some((request.method.as_str(), request.url.as_str()))
    }

    /// The status of its last response.
    pub fn http_status(self) -> Option<u16> {
        self.0.http_status
    }

    /// It undoes an earlier step.
    pub fn is_cleanup(self) -> bool {
        self.0.role == Role::Cleanup
    }

    /// It was not run.
    pub fn is_skipped(self) -> bool {
        self.0.skipped
    }

    /// Why the call did not work. A check that did not hold is no error.
    pub fn error(self) -> Option<&'a str> {
        self.0.error.as_ref().map(|error| error.message.as_str())
    }

    /// How long it took, retries and pages included.
    pub fn duration(self) -> Duration {
        Duration::from_millis(self.0.duration_ms)
    }

    /// Its own checks and the project's.
    pub fn checks(self) -> impl Iterator<Item = CheckResult<'a>> {
        self.0.checks.iter().map(CheckResult)
    }
}

impl<'a> CheckResult<'a> {
    /// As a case writes it: `$.total == 3`.
    pub fn text(self) -> &'a str {
        &self.0.check
    }

    /// The words of the task that ask for it.
    pub fn quote(self) -> Option<&'a str> {
        self.0.clause.as_deref()
    }

    /// `None` if it did not run, or could not be decided.
    pub fn passed(self) -> Option<bool> {
        self.0.passed
    }

    /// The value that was found, as JSON. `None` if there was none, or the check did not run.
    pub fn actual_json(self) -> Option<String> {
        (self.0.passed.is_some() && !self.0.absent).then(|| self.0.actual.to_string())
    }
}
