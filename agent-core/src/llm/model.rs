//! A model as a run sees it: redacted, journalled, counted and interruptible.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::future::BoxFuture;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::completion::Completion;
use super::endpoint::Endpoint;
use super::message::Question;
use super::transport::Transport;
use super::{Conversation, ModelConfig, ModelError, Reply, prose, wire};
use crate::monitor::RunHandle;
use crate::outcome::ModelUsage;
use crate::phrases::Phrases;
use crate::secret::Redacted;

static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/llm.toml"));

const CAP_GROWTH: u32 = 4;
const OLLAMA_DEFAULT_WINDOW: u64 = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Plan,
    Review,
    Diagnose,
    Explain,
    Design,
    Subject,
    Probe,
}

impl Purpose {
    fn name(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Review => "review",
            Self::Diagnose => "diagnose",
            Self::Explain => "explain",
            Self::Design => "design",
            Self::Subject => "subject",
            Self::Probe => "probe",
        }
    }
}

/// Clones share the usage count and what was learnt about the provider.
#[derive(Clone)]
pub(crate) struct Model {
    pub(super) run: RunHandle,
    endpoint: Arc<Endpoint>,
    ledger: Arc<Mutex<Ledger>>,
    tokens_spent: Arc<AtomicU64>,
}

#[derive(Default)]
struct Ledger {
    usage: ModelUsage,
    prompt_was_cut: bool,
    /// The calls that a resumed run made before it was interrupted, not yet asked for again.
    earlier: Vec<Value>,
}

impl Model {
    /// Every call is noted in the run's journal. In a resumed run, a noted call is answered from there.
    pub(crate) fn new(config: &ModelConfig, run: RunHandle) -> Result<Self, ModelError> {
        Ok(Self::over(Transport::http(config)?, config, run))
    }

    pub(super) fn over(transport: Transport, config: &ModelConfig, run: RunHandle) -> Self {
        config.teach(&run.redactor);
        let ledger = Ledger { earlier: run.notes.earlier("model"), ..Ledger::default() };
        let endpoint = Arc::new(Endpoint::new(config.clone(), transport));
        Self { run, endpoint, ledger: Arc::new(Mutex::new(ledger)), tokens_spent: Arc::default() }
    }

    pub(crate) fn name(&self) -> &str {
        self.endpoint.config.name()
    }

