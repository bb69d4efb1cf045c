//! Choosing among cases or scenarios, and running several at once.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use sha2::{Digest, Sha256};
use tokio::task::{Id, JoinError, JoinSet};

use super::history::{self, History};
use super::{Queued, Runner, RunnerError, SAY};
use crate::options::SuiteOptions;
use crate::outcome::{CaseOutcome, ErrorKind, Packed, ResponseRecord, RunOutcome, Shard, StepError, Verdict};
use crate::project::Project;

/// Enough to hide most waiting, and little enough for a shared test environment.
const DEFAULT_JOBS: usize = 4;

/// So many rows of `data` keep their responses for the report. Later ones keep only short ones, such as a refusal.
const ROWS_IN_FULL: usize = 100;
const SHORT_RESPONSE: u64 = 512;

/// What selection and scheduling need to know of a case or a scenario.
pub(crate) trait Job: Send + 'static {
    fn name(&self) -> &str;
    fn tags(&self) -> &[String];
    fn file(&self) -> Option<&Path>;
    /// It runs while no other does.
    fn is_serial(&self) -> bool {
        false
    }
}

pub(crate) struct Selection<J> {
    /// Each with its place in the whole selection, before sharding.
    pub jobs: Vec<(usize, J)>,
    pub shard: Option<Shard>,
}

/// Applies `--tag`, then `--shard`, then `--failed`. Selecting nothing is an error; an empty shard is not.
pub(crate) fn select<J: Job>(
    all: Vec<J>,
    options: &SuiteOptions,
    project: &Project,
) -> Result<Selection<J>, RunnerError> {
    let tagged = with_tags(all, &options.tags)?;
    let shard = options.shard.map(|(index, count)| Shard { index, count, suite: digest(tagged.iter()) });
    let mut jobs: Vec<_> = tagged.into_iter().enumerate().collect();
    if let Some(Shard { index, count, .. }) = shard {
        jobs.retain(|(position, _)| position % count.max(1) + 1 == index);
    }
    if options.failed {
        let history = History::load(project);
        jobs.retain(|(_, job)| history.failed_last(&history::key(project, job.file(), job.name())));
        if jobs.is_empty() {
            return Err(RunnerError(
                "no case selected: none of them failed when it was last run (--failed)".to_owned(),
            ));
        }
    }
    Ok(Selection { jobs, shard })
}

/// Those with any of the tags, and with none of the tags that begin with `!`.
fn with_tags<J: Job>(mut all: Vec<J>, tags: &[String]) -> Result<Vec<J>, RunnerError> {
    if tags.is_empty() {
        return Ok(all);
    }
    let mut known: Vec<String> = all.iter().flat_map(J::tags).cloned().collect();
    known.sort();
    known.dedup();
    let (unwanted, wanted): (Vec<_>, Vec<_>) = tags.iter().map(|tag| tag.trim()).partition(|tag| tag.starts_with('!'));
    all.retain(|job| {
        let has = |tag: &&str| job.tags().iter().any(|own| own.eq_ignore_ascii_case(tag.trim_start_matches('!')));
        (wanted.is_empty() || wanted.iter().any(has)) && !unwanted.iter().any(has)
    });
    if all.is_empty() {
        let known = if known.is_empty() {
            "no case has a tag".to_owned()
        } else {
            format!("the tags are {}", known.join(", "))
        };
        return Err(RunnerError(format!("no case selected by --tag {}; {known}", tags.join(","))));
    }
    Ok(all)
}

/// The same on any machine that has the same cases in the same order.
pub(crate) fn digest<'a, J: Job>(jobs: impl Iterator<Item = &'a J>) -> String {
    let mut hasher = Sha256::new();
    for job in jobs {
        let file = job.file().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        hasher.update(format!("{file}\0{}\0", job.name()));
    }
    hasher.finalize().iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

struct Pool<'a> {
    runner: &'a Runner,
    running: JoinSet<CaseOutcome>,
    headings: HashMap<Id, CaseOutcome>,
    outcomes: Vec<CaseOutcome>,
    packed: Option<&'a mut Packed>,
    done: usize,
    total: usize,
    not_passed: usize,
    has_failure: bool,
}

