//! The sentences that count a run's cases, calls and checks.

use super::words::{Words, noun};
use crate::outcome::{CaseOutcome, ModelUsage, Reliability, RunOutcome, Summary, Verdict};

impl Words {
    fn sentence(self, label: &str, parts: impl IntoIterator<Item = Option<String>>) -> String {
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        let text = if parts.is_empty() { self.get("none") } else { parts.join(&self.get("comma")) };
        self.say("sentence", &[("label", &label), ("text", &text)])
    }

    fn of_which(self, whole: String, part: Option<String>) -> String {
        part.map(|part| self.say("of_which", &[("whole", &whole), ("part", &part)])).unwrap_or(whole)
    }

    /// `4 cases: 2 passed (1 flaky), 1 failed, 1 error.`
    pub(super) fn summary(self, run: &RunOutcome) -> String {
        let summary = run.summary();
        let flaky = |verdict| run.cases.iter().filter(|case| case.flaky && case.verdict == verdict).count();
        let parts = self.parts(&summary, [Verdict::Pass, Verdict::Fail].map(flaky), run.unfinished());
        self.sentence(&self.plural(noun(run), summary.cases), parts.into_iter().map(Some))
    }

    /// Counts that add up to all the cases. A flaky case is among the passed, or with --fail-on-flaky the failed.
    pub(super) fn parts(
        self,
        summary: &Summary,
        [flaky_passes, flaky_failures]: [usize; 2],
        unfinished: usize,
    ) -> Vec<String> {
        let with_flaky = |count, flaky| self.of_which(count, self.if_any("n_flaky", flaky));
        let parts = [
            Some(with_flaky(self.number("n_passed", summary.pass), flaky_passes)),
            self.if_any("n_failed", summary.fail).map(|count| with_flaky(count, flaky_failures)),
            (summary.error > 0).then(|| self.plural("n_errors", summary.error)),
            self.if_any("n_inconclusive", summary.inconclusive),
            self.if_any("n_skipped", summary.skipped.saturating_sub(unfinished)),
            self.if_any("n_unfinished", unfinished),
        ];
        parts.into_iter().flatten().collect()
    }

    /// The tallies, and the planner as `--planner` names it.
    pub(super) fn totals(self, run: &RunOutcome) -> String {
        let planner = run.planner.clone().map(|planner| self.sentence(&self.get("planner"), [Some(planner)]));
        std::iter::once(self.tallies(run)).chain(planner).collect::<Vec<_>>().join("  ")
    }

    /// `Calls: 1 ok.  Checks: 0 passed, 2 failed.  Model: 1 call, 908 tokens.`
    pub(super) fn tallies(self, run: &RunOutcome) -> String {
        let tally = run.tally();
        let calls = [
            self.if_any("n_ok", tally.calls_ok),
            self.if_any("n_broken", tally.calls_broken),
            self.if_any("n_skipped", tally.calls_skipped),
        ];
        let any_check = tally.checks_passed + tally.checks_failed + tally.checks_skipped > 0;
        let checks = [
            any_check.then(|| self.number("n_passed", tally.checks_passed)),
            any_check.then(|| self.number("n_failed", tally.checks_failed)),
            self.if_any("n_skipped", tally.checks_skipped),
        ];
        let mut sentences = vec![
            run.reliability()
                .map_or_else(|| self.sentence(&self.get("calls"), calls), |found| self.reliability(&found)),
            self.sentence(&self.get("checks"), checks),
        ];
        sentences.extend(self.if_any("of_them_to_review", run.summary().unverified));
        sentences.extend(self.usage(run.model));
        sentences.join("  ")
    }

    /// `Turns: 7 of 9 passed.  Pass rate: 75% (9 of 12 runs), pass^3 50%.`
    fn reliability(self, found: &Reliability) -> String {
        // Rounded down, so that 100% means all.
        let percent = |share: f64| format!("{}%", (share * 1000.0 + 1e-6).floor() / 10.0);
        let turns = self.say("n_of_passed", &[("n", &found.turns_passed), ("of", &found.turns)]);
        let rate =
            self.say("rate", &[("rate", &percent(found.pass_rate)), ("n", &found.runs_passed), ("of", &found.runs)]);
        let k = found.pass_k.len();
        let all = found
            .pass_k
            .last()
            .filter(|_| k > 1)
            .map(|share| self.say("pass_k", &[("k", &k), ("rate", &percent(*share))]));
        [self.sentence(&self.get("turns"), [Some(turns)]), self.sentence(&self.get("pass_rate"), [Some(rate), all])]
            .join("  ")
    }

    /// `4 of 5 runs passed`, for a scenario that was repeated.
    pub(super) fn trials(self, case: &CaseOutcome) -> Option<String> {
        case.trials.map(|trials| self.say("runs_passed", &[("n", &trials.passed), ("of", &trials.runs)]))
    }

    fn usage(self, usage: ModelUsage) -> Option<String> {
        let calls = usize::try_from(usage.calls).ok().filter(|calls| *calls > 0)?;
        let tokens = usage.prompt_tokens.saturating_add(usage.completion_tokens);
        let parts = [Some(self.plural("model_calls", calls)), (tokens > 0).then(|| self.number("tokens", tokens))];
        Some(self.sentence(&self.get("model"), parts))
    }
}
