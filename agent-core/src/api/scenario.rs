//! Testing an agent over many turns.

use std::path::PathBuf;

use serde_json::Value;

use super::suite::refuse;
use super::{Error, Report, SuiteOptions, Tester};
use crate::outcome::{Packed, RunKind};
use crate::runner::Runner;
use crate::runner::schedule::{self, Selection};
use crate::scenario::{self, Repeats, Suite};

const MOST_REPEATS: usize = 1000;

/// How to run scenarios.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ScenarioOptions {
    /// Which to run, and how many at once.
    pub suite: SuiteOptions,
    /// The `[agent.*]` for scenarios that name none; by default this product's own agent.
    pub agent: Option<String>,
    /// How often to run each, from 1 to 1,000.
    pub repeat: usize,
    /// The share of a scenario's runs that must pass for it to pass: above 0, and by default 1.
    pub min_pass_rate: f64,
}

impl Default for ScenarioOptions {
    fn default() -> Self {
        Self { suite: SuiteOptions::default(), agent: None, repeat: 1, min_pass_rate: 1.0 }
    }
}

impl Tester {
    /// Runs the scenarios in these files and folders. If any file is bad, no agent is started and the error lists every
    /// fault.
    pub async fn scenarios(&self, paths: &[PathBuf], options: &ScenarioOptions) -> Result<Report, Error> {
        let repeats = options.repeats()?;
        let (mut scenarios, problems) = scenario::load(paths);
        refuse(&problems)?;
        if scenarios.is_empty() {
            let places: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
            let hint = "a scenario is a .yaml file whose steps have `user_input`";
            return Err(Error::usage(format!("no scenario selected: there is none in {}; {hint}", places.join(", "))));
        }
        for scenario in scenarios.iter_mut().filter(|scenario| scenario.agent.is_none()) {
            scenario.agent.clone_from(&options.agent);
        }
        let Selection { jobs, shard } =
            schedule::select(scenarios, &options.suite, &self.project).map_err(Error::usage)?;
        let lang = self.settings.lang.unwrap_or_default();
        // A rehearsal first, so that a bad file leaves no unfinished run behind.
        let rehearsal = Runner::unrecorded(self.project.clone(), lang, self.monitor.clone()).map_err(Error::usage)?;
        refuse(&Suite::prepare(&self.workspace(), &rehearsal, &jobs).1)?;
        let runner = self.begin(RunKind::Scenario, Value::Null, lang)?;
        let (suite, problems) = Suite::prepare(&self.workspace(), &runner, &jobs);
        refuse(&problems)?;
        let cases = suite.run(jobs, &options.suite, repeats).await;
        let mut outcome = runner.suite_outcome(cases, Packed::default(), shard, &options.suite);
        outcome.model = suite.usage();
        Ok(Report { outcome: runner.end(outcome) })
    }
}

impl ScenarioOptions {
    fn repeats(&self) -> Result<Repeats, Error> {
        if !(1..=MOST_REPEATS).contains(&self.repeat) {
            return Err(Error::usage(format!("--repeat must be from 1 to {MOST_REPEATS}")));
        }
        if !(f64::MIN_POSITIVE..=1.0).contains(&self.min_pass_rate) {
            return Err(Error::usage("--min-pass-rate must be above 0 and at most 1; write it as 0.8 or 80%"));
        }
        Ok(Repeats { runs: self.repeat, min_pass_rate: self.min_pass_rate })
    }
}