impl Runner {
    /// Runs the jobs in their order, `options.jobs` at a time, and gives their outcomes in that order. After Ctrl-C,
    /// or a failure under `options.fail_fast`, those not yet started are skipped. Those that `packed` takes are left out.
    pub(crate) async fn schedule<J: Job, F>(
        &self,
        jobs: Vec<(usize, J)>,
        options: &SuiteOptions,
        packed: Option<&mut Packed>,
        run: impl Fn(usize, J) -> F,
    ) -> Vec<CaseOutcome>
    where
        F: Future<Output = CaseOutcome> + Send + 'static,
    {
        let limit = options.jobs.or(self.project().target.jobs).unwrap_or(DEFAULT_JOBS).max(1);
        let mut pool = Pool {
            runner: self,
            running: JoinSet::new(),
            headings: HashMap::new(),
            outcomes: Vec::new(),
            packed,
            done: 0,
            total: jobs.len(),
            not_passed: 0,
            has_failure: false,
        };
        for (position, job) in jobs {
            let is_serial = job.is_serial();
            pool.wait_until(if is_serial { 0 } else { limit - 1 }).await;
            let heading = CaseOutcome {
                name: self.redactor().known(job.name()),
                file: job.file().map(crate::text::portable),
                tags: job.tags().to_vec(),
                position,
                ..CaseOutcome::default()
            };
            let stop = match self.monitor().interrupt.is_triggered() {
                true => Some("not_started"),
                false => (options.fail_fast && pool.has_failure).then_some("fail_fast"),
            };
            match stop.filter(|_| !self.journal().has_begun(position)) {
                Some(reason) => pool.keep(self.skip(heading, SAY.say(self.lang(), reason, &[]))),
                None => drop(pool.headings.insert(pool.running.spawn(run(position, job)).id(), heading)),
            }
            if is_serial {
                pool.wait_until(0).await;
            }
        }
        pool.wait_until(0).await;
        pool.outcomes.sort_unstable_by_key(|outcome| outcome.position);
        pool.outcomes
    }

    /// [`Runner::schedule`] for saved cases. No two cases of one run may have the same position.
    pub(crate) async fn run_all(
        &self,
        cases: Vec<(usize, Queued)>,
        options: &SuiteOptions,
    ) -> (Vec<CaseOutcome>, Packed) {
        // As a task, it runs on the threads that run the cases, and the end of each need not wake another.
        let (runner, options, mut task) = (self.clone(), options.clone(), JoinSet::new());
        task.spawn(async move { runner.run_queued(cases, &options).await });
        task.join_all().await.pop().unwrap_or_default()
    }

    async fn run_queued(&self, cases: Vec<(usize, Queued)>, options: &SuiteOptions) -> (Vec<CaseOutcome>, Packed) {
        let rows_in_full = Arc::new(AtomicUsize::new(0));
        let run = |position, case: Queued| {
            let (runner, rows_in_full) = (self.clone(), rows_in_full.clone());
            async move {
                let case = case.into_case();
                // The future is large, and would be copied several times on its way into a task.
                let mut outcome = Box::pin(runner.run(&case, position)).await;
                let is_long = |response: &ResponseRecord| response.body.is_some() && response.bytes > SHORT_RESPONSE;
                if !case.columns.is_empty()
                    && outcome.steps.iter().any(|step| is_long(&step.response))
                    && rows_in_full.fetch_add(1, Ordering::Relaxed) >= ROWS_IN_FULL
                {
                    for response in outcome.steps.iter_mut().map(|step| &mut step.response).filter(|one| is_long(one)) {
                        (response.body, response.truncated) = (None, true);
                    }
                }
                outcome
            }
        };
        let mut packed = Packed::default();
        (self.schedule(cases, options, Some(&mut packed), run).await, packed)
    }

    /// [`Runner::outcome`] for a selection: with its shard, `--fail-on-flaky` applied, and the history noted and kept.
    pub(crate) fn suite_outcome(
        &self,
        cases: Vec<CaseOutcome>,
        packed: Packed,
        shard: Option<Shard>,
        options: &SuiteOptions,
    ) -> RunOutcome {
        let mut outcome = RunOutcome { shard, packed, ..self.outcome(cases) };
        if outcome.cases.is_empty() {
            outcome.warnings.push(self.context().say("empty_shard", &[]));
        }
        if options.fail_on_flaky {
            outcome.fail_on_flaky();
        }
        // The resumed run will count these cases.
        if !outcome.interrupted {
            history::update(self.project(), self.redactor(), &mut outcome);
        }
        outcome
    }
}

impl Pool<'_> {
    async fn wait_until(&mut self, at_most: usize) {
        while self.running.len() > at_most {
            let Some(joined) = self.running.join_next_with_id().await else { return };
            let heading = self.headings.remove(&joined.as_ref().map_or_else(JoinError::id, |(id, _)| *id));
            let outcome = joined.map_or_else(|error| self.crashed(heading.unwrap_or_default(), &error), |done| done.1);
            self.has_failure |= matches!(outcome.verdict, Verdict::Fail | Verdict::Error);
            self.not_passed += usize::from(!matches!(outcome.verdict, Verdict::Pass | Verdict::Skipped));
            self.keep(outcome);
            if self.total > 1 {
                let done = self.done;
                self.runner
                    .context()
                    .progress("suite_progress", &[("done", &done), ("total", &self.total), ("bad", &self.not_passed)]);
            }
        }
    }

    fn keep(&mut self, outcome: CaseOutcome) {
        self.done += 1;
        match &mut self.packed {
            Some(packed) => self.outcomes.extend(packed.offer(outcome)),
            None => self.outcomes.push(outcome),
        }
    }

    /// A defect of ours in one case must neither lose the others nor look like a pass.
    fn crashed(&self, heading: CaseOutcome, error: &JoinError) -> CaseOutcome {
        let message = self.runner.redactor().text(&format!("test-agent itself failed; please report this: {error}"));
        let error = StepError { kind: ErrorKind::Journal, retryable: false, message };
        let mut outcome = CaseOutcome { error: Some(error), ..heading };
        outcome.decide(self.runner.lang());
        outcome
    }
}
