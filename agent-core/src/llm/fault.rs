//! Why a request to a model failed, whether to try again, and what the user can do about it.
//!
//! Providers share neither codes nor envelopes, so most of this goes by the words of the message.

use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::transport::Answer;
use super::{ModelConfig, ModelError};
use crate::secret::Redactor;
use crate::text::{parse_duration, print_duration, printable, shorten};

const QUOTE_LIMIT: usize = 300;

const CONTEXT_FULL: [&str; 11] = [
    "context_length_exceeded",
    "maximum context length",
    "context window",
    "prompt is too long",
    "input token count",
    "exceeded model token limit",
    "available context size",
    "greater than the context length",
    "range of input length",
    "exceeds the maximum length",
    "exceeds the context length",
];
const NO_CREDIT: [&str; 7] = [
    "insufficient_quota",
    "insufficient balance",
    "余额不足",
    "arrearage",
    "credit balance",
    "insufficient credits",
    "accountoverdue",
];
const BAD_KEY: [&str; 4] = ["invalid_api_key", "api key not valid", "invalid api key", "valid api key"];
const MODERATED: [&str; 4] =
    ["content_filter", "data_inspection_failed", "content management policy", "content exists risk"];
const NO_MODEL: [&str; 9] = [
    "not found",
    "not_found",
    "not exist",
    "not a valid model",
    "invalid model",
    "unknown model",
    "model names are",
    "decommissioned",
    "retired",
];
const STREAM_ONLY: [&str; 7] = [
    "only support stream",
    "only supports stream",
    "stream must be",
    "stream=true",
    "streaming is required",
    "non-stream chat",
    "non-streaming is not",
];
const NO_TOOLS: [&str; 8] = [
    "support tool",
    "support function",
    "enable-auto-tool-choice",
    "--jinja",
    "function calling is not",
    "tool calling is not",
    "parsing tool call",
    "failed to parse tool call",
];
const UNSUPPORTED: [&str; 5] = ["not supported", "unsupported", "unrecognized", "unknown field", "unknown parameter"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Worth a few more tries.
    Passing,
    /// A gateway tired of waiting for the reply, which a stream would have prevented.
    GatewayTimeout,
    /// A limit by the minute: worth trying for a minute.
    Throttled,
    /// The request was refused; a change of dialect may mend it.
    Rejected,
    ContextFull,
    NoTools,
    StreamOnly,
    Key,
    Credit,
    DailyQuota,
    Blocked,
    NoModel,
    Address,
    Unreachable,
    Timeout,
}

#[derive(Debug)]
pub(super) struct Fault {
    pub kind: Kind,
    /// The provider's own message.
    said: String,
    /// All of the error in lower case, to match against.
    pub words: String,
    /// How long the provider asked us to wait.
    pub wait: Option<Duration>,
    /// `x-should-retry`, which overrules our own judgement.
    pub should_retry: Option<bool>,
}

impl Fault {
    pub(super) fn new(kind: Kind, said: &str) -> Self {
        Self { kind, said: said.to_owned(), words: said.to_lowercase(), wait: None, should_retry: None }
    }

    /// `error` is what the envelope holds, or else the whole body where it is JSON.
    pub(super) fn of(answer: &Answer, error: Option<&Value>) -> Self {
        let code = error.and_then(|error| error.get("code"));
        let embedded = code.and_then(|code| code.as_u64().or_else(|| code.as_str()?.parse().ok()));
        let embedded = embedded.and_then(|code| u16::try_from(code).ok()).filter(|code| (400..600).contains(code));
        let status = embedded.filter(|_| answer.status < 300).unwrap_or(answer.status);
        let message = error
            .and_then(|error| ["message", "detail"].iter().find_map(|key| error.get(key)).unwrap_or(error).as_str());
        let words = error.map_or_else(|| answer.body.clone(), Value::to_string).to_lowercase();
        let wait = asked_wait(answer, error);
        Self {
            kind: classify(status, &words, wait.is_some()),
            said: format!("{status} {}", message.unwrap_or(&answer.body)),
            words,
            wait,
            should_retry: answer.header("x-should-retry").and_then(|value| value.parse().ok()),
        }
    }

