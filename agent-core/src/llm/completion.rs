//! Reading what an endpoint answered. Every field may be absent, null or of another type.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::fault::{Fault, Kind};
use super::stream::{Stream, StreamError};
use super::transport::Answer;
use super::{prose, responses};

const BLOCKED: [&str; 4] = ["content_filter", "sensitive", "safety", "prohibited_content"];
const TRUNCATED: [&str; 3] = ["length", "max_tokens", "model_context_window_exceeded"];
/// The text so far is partial, and another try may well work.
const BROKEN_OFF: [&str; 4] = ["error", "insufficient_system_resource", "malformed_function_call", "abort"];

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Tokens {
    pub prompt_tokens: Option<u64>,
    pub completion_tokens: Option<u64>,
    pub cached_tokens: Option<u64>,
}

/// As the journal keeps it, too.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Completion {
    pub message: Map<String, Value>,
    #[serde(default)]
    pub usage: Tokens,
    #[serde(default)]
    pub truncated: bool,
    #[serde(skip)]
    pub from_ollama: bool,
}

impl Completion {
    /// `cap` is the output limit that was asked for.
    pub(super) fn read(answer: &Answer, cap: Option<u32>) -> Result<Self, Fault> {
        let body = body_of(answer)?.map(responses::as_completion);
        let choice = body.as_ref().and_then(|body| body.pointer("/choices/0"));
        let error = [choice, body.as_ref()].into_iter().flatten().find_map(error_in);
        if error.is_some() || !(200..300).contains(&answer.status) {
            return Err(Fault::of(answer, error.or(body.as_ref())));
        }
        let Some(body) = &body else {
            // A colon starts a comment, with which a stream keeps the line open.
            let cut_short = answer.body.trim().is_empty() || answer.body.trim_start().starts_with(['{', ':']);
            return Err(match cut_short {
                true => Fault::new(Kind::Passing, "its answer was empty or cut short"),
                false => Fault::new(Kind::Address, &answer.body),
            });
        };
        let finish = choice.and_then(|choice| choice.get("finish_reason")?.as_str()).unwrap_or_default().to_lowercase();
        let message = choice.and_then(|choice| choice.get("message")?.as_object());
        let refusal = message.and_then(|message| message.get("refusal")?.as_str()).filter(|text| !text.is_empty());
        if refusal.is_some() || BLOCKED.contains(&finish.as_str()) {
            return Err(Fault::new(Kind::Blocked, refusal.unwrap_or(&finish)));
        }
        if BROKEN_OFF.iter().any(|reason| finish.contains(reason)) {
            return Err(Fault::new(Kind::Passing, &format!("it broke off its reply ({finish})")));
        }
        let message = message.ok_or_else(|| Fault::new(Kind::Passing, "its answer holds no `choices`"))?;
        let mut completion = Self {
            message: message.clone(),
            usage: Tokens::of(body),
            truncated: TRUNCATED.contains(&finish.as_str()),
            from_ollama: body.get("system_fingerprint").is_some_and(|name| name == "fp_ollama"),
        };
        // A call that ran into the cap is sometimes labelled complete.
        let at_cap = cap.zip(completion.usage.completion_tokens).is_some_and(|(cap, used)| used >= u64::from(cap));
        completion.truncated |= at_cap && completion.has_calls();
        Ok(completion)
    }

    pub(super) fn has_calls(&self) -> bool {
        self.message.get("tool_calls").and_then(Value::as_array).is_some_and(|calls| !calls.is_empty())
    }

    pub(super) fn text(&self) -> String {
        prose::text_of(&self.message)
    }
}

/// The body where it is JSON, or the same put together from a stream.
fn body_of(answer: &Answer) -> Result<Option<Value>, Fault> {
    if let Ok(body) = serde_json::from_str(answer.body.trim_start_matches('\u{feff}')) {
        return Ok(Some(body));
    }
    match Stream::of(&answer.body).map(|stream| stream.gather()).transpose() {
        Ok(body) => Ok(body),
        Err(StreamError::Failed(error)) => {
            let mut fault = Fault::of(answer, Some(&error));
            // An endpoint that began to stream is at the right address.
            if fault.kind == Kind::Address {
                fault.kind = Kind::Passing;
            }
            Err(fault)
        }
        Err(StreamError::Unfinished) if !(200..300).contains(&answer.status) => Ok(None),
        Err(error) => Err(Fault::new(Kind::Passing, &error.to_string())),
    }
}

/// The envelope is an object or, from Gemini, an array of one.
pub(super) fn error_in(value: &Value) -> Option<&Value> {
    let error = value.get("error").or_else(|| value.pointer("/0/error"))?;
    let is_real = error.as_object().is_some_and(|fields| !fields.is_empty())
        || error.as_str().is_some_and(|text| !text.is_empty());
    is_real.then_some(error)
}

impl Tokens {
    fn of(body: &Value) -> Self {
        let count = |path: &str| body.get("usage")?.pointer(path)?.as_u64();
        let cached = ["/prompt_tokens_details/cached_tokens", "/prompt_cache_hit_tokens", "/cached_tokens"];
        Self {
            prompt_tokens: count("/prompt_tokens"),
            completion_tokens: count("/completion_tokens"),
            cached_tokens: cached.into_iter().find_map(count),
        }
    }
}
