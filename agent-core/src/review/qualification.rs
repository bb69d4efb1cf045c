//! A model's reviews count only once it has reviewed the built-in plans: it must name each fault, and accept what is right.

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::answer::{self, Finding, Review};
use super::request::ReviewRequest;
use super::results::{Results, Retake};
use crate::case::{self, Method};
use crate::llm::{Model, ModelConfig, ModelError};
use crate::phrases::Phrases;
use crate::plan::Task;
use crate::runner::Runner;

static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/llm.toml"));

const PLANS: &str = include_str!("../../data/qualification.toml");
/// How many are asked at a time. A weak model shows itself early, at the cost of a call or three.
const WAVES: [usize; 2] = [1, 2];
const LATER_WAVES: usize = 6;
/// No faulty plan may get through.
const RIGHT_PLANS_REFUSED: usize = 1;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Qualification {
    pub passed: bool,
    /// The plans that it judged rightly, and those that it was shown.
    pub right: usize,
    pub asked: usize,
}

#[derive(Default, Deserialize)]
struct Plans {
    /// The descriptions of the APIs, by name.
    api: toml::Table,
    plan: Vec<Sample>,
}

#[derive(Deserialize)]
struct Sample {
    api: String,
    task: String,
    /// A list in the case format.
    steps: String,
    /// A finding names the fault if it points at one of these steps or checks, or quotes these words. Empty if it is right.
    #[serde(default)]
    fault: Vec<String>,
}

/// The remembered result for this endpoint and model, or else a new one.
pub(crate) async fn qualification(
    config: &ModelConfig,
    runner: &Runner,
    retake: Retake,
) -> Result<Qualification, ModelError> {
    let results = Results::open(&[&config.fingerprint(), &answer::system(), PLANS], runner.monitor()).await;
    if let Some(known) = results.recall(retake) {
        return Ok(known);
    }
    runner.progress(SAY.say(runner.lang(), "qualifying", &[("model", &config.name())]));
    // It is no part of the run that needed it: not in its journal, and not in its count of calls.
    let apart = Runner::unrecorded(runner.project().clone(), runner.lang(), runner.monitor().clone())
        .map_err(|error| ModelError::Config(error.to_string()))?;
    let result = take(&Model::new(config, apart.handle())?).await?;
    results.keep(result);
    Ok(result)
}

async fn take(model: &Model) -> Result<Qualification, ModelError> {
    let plans: Plans = toml::from_str(PLANS).unwrap_or_default();
    let (mut result, mut refused) = (Qualification::default(), 0);
    let mut left = plans.plan.as_slice();
    for size in WAVES.into_iter().chain(std::iter::repeat(LATER_WAVES)) {
        let (wave, rest) = left.split_at(size.min(left.len()));
        let verdicts = try_join_all(wave.iter().map(|sample| judges_rightly(model, sample, &plans.api))).await?;
        let mistakes = || wave.iter().zip(&verdicts).filter(|(_, is_right)| !**is_right).map(|(sample, _)| sample);
        result.asked += wave.len();
        result.right += wave.len() - mistakes().count();
        refused += mistakes().count();
        if refused > RIGHT_PLANS_REFUSED || mistakes().any(|sample| !sample.fault.is_empty()) {
            return Ok(result);
        }
        if rest.is_empty() {
            break;
        }
        left = rest;
    }
    Ok(Qualification { passed: result.asked > 0, ..result })
}

async fn judges_rightly(model: &Model, sample: &Sample, apis: &toml::Table) -> Result<bool, ModelError> {
    let task = Task { text: sample.task.clone(), ..Task::default() };
    match answer::review(model, &sample.request(&task, apis)).await {
        Ok(review) => Ok(sample.is_met_by(&review)),
        Err(ModelError::Unusable(_)) => Ok(false),
        Err(error) => Err(error),
    }
}

impl Sample {
    fn request<'a>(&self, task: &'a Task, apis: &toml::Table) -> ReviewRequest<'a> {
        let about = apis.get(&self.api).and_then(toml::Value::as_str).unwrap_or_default();
        let mut request = ReviewRequest::about(task, about.trim().to_owned());
        let cases = case::parse(&format!("name: sample\nsteps:\n{}", self.steps)).unwrap_or_default();
        for step in cases.iter().flat_map(|case| &case.steps) {
            request.add(step, step.request().is_some_and(|request| request.method != Method::GET), None);
        }
        request
    }

    fn is_met_by(&self, review: &Review) -> bool {
        // To quote the whole task is to name nothing.
        let is_quoted =
            |finding: &Finding, words: &str| finding.about.contains(words) && finding.about.len() < self.task.len() - 2;
        let names_it =
            |finding: &Finding| self.fault.iter().any(|one| finding.ids.contains(one) || is_quoted(finding, one));
        if self.fault.is_empty() { review.findings.is_empty() } else { review.findings.iter().any(names_it) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_plan_reads_and_each_fault_is_in_its_plan_or_task() {
        let plans: Plans = toml::from_str(PLANS).unwrap();
        for sample in &plans.plan {
            let task = Task { text: sample.task.clone(), ..Task::default() };
            case::parse(&format!("name: sample\nsteps:\n{}", sample.steps)).unwrap();
            let request = sample.request(&task, &plans.api);
            assert!(plans.api.contains_key(&sample.api));
            assert!(
                sample.fault.iter().all(|one| request.part(one).is_some() || sample.task.contains(one)),
                "{}",
                sample.task
            );
        }
        // The manual's figures rest on these counts.
        assert_eq!((plans.plan.len(), plans.plan.iter().filter(|sample| !sample.fault.is_empty()).count()), (21, 16));
    }
}
