//! The verdict: a pure function of what was recorded.

use serde::{Deserialize, Serialize};

use super::{CaseOutcome, CheckOutcome, ErrorKind, Role, RunOutcome, StepOutcome};
use crate::exit::Exit;
use crate::phrases::{Lang, Phrases};
use crate::text::shorten;

pub(super) static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/verdict.toml"));

const VALUE_LIMIT: usize = 120;

/// How a case or a run ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// At least one of the user's checks ran, all held, and nothing is uncovered.
    Pass,
    /// A check did not hold.
    Fail,
    /// A call did not work.
    Error,
    /// Nothing failed, but the task was not fully tested.
    #[default]
    Inconclusive,
    /// The case was not run.
    Skipped,
}

impl Verdict {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Fail => "FAIL",
            Self::Error => "ERROR",
            Self::Inconclusive => "INCONCLUSIVE",
            Self::Skipped => "SKIPPED",
        }
    }

    /// Among several verdicts, the one with the highest wins.
    pub(crate) fn severity(self) -> u8 {
        match self {
            Self::Skipped => 0,
            Self::Pass => 1,
            Self::Inconclusive => 2,
            Self::Error => 3,
            Self::Fail => 4,
        }
    }

    pub(crate) fn exit(self) -> Exit {
        match self {
            Self::Pass => Exit::Success,
            Self::Fail => Exit::Failed,
            Self::Error => Exit::Error,
            Self::Inconclusive | Self::Skipped => Exit::Inconclusive,
        }
    }
}

impl CheckOutcome {
    /// It was tried and could not be told either way; its note says what is needed.
    pub(crate) fn is_undecided(&self) -> bool {
        self.passed.is_none() && self.note.is_some()
    }
}

/// What became of a step's call, whatever its checks found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum StepStatus {
    Worked,
    /// It was tried and did not work.
    Broken,
    /// Not run, because its own `when` did not hold. That is no gap in the test.
    NotDue,
    /// Not run, because an earlier step went wrong or the run was stopped.
    HeldBack,
}

impl StepOutcome {
    /// Reports and journals store it as the fields `success`, `skipped`, `unmet_when` and `error`.
    pub(crate) fn status(&self) -> StepStatus {
        match (self.skipped, &self.unmet_when) {
            _ if self.error.is_some() => StepStatus::Broken,
            (true, Some(_)) => StepStatus::NotDue,
            (true, None) => StepStatus::HeldBack,
            (false, _) if self.success => StepStatus::Worked,
            (false, _) => StepStatus::Broken,
        }
    }

    /// It was not run, and its own `when` is not the reason.
    pub(crate) fn was_held_back(&self) -> bool {
        self.status() == StepStatus::HeldBack
    }

    pub(crate) fn failed_checks(&self) -> impl Iterator<Item = &CheckOutcome> {
        self.checks.iter().filter(|check| check.passed == Some(false))
    }

    /// The premise that did not hold. It leaves all the step's checks unmade, and its note says so.
    pub(crate) fn unmet_premise(&self) -> Option<&CheckOutcome> {
        let premise = self.checks.iter().find(|check| check.automatic && check.is_undecided());
        premise.filter(|_| self.checks.iter().all(|check| check.passed.is_none()))
    }

    /// The call was tried and did not work.
    pub(crate) fn is_broken(&self) -> bool {
        self.status() == StepStatus::Broken
    }

    /// The call did not work, or one of its checks did not hold.
    pub(crate) fn went_wrong(&self) -> bool {
        self.is_broken() || self.failed_checks().next().is_some()
    }

    /// Its headers or its response's body are on the record.
    pub(crate) fn has_detail(&self) -> bool {
        !self.request.headers.is_empty() || self.response.body.is_some()
    }

    pub(crate) fn has_error(&self, kind: ErrorKind) -> bool {
        self.error.as_ref().is_some_and(|error| error.kind == kind)
    }

    fn title(&self) -> &str {
        if self.name.is_empty() { &self.tool } else { &self.name }
    }
}

impl CaseOutcome {
    /// Sets `verdict`, `reason` and `flaky` from the rest.
    pub(crate) fn decide(&mut self, lang: Lang) {
        (self.verdict, self.reason) = if let Some(reason) = self.failure(lang) {
            (Verdict::Fail, reason)
        } else if let Some(reason) = self.breakage(lang) {
            (Verdict::Error, reason)
        } else if let Some(reason) = &self.skipped {
            (Verdict::Skipped, reason.clone())
        } else if let Some(reason) = self.gap(lang) {
            (Verdict::Inconclusive, reason)
        } else {
            let count = self.user_checks().count();
            (Verdict::Pass, SAY.say(lang, if count == 1 { "held_one" } else { "held" }, &[("n", &count)]))
        };
        self.flaky = self.verdict == Verdict::Pass && self.steps_of(Role::Test).any(|step| step.attempts.len() > 1);
    }

    /// Every call worked and the user asked for no check: the data is the answer.
    pub(crate) fn is_lookup(&self) -> bool {
        self.verdict == Verdict::Inconclusive
            && self.own_steps().flat_map(|step| &step.checks).all(|check| check.automatic)
            && self.own_steps().any(|step| step.success)
    }

    pub(crate) fn steps_of(&self, role: Role) -> impl Iterator<Item = &StepOutcome> {
        self.steps.iter().filter(move |step| step.role == role)
    }

    /// The steps of the test that are not those of a flow.
    fn own_steps(&self) -> impl Iterator<Item = &StepOutcome> {
        self.steps_of(Role::Test).filter(|step| step.flow.is_none())
    }