    pub(super) fn explain(&self, config: &ModelConfig, redactor: &Redactor) -> ModelError {
        let said = printable(&redactor.text(&self.said)).split_whitespace().collect::<Vec<_>>().join(" ");
        let (names, model, address) = (config.variables, config.name(), config.address());
        let (what, fix) = match self.kind {
            Kind::Passing | Kind::GatewayTimeout | Kind::Throttled => match self.wait {
                Some(wait) => (format!("{address} is unavailable"), format!("Try again in {}", print_duration(wait))),
                None => (format!("{address} keeps failing"), format!("Try again later, or check {}", names.url)),
            },
            Kind::Rejected => {
                (format!("{address} refused the request"), format!("Check {} and {}", names.url, names.model))
            }
            Kind::ContextFull => (
                format!("the context window of {model} is full"),
                "Split the task, or give the model a larger window (Ollama: OLLAMA_CONTEXT_LENGTH; llama-server: -c)"
                    .into(),
            ),
            Kind::NoTools => (
                format!("{model} cannot call tools at {address}"),
                format!("Use --planner guided, or set {} to a model that can", names.model),
            ),
            Kind::StreamOnly => (
                format!("{model} answers only as a stream"),
                "Unset LLM_STREAM, and any `stream` in LLM_EXTRA_BODY".into(),
            ),
            Kind::Key if config.api_key.is_none() => {
                (format!("{address} wants an API key"), format!("Set {}", names.key))
            }
            Kind::Key => (
                format!("{address} refused the API key"),
                format!("Check that {} is whole, and is for this provider, region and model", names.key),
            ),
            Kind::Credit => (
                format!("the account's balance or quota for {model} is spent"),
                format!("Top it up, or set {} to another key", names.key),
            ),
            Kind::DailyQuota => {
                (format!("today's quota for {model} is spent"), "Wait for tomorrow, or raise the quota".into())
            }
            Kind::Blocked => ("the provider's content filter blocked the exchange".into(), "Reword the task".into()),
            Kind::NoModel => (
                format!("{address} has no model named {model}"),
                format!("Set {} to one of the names that `test-agent doctor` lists", names.model),
            ),
            Kind::Address => (
                format!("{address} is not a Chat Completions or Responses endpoint"),
                format!("Check {} against the provider's documentation; most base URLs end in /v1", names.url),
            ),
            Kind::Unreachable => (
                format!("cannot reach the model at {address}"),
                format!(
                    "Check {} and that the server is running; behind a proxy set LLM_PROXY, and for a private CA LLM_CA",
                    names.url
                ),
            ),
            Kind::Timeout => (format!("{model} timed out"), "Raise LLM_TIMEOUT, or use a faster model".into()),
        };
        let message = format!("{what} ({}). {fix}.", shorten(&said, QUOTE_LIMIT));
        match self.kind {
            Kind::ContextFull => ModelError::ContextFull(message),
            Kind::NoTools => ModelError::NoTools(message),
            Kind::Rejected => ModelError::Refused(message),
            _ => ModelError::Endpoint(message),
        }
    }
}

fn classify(status: u16, words: &str, asks_to_wait: bool) -> Kind {
    let says = |fragments: &[&str]| fragments.iter().any(|fragment| words.contains(fragment));
    match status {
        // DashScope words its per-minute limit exactly as OpenAI words an empty balance; only the link differs.
        429 if says(&["#token-limit"]) => Kind::Throttled,
        429 if says(&["perday", "per day", "per-day"]) => Kind::DailyQuota,
        402 | 429 if asks_to_wait && !says(&["insufficient_quota"]) => Kind::Passing,
        _ if status == 402 || says(&NO_CREDIT) => Kind::Credit,
        429 => Kind::Throttled,
        408 | 409 => Kind::Passing,
        504 | 524 => Kind::GatewayTimeout,
        // The Responses API names a failure inside a 200 by a word, where others give a status.
        ..300 if says(&["rate_limit"]) => Kind::Throttled,
        ..300 if says(&["server_error"]) => Kind::Passing,
        _ if says(&CONTEXT_FULL) || status == 413 => Kind::ContextFull,
        _ if says(&MODERATED) => Kind::Blocked,
        _ if matches!(status, 401 | 403) || says(&BAD_KEY) => Kind::Key,
        _ if says(&["reasoning_effort"]) || points_to_responses(words) => Kind::Rejected,
        _ if says(&NO_TOOLS) || (says(&["tools"]) && says(&UNSUPPORTED)) => Kind::NoTools,
        _ if says(&STREAM_ONLY) => Kind::StreamOnly,
        500.. if status != 501 => Kind::Passing,
        _ if says(&["model", "deployment"]) && says(&NO_MODEL) => Kind::NoModel,
        400 | 422 => Kind::Rejected,
        _ => Kind::Address,
    }
}

/// As in "this model is only supported in v1/responses", and unlike "no route for /v1/responses".
pub(super) fn points_to_responses(words: &str) -> bool {
    ["/responses", "responses api"].iter().any(|name| words.contains(name)) && words.contains("support")
}

fn asked_wait(answer: &Answer, error: Option<&Value>) -> Option<Duration> {
    let seconds = |text: &str, scale: f64| Duration::try_from_secs_f64(text.trim().parse::<f64>().ok()? * scale).ok();
    let until =
        |date: &str| Some(httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    let in_body = || {
        let details = error?.get("details")?.as_array()?;
        details.iter().find_map(|detail| parse_duration(detail.get("retryDelay")?.as_str()?).ok())
    };
    (answer.header("retry-after-ms").and_then(|text| seconds(text, 0.001)))
        .or_else(|| answer.header("retry-after").and_then(|text| seconds(text, 1.0).or_else(|| until(text))))
        .or_else(in_body)
}
