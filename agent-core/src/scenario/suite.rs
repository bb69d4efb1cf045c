//! A set of scenarios: checked before any starts, then run side by side, each as often as asked.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::play::play;
use super::scope::Scope;
use super::subject::Agent;
use super::{SAY, Scenario};
use crate::agent::Workspace;
use crate::case::Problem;
use crate::options::SuiteOptions;
use crate::outcome::{CaseOutcome, ModelUsage, Trials, Verdict};
use crate::phrases::Lang;
use crate::runner::Runner;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Repeats {
    pub runs: usize,
    /// The share of a scenario's runs that must pass.
    pub min_pass_rate: f64,
}

impl Repeats {
    fn passes_needed(self) -> usize {
        // The allowance keeps 0.7 × 10 from rounding up to 8.
        ((self.min_pass_rate * self.runs as f64 - 1e-9).ceil() as usize).max(1)
    }
}

pub(crate) struct Suite {
    runner: Runner,
    agents: HashMap<Option<String>, Arc<Agent>>,
}

impl Suite {
    /// With all that would stop a scenario before it says anything: an unknown agent, an undefined variable.
    pub(crate) fn prepare(
        workspace: &Workspace,
        runner: &Runner,
        scenarios: &[(usize, Scenario)],
    ) -> (Self, Vec<Problem>) {
        let scope = Scope::new(runner);
        let mut agents = HashMap::new();
        let mut problems = Vec::new();
        for (_, scenario) in scenarios.iter().filter(|(_, scenario)| scenario.skip.is_none()) {
            let mut refuse =
                |line, message| problems.push(Problem { file: scenario.file.clone(), line: Some(line), message });
            let agent = agents.entry(scenario.agent.clone()).or_insert_with(|| {
                Agent::named(scenario.agent.as_deref(), workspace, runner, &scope)
                    .map_err(|why| refuse(scenario.line, why.to_string()))
                    .ok()
            });
            for turn in &scenario.turns {
                let unfilled = turn.filled(&scope).err().map(|error| error.to_string());
                let stray =
                    agent.as_ref().and_then(|agent| turn.tool_results.keys().find_map(|tool| agent.cannot_stub(tool)));
                unfilled.into_iter().chain(stray).for_each(|why| refuse(turn.line, why));
            }
        }
        let agents = agents.into_iter().filter_map(|(name, agent)| Some((name, Arc::new(agent?)))).collect();
        (Self { runner: runner.clone(), agents }, problems)
    }

    pub(crate) async fn run(
        &self,
        scenarios: Vec<(usize, Scenario)>,
        options: &SuiteOptions,
        repeats: Repeats,
    ) -> Vec<CaseOutcome> {
        let run = |position, scenario: Scenario| {
            let agent = self.agents.get(&scenario.agent).filter(|_| scenario.skip.is_none()).cloned();
            let runner = self.runner.clone();
            async move { CaseOutcome { position, ..repeated(&scenario, agent.as_deref(), &runner, repeats).await } }
        };
        self.runner.schedule(scenarios, options, None, run).await
    }

    pub(crate) fn usage(&self) -> ModelUsage {
        let mut usage = ModelUsage::default();
        self.agents.values().for_each(|agent| usage.add(agent.usage()));
        usage
    }
}

/// The runs of one scenario follow one another, since they may act on the same data. With no agent it is skipped.
async fn repeated(scenario: &Scenario, agent: Option<&Agent>, runner: &Runner, repeats: Repeats) -> CaseOutcome {
    let (lang, monitor) = (runner.lang(), runner.monitor());
    let mut runs = Vec::new();
    while let Some(agent) = agent.filter(|_| runs.len() < repeats.runs && !monitor.interrupt.is_triggered()) {
        let (name, number) = (&scenario.name, runs.len() + 1);
        runner.progress(SAY.say(lang, "progress", &[("name", &name), ("n", &number), ("of", &repeats.runs)]));
        runs.push(play(scenario, agent, runner).await);
    }
    sum_up(runs, repeats, lang).unwrap_or_else(|| {
        let mut case = scenario.heading(runner);
        case.skipped = Some(scenario.skip.clone().unwrap_or_else(|| SAY.say(lang, "interrupted", &[])));
        case.decide(lang);
        case
    })
}

/// One run stands for all: a passing one when enough passed, and otherwise the worst.
fn sum_up(runs: Vec<CaseOutcome>, repeats: Repeats, lang: Lang) -> Option<CaseOutcome> {
    let is_pass = |case: &&CaseOutcome| case.verdict == Verdict::Pass;
    let trials = Trials { runs: runs.len(), passed: runs.iter().filter(is_pass).count() };
    let enough = trials.passed >= repeats.passes_needed();
    let worst = || runs.iter().min_by_key(|case| std::cmp::Reverse(case.verdict.severity()));
    let mut shown = runs.iter().find(|case| enough && is_pass(case)).or_else(worst)?.clone();
    if shown.verdict == Verdict::Pass && !enough {
        shown.stopped = Some(SAY.say(lang, "interrupted", &[]));
        shown.decide(lang);
    }
    shown.flaky = enough && trials.passed < trials.runs;
    shown.trials = (repeats.runs > 1).then_some(trials);
    let mut others: IndexMap<&str, usize> = IndexMap::new();
    for case in runs.iter().filter(|case| !is_pass(case) && case.reason != shown.reason) {
        *others.entry(&case.reason).or_default() += 1;
    }
    shown
        .warnings
        .extend(others.iter().map(|(reason, n)| SAY.say(lang, "other_runs", &[("n", n), ("reason", reason)])));
    Some(shown)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::samples::*;

    fn of_ten(passed: usize, failed: usize, min_pass_rate: f64) -> CaseOutcome {
        let runs = [vec![case(vec![passing()]); passed], vec![case(vec![failing()]); failed]].concat();
        sum_up(runs, Repeats { runs: 10, min_pass_rate }, Lang::En).unwrap()
    }

    #[test]
    fn a_scenario_passes_when_enough_of_its_runs_do() {
        let verdicts =
            [of_ten(10, 0, 1.0), of_ten(9, 1, 1.0), of_ten(7, 3, 0.7), of_ten(6, 4, 0.7), of_ten(0, 10, 1e-12)];
        let verdicts = verdicts.map(|case| (case.verdict, case.flaky));
        let (pass, fail) = (Verdict::Pass, Verdict::Fail);
        assert_eq!(verdicts, [(pass, false), (fail, false), (pass, true), (fail, false), (fail, false)]);
        assert!(of_ten(7, 3, 0.7).warnings[0].starts_with("3 of the runs: $.data.amount"));
    }

    #[test]
    fn runs_that_never_started_do_not_count_as_passes() {
        assert_eq!(of_ten(4, 0, 1.0).verdict, Verdict::Inconclusive);
    }
}