    /// The checks that can earn a pass.
    pub(crate) fn user_checks(&self) -> impl Iterator<Item = &CheckOutcome> {
        let due = self.own_steps().filter(|step| step.unmet_when.is_none());
        due.flat_map(|step| &step.checks).filter(|check| !check.automatic)
    }

    fn failure(&self, lang: Lang) -> Option<String> {
        let mut failed = self.steps_of(Role::Test).flat_map(StepOutcome::failed_checks);
        let first = describe(failed.next()?, lang);
        Some(match failed.count() {
            0 => first,
            more => SAY.say(lang, "and_more", &[("first", &first), ("n", &more)]),
        })
    }

    fn breakage(&self, lang: Lang) -> Option<String> {
        let cause = |step: &StepOutcome| match (&step.error, step.failed_checks().next()) {
            (Some(error), _) => error.message.clone(),
            (None, Some(check)) => describe(check, lang),
            (None, None) => SAY.say(lang, "did_not_work", &[]),
        };
        let about = |key, step: &StepOutcome| SAY.say(lang, key, &[("step", &step.title()), ("cause", &cause(step))]);
        // Being cut off says nothing about the system under test, so that is a gap and not an error.
        let broken = |step: &&StepOutcome| step.is_broken() && !step.has_error(ErrorKind::Interrupted);
        if let Some(step) = self.steps_of(Role::Test).find(broken) {
            return Some(about("step_broke", step));
        }
        if let Some(error) = self.error.as_ref().filter(|error| error.kind != ErrorKind::Interrupted) {
            return Some(error.message.clone());
        }
        if let Some(step) = self.steps_of(Role::Cleanup).find(|step| step.went_wrong()) {
            return Some(about("cleanup_broke", step));
        }
        (!self.left_behind.is_empty()).then(|| SAY.say(lang, "left_behind", &[("what", &self.left_behind.join(", "))]))
    }

    /// Why the case was not fully tested, given that nothing failed or broke.
    fn gap(&self, lang: Lang) -> Option<String> {
        let separator = SAY.say(lang, "separator", &[]);
        let mut gaps: Vec<String> = self.stopped.iter().cloned().collect();
        if gaps.is_empty() && (self.error.is_some() || self.steps_of(Role::Test).any(StepOutcome::is_broken)) {
            gaps.push(SAY.say(lang, "interrupted", &[]));
        }
        if !self.uncovered.is_empty() {
            gaps.push(SAY.say(lang, "uncovered", &[("clauses", &self.uncovered.join(&separator))]));
        }
        if !gaps.is_empty() {
            return Some(gaps.join(&separator));
        }
        // Without the response's words, so that the cases that lack one thing have one reason.
        if let Some(clause) = self.steps_of(Role::Test).find_map(|step| step.unmet_premise()?.clause.as_ref()) {
            return Some(SAY.say(lang, "not_set_up", &[("clause", clause)]));
        }
        let checks = || self.steps_of(Role::Test).flat_map(|step| &step.checks);
        if let Some(check) = checks().find(|check| check.is_undecided()) {
            let why = check.note.as_deref().unwrap_or_default();
            return Some(SAY.say(lang, "undecided", &[("check", &check.check), ("why", &why)]));
        }
        if let Some(step) = self.steps.iter().find(|step| step.was_held_back() && step.role != Role::Repaired) {
            return Some(SAY.say(lang, "step_skipped", &[("step", &step.title())]));
        }
        if let Some(check) = self.user_checks().find(|check| check.passed.is_none()) {
            return Some(SAY.say(lang, "check_skipped", &[("check", &check.check)]));
        }
        let nothing = match self.steps_of(Role::Test).next() {
            Some(_) if self.own_steps().flat_map(|step| &step.checks).any(|check| !check.automatic) => "all_unmet",
            Some(_) if checks().any(|check| !check.automatic) => "only_flow_checks",
            Some(_) => "no_checks",
            None => "no_steps",
        };
        self.user_checks().next().is_none().then(|| SAY.say(lang, nothing, &[]))
    }
}

fn describe(check: &CheckOutcome, lang: Lang) -> String {
    let actual = check.actual.to_string();
    let key = if check.absent { "check_absent" } else { "check_failed" };
    SAY.say(lang, key, &[("check", &check.check), ("actual", &shorten(&actual, VALUE_LIMIT))])
}

impl RunOutcome {
    pub(crate) fn verdict(&self) -> Verdict {
        match self.cases.iter().map(|case| case.verdict).max_by_key(|verdict| verdict.severity()) {
            Some(Verdict::Pass) if !self.interrupted && self.incomplete.is_empty() && self.unfinished() == 0 => {
                Verdict::Pass
            }
            Some(worst @ (Verdict::Fail | Verdict::Error)) => worst,
            _ => Verdict::Inconclusive,
        }
    }

    /// How many generated cases were skipped because nobody has finished them.
    pub(crate) fn unfinished(&self) -> usize {
        self.cases.iter().filter(|case| case.verdict == Verdict::Skipped && !case.uncovered.is_empty()).count()
    }

    pub(crate) fn exit_code(&self) -> u8 {
        if self.interrupted { Exit::Interrupted } else { self.verdict().exit() }.code()
    }

    /// Turns each flaky pass into a failure. It changes the cases themselves, so that every report, a later `merge` and
    /// the exit code agree.
    pub(crate) fn fail_on_flaky(&mut self) {
        for case in self.cases.iter_mut().filter(|case| case.flaky && case.verdict == Verdict::Pass) {
            case.verdict = Verdict::Fail;
            case.reason = SAY.say(self.lang, "flaky_fails", &[]);
        }
    }
}

#[cfg(test)]
mod tests;