    /// Sends the conversation and appends the reply to it.
    pub(crate) fn ask<'a>(
        &'a self,
        purpose: Purpose,
        conversation: &'a mut Conversation,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move { self.exchange(purpose, conversation, None).await })
    }

    /// The names of all models at this one's endpoint; none if it does not say.
    pub(crate) async fn listed(&self) -> Vec<String> {
        self.endpoint.models().await
    }

    pub(crate) fn usage(&self) -> ModelUsage {
        self.ledger().usage
    }

    /// A clone whose [`Self::tokens_spent`] counts only its own calls, so that work beside it is not on its budget.
    pub(crate) fn metered(&self) -> Self {
        Self { tokens_spent: Arc::default(), ..self.clone() }
    }

    /// Tokens so far, estimated where the provider reports none; for budgets.
    pub(crate) fn tokens_spent(&self) -> u64 {
        self.tokens_spent.load(Ordering::Relaxed)
    }

    /// What the user should know about the endpoint, for the run's warnings.
    pub(crate) fn warning(&self) -> Option<String> {
        self.ledger().prompt_was_cut.then(|| SAY.say(self.run.lang, "small_window", &[]))
    }

    pub(super) async fn exchange(
        &self,
        purpose: Purpose,
        conversation: &mut Conversation,
        schema: Option<&Value>,
    ) -> Result<Reply, ModelError> {
        conversation.answer_the_rest();
        let question = |cap| self.run.redactor.redact(conversation.question(schema, cap));
        let mut completion = self.complete(purpose, &question(conversation.reply_limit)).await?;
        if let Some(cap) = conversation.reply_limit.filter(|_| completion.truncated) {
            let text = completion.text();
            // Prose that was cut off can still be read; a call or JSON cannot.
            let unusable = completion.has_calls() || (schema.is_some() && prose::objects(&text).is_empty());
            let only_reasoned = text.is_empty() && !completion.has_calls() && self.endpoint.lift_cap();
            if unusable || only_reasoned {
                completion = self.complete(purpose, &question(Some(cap.saturating_mul(CAP_GROWTH)))).await?;
            }
        }
        Ok(conversation.append(wire::read(completion.message), completion.truncated))
    }

    async fn complete(&self, purpose: Purpose, question: &Redacted<Question>) -> Result<Completion, ModelError> {
        let digest = Sha256::digest(json!([self.name(), wire::question(question)]).to_string());
        let key: String = digest.iter().take(12).map(|byte| format!("{byte:02x}")).collect();
        let completion = match self.recall(&key) {
            Some(completion) => completion,
            None => {
                let completion = self.send(purpose, question).await?;
                let Completion { message, usage, truncated, .. } = &completion;
                let note = json!({"purpose": purpose.name(), "key": key, "message": message, "usage": usage, "truncated": truncated});
                self.run.notes.note("model", note);
                completion
            }
        };
        self.count(purpose, question, &completion);
        Ok(completion)
    }

    async fn send(&self, purpose: Purpose, question: &Redacted<Question>) -> Result<Completion, ModelError> {
        let (lang, model) = (self.run.lang, self.name());
        self.run.progress(SAY.say(lang, purpose.name(), &[("model", &model)]));
        let waiting = |wait: std::time::Duration| {
            let wait = format!("{:.1}s", wait.as_secs_f64());
            self.run.progress(SAY.say(lang, "retry", &[("model", &model), ("wait", &wait)]));
        };
        tokio::select! {
            biased;
            () = self.run.monitor.interrupt.triggered() => Err(ModelError::Interrupted),
            result = self.endpoint.complete(question, waiting) => {
                result.map_err(|fault| fault.explain(&self.endpoint.config, &self.run.redactor))
            }
        }
    }

    fn recall(&self, key: &str) -> Option<Completion> {
        let earlier = &mut self.ledger().earlier;
        let position = earlier.iter().position(|note| note.get("key").is_some_and(|noted| noted == key))?;
        serde_json::from_str(&earlier.remove(position).to_string()).ok()
    }

    fn count(&self, purpose: Purpose, question: &Question, completion: &Completion) {
        let (tokens, asked) = (completion.usage, estimate(&wire::question(question)));
        let mut ledger = self.ledger();
        let add = |total: &mut u64, count: Option<u64>| *total = total.saturating_add(count.unwrap_or_default());
        ledger.usage.calls += 1;
        ledger.usage.planning_calls += u64::from(purpose == Purpose::Plan);
        add(&mut ledger.usage.prompt_tokens, tokens.prompt_tokens);
        add(&mut ledger.usage.completion_tokens, tokens.completion_tokens);
        add(&mut ledger.usage.cached_tokens, tokens.cached_tokens);
        let reported = |count: Option<u64>| count.filter(|count| *count > 0);
        let answered = reported(tokens.completion_tokens).unwrap_or_else(|| estimate(&completion.message));
        let spent = reported(tokens.prompt_tokens).unwrap_or(asked).saturating_add(answered);
        self.tokens_spent.update(Ordering::Relaxed, Ordering::Relaxed, |total| total.saturating_add(spent));
        // Ollama drops the oldest messages without a word, and the task may be among them.
        ledger.prompt_was_cut |= completion.from_ollama
            && asked > OLLAMA_DEFAULT_WINDOW + OLLAMA_DEFAULT_WINDOW / 4
            && tokens.prompt_tokens.is_some_and(|seen| seen <= OLLAMA_DEFAULT_WINDOW);
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For unit tests: `answer` maps a request body to an assistant message, with no network.
    #[cfg(test)]
    pub(crate) fn scripted(run: RunHandle, answer: impl Fn(&Value) -> Value + Send + Sync + 'static) -> Self {
        let config = ModelConfig::new("http://127.0.0.1/v1", "scripted", None).unwrap();
        let complete = move |request: &Value| super::tests::ok(json!({"choices": [{"message": answer(request)}]}));
        Self::over(Transport::Scripted(Box::new(complete)), &config, run)
    }
}

/// About four bytes a token, in English and Chinese alike.
fn estimate(content: &impl Serialize) -> u64 {
    serde_json::to_string(content).map_or(0, |text| text.len().div_ceil(4) as u64)
}
