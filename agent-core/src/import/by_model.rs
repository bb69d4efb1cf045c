//! Assertions that code could not translate go through planner and reviewer, as tasks. Nothing is sent to the target.

use serde_json::Value;

use super::{SAY, Suite};
use crate::agent::Agent;
use crate::case::{Case, Expectation, Step};
use crate::outcome::{Basis, ReadBy};
use crate::plan::Earlier;
use crate::runner::Runner;
use crate::task::Reading;

impl Suite<'_> {
    pub(crate) fn has_tasks(&self) -> bool {
        let mut gaps = self.sources.iter().flat_map(|source| &source.calls).flat_map(|call| &call.uncovered);
        gaps.any(|gap| gap.task.is_some())
    }

    /// A model that fails leaves the rest as it is, so an import is never worse with one than without.
    pub(crate) async fn plan_uncovered(&mut self, agent: &Agent, runner: &Runner) {
        for source in &mut self.sources {
            for call in &mut source.calls {
                let (mut next, name) = (0, call.name());
                while let Some(gap) = call.uncovered.get(next) {
                    next += 1;
                    let Some(words) = &gap.task else { continue };
                    runner.progress(SAY.say(self.lang, "asking_model", &[("request", &name)]));
                    let task = self.secrets.masked(&format!("{}\n{words}", sample_request(&call.step)));
                    let attempt = agent.plan(Reading::new(&task, runner.project()), Earlier::default()).await;
                    if let Some(error) = attempt.outcome.error {
                        source.notes.insert(SAY.say(self.lang, "model_failed", &[("cause", &error.message)]));
                        return;
                    }
                    if runner.monitor().interrupt.is_triggered() {
                        return;
                    }
                    let is_read_twice = attempt.outcome.read_by.is_some_and(|by| by != ReadBy::Reader);
                    let Some(checks) = checks_for(&call.step, attempt.case).filter(|_| is_read_twice) else { continue };
                    let clause = gap.name.clone();
                    let named = |own: Expectation| Expectation { clause: clause.clone(), basis: Basis::Model, ..own };
                    let is_new = |own: &Expectation| {
                        call.step.checks.iter().all(|had| (&had.check, &had.clause) != (&own.check, &own.clause))
                    };
                    let new: Vec<Expectation> = checks.into_iter().map(named).filter(is_new).collect();
                    call.step.checks.extend(new);
                    next -= 1;
                    call.uncovered.remove(next);
                    source.translated += 1;
                    self.by_model += 1;
                }
            }
        }
    }
}

/// The method and the path. Only the checks of the plan are kept, so a variable can be any value.
fn sample_request(step: &Step) -> String {
    let Some(request) = step.request() else { return String::new() };
    let segments = request.path().split('/').map(|segment| if segment.contains("${") { "1" } else { segment });
    format!("{} /{}", request.method, segments.skip(1).collect::<Vec<_>>().join("/"))
}

/// The plan's checks, if they cover the whole task and are all about the one response.
pub(super) fn checks_for(step: &Step, plan: Case) -> Option<Vec<Expectation>> {
    let [only] = <[Step; 1]>::try_from(plan.steps).ok()?;
    let is_whole = plan.uncovered.is_empty()
        && sample_request(&only) == sample_request(step)
        && only.repetition.is_none()
        && plan.vars.values().all(Value::is_null)
        && only.checks.iter().all(|own| own.check.variables().is_empty());
    Some(only.checks).filter(|checks| is_whole && !checks.is_empty())
}
