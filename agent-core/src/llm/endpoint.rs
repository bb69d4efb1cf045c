//! Getting one completion out of an endpoint: adjusting to its refusals, and waiting out its bad moments.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::Value;

use super::ModelConfig;
use super::completion::Completion;
use super::dialect::Dialect;
use super::fault::{Fault, Kind};
use super::message::Question;
use super::transport::Transport;
use crate::secret::Redacted;

const FIRST_WAIT: Duration = Duration::from_millis(500);
/// Unit tests wait this many times less.
const HASTE: u32 = if cfg!(test) { 500 } else { 1 };
const RETRIES: u32 = 3;
/// With the wait doubling, these span a minute.
const THROTTLED_RETRIES: u32 = 7;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// Each adjustment is made once, so this only stops a provider whose refusals contradict each other.
const ADJUSTMENTS: u32 = 16;
const LISTING_TIME: Duration = Duration::from_secs(15);

pub(super) struct Endpoint {
    pub config: ModelConfig,
    transport: Transport,
    dialect: Mutex<Dialect>,
}

impl Endpoint {
    pub(super) fn new(config: ModelConfig, transport: Transport) -> Self {
        Self { dialect: Mutex::new(Dialect::new(&config)), config, transport }
    }

    /// `waiting` is told of each pause before a retry.
    pub(super) async fn complete(
        &self,
        question: &Redacted<Question>,
        waiting: impl Fn(Duration),
    ) -> Result<Completion, Fault> {
        let mut question = Question::clone(question);
        let (mut retries, mut throttled, mut adjustments) = (0, 0, 0);
        loop {
            let dialect = *self.dialect();
            let cap = dialect.cap(&question);
            let (url, body) = (dialect.url(&self.config), dialect.body(&question, &self.config));
            let answer = self.transport.send(url, Some(&body), self.config.timeout).await;
            let mut fault = match answer.and_then(|answer| Completion::read(&answer, cap)) {
                Ok(completion) => return Ok(completion),
                Err(fault) => fault,
            };
            // Counted apart, so that waiting out a limit does not use up the tries for other faults.
            let tries = if fault.kind == Kind::Throttled { &mut throttled } else { &mut retries };
            if let Some(next) = dialect.adjusted(&fault, &question).filter(|_| adjustments < ADJUSTMENTS) {
                *self.dialect() = next;
                adjustments += 1;
            } else if fault.kind == Kind::ContextFull && cap.is_some() {
                // Room that is reserved for the reply counts against the window.
                question.cap = None;
            } else if let Some(wait) = pause(&fault, *tries) {
                waiting(wait);
                tokio::time::sleep(wait / HASTE).await;
                *tries += 1;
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

    /// The names of the endpoint's models; none if it does not say.
    pub(super) async fn models(&self) -> Vec<String> {
        let Some(url) = self.config.models_url() else { return Vec::new() };
        let answer = self.transport.send(url, None, self.config.timeout.min(LISTING_TIME)).await;
        let body: Value = answer.ok().and_then(|answer| serde_json::from_str(&answer.body).ok()).unwrap_or_default();
        let listed = body.get("data").unwrap_or(&body).as_array().into_iter().flatten();
        // Gemini lists `models/NAME`, and is asked for `NAME`.
        let name = |id: &str| id.strip_prefix("models/").unwrap_or(id).to_owned();
        listed.filter_map(|model| model.get("id")?.as_str()).map(name).collect()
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
        (Some(true), _) | (_, Kind::Passing | Kind::GatewayTimeout) => RETRIES,
        _ => 0,
    };
    // Jitter keeps the jobs of one pipeline from all coming back at once.
    let backoff = || (FIRST_WAIT * 2_u32.pow(retries)).mul_f64(1.0 + fastrand::f64() / 4.0);
    (retries < allowed).then(|| fault.wait.unwrap_or_else(backoff)).filter(|wait| *wait <= LONGEST_WAIT)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::llm::transport::Answer;

    #[test]
    fn a_limit_that_names_no_wait_is_waited_out_for_a_whole_minute_and_not_much_longer() {
        let fault = Fault::of(&Answer { status: 429, headers: Default::default(), body: "Slow down".into() }, None);
        let waited: Duration = (0..).map_while(|retries| pause(&fault, retries)).sum();
        assert!((61..80).contains(&waited.as_secs()), "{waited:?}");
    }
}
