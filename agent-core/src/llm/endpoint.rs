//! Getting one completion out of an endpoint: adjusting to its refusals, and waiting out its bad moments.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::ModelConfig;
use super::completion::Completion;
use super::dialect::Dialect;
use super::fault::{Fault, Kind};
use super::message::Question;
use super::transport::Transport;
use crate::secret::Redacted;

const FIRST_WAIT: Duration = Duration::from_millis(if cfg!(test) { 1 } else { 500 });
const RETRIES: u32 = 3;
/// With the wait doubling, these span a minute.
const THROTTLED_RETRIES: u32 = 7;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// Each adjustment is made once, so this only stops a provider whose refusals contradict each other.
const ADJUSTMENTS: u32 = 10;

pub(super) struct Endpoint {
    pub config: ModelConfig,
    transport: Transport,
    dialect: Mutex<Dialect>,
}

impl Endpoint {
    pub(super) fn new(config: ModelConfig, transport: Transport) -> Self {
        Self { config, transport, dialect: Mutex::default() }
    }

    /// `waiting` is told of each pause before a retry.
    pub(super) async fn complete(
        &self,
        question: &Redacted<Question>,
        waiting: impl Fn(Duration),
    ) -> Result<Completion, Fault> {
        let mut question = Question::clone(question);
        let (mut retries, mut adjustments) = (0, 0);
        loop {
            let dialect = *self.dialect();
            let cap = dialect.cap(&question);
            let answer = self.transport.send(&dialect.body(&question, &self.config), &self.config).await;
            let mut fault = match answer.and_then(|answer| Completion::read(&answer, cap)) {
                Ok(completion) => return Ok(completion),
                Err(fault) => fault,
            };
            // Some gateways pass a refusal on as a 500.
            let may_adjust = matches!(fault.kind, Kind::Rejected | Kind::Passing) && adjustments < ADJUSTMENTS;
            if let Some(next) = dialect.adjusted(&fault.words, &question).filter(|_| may_adjust) {
                *self.dialect() = next;
                adjustments += 1;
            } else if fault.kind == Kind::ContextFull && cap.is_some() {
                // Room that is reserved for the reply counts against the window.
                question.cap = None;
            } else if let Some(wait) = pause(&fault, retries) {
                waiting(wait);
                tokio::time::sleep(wait).await;
                retries += 1;
            } else {
                if fault.kind == Kind::Rejected
                    && !question.tools.is_empty()
                    && fault.words.contains("reasoning_effort")
                {
                    fault.kind = Kind::NoTools;
                }
                return Err(fault);
            }
        }
    }

    /// The model spends its reply on reasoning, which no cap of ours allows for.
    pub(super) fn lift_cap(&self) -> bool {
        let mut dialect = self.dialect();
        let uncapped = dialect.uncapped();
        std::mem::replace(&mut *dialect, uncapped) != uncapped
    }

    fn dialect(&self) -> MutexGuard<'_, Dialect> {
        self.dialect.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn pause(fault: &Fault, retries: u32) -> Option<Duration> {
    let allowed = match (fault.should_retry, fault.kind) {
        (Some(false), _) => 0,
        (_, Kind::Throttled) => THROTTLED_RETRIES,
        (Some(true), _) | (_, Kind::Passing) => RETRIES,
        _ => 0,
    };
    // Jitter keeps the jobs of one pipeline from all coming back at once.
    let backoff = || (FIRST_WAIT * 2_u32.pow(retries)).mul_f64(1.0 + fastrand::f64() / 4.0);
    (retries < allowed).then(|| fault.wait.unwrap_or_else(backoff)).filter(|wait| *wait <= LONGEST_WAIT)
}
