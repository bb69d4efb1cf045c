//! Messages and tools in the format of OpenAI's chat completions.

use serde_json::{Map, Value, json};

use super::message::{Message, PastCall, Question, Tool};
use super::{prose, responses};
use crate::secret::{Redact, Redactor};

/// Stands for a reply with neither words nor calls. Some providers refuse an empty message, and others two messages
/// of the user in a row.
const NO_REPLY: &str = "(no reply)";

/// A message or a call as the provider sent it. Fields that we do not know, such as reasoning and signatures, are
/// echoed as they came, since providers refuse a history without them.
#[derive(Debug, Clone)]
pub(super) struct Original(Map<String, Value>);

/// An assistant's message, before its calls have been checked.
pub(super) struct Received {
    /// Without reasoning.
    pub text: String,
    pub calls: Vec<ReceivedCall>,
    pub original: Original,
}

pub(super) struct ReceivedCall {
    /// Empty when the provider gave none; the same goes for the name.
    pub id: String,
    pub name: String,
    /// JSON as text, or from some providers the object itself.
    pub arguments: Option<Value>,
    pub original: Original,
}

impl Redact for Original {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        for field in ["reasoning_content", "reasoning"] {
            if let Some(Value::String(text)) = self.0.get_mut(field) {
                text.hide_secrets(redactor);
            }
        }
        for item in self.0.get_mut(responses::REASONING).and_then(Value::as_array_mut).into_iter().flatten() {
            for field in ["summary", "content"] {
                item.get_mut(field).into_iter().for_each(|parts| parts.hide_secrets(redactor));
            }
        }
    }
}

pub(super) fn read(message: Map<String, Value>) -> Received {
    let call = |raw: &Value| ReceivedCall {
        id: raw.get("id").and_then(Value::as_str).unwrap_or_default().to_owned(),
        name: raw.pointer("/function/name").and_then(Value::as_str).unwrap_or_default().trim().to_owned(),
        arguments: raw.pointer("/function/arguments").cloned(),
        original: Original(raw.as_object().cloned().unwrap_or_default()),
    };
    let calls = message.get("tool_calls").and_then(Value::as_array).into_iter().flatten().map(call).collect();
    Received { text: prose::text_of(&message), calls, original: Original(message) }
}

/// The whole question. A journal knows a call by a digest of this, so a change here makes resumed runs ask again.
pub(super) fn question(question: &Question) -> Value {
    json!({"messages": messages(question), "tools": tools(question), "schema": question.schema, "cap": question.cap})
}

pub(super) fn messages(question: &Question) -> Vec<Value> {
    let write = |message: &Message| match message {
        Message::System(text) => json!({"role": "system", "content": text}),
        Message::User(text) => json!({"role": "user", "content": text}),
        Message::Assistant { text, calls, original } => assistant(text, calls, original),
        Message::ToolResult { call_id, content } => {
            json!({"role": "tool", "tool_call_id": call_id, "content": content})
        }
    };
    question.messages.iter().map(write).collect()
}

pub(super) fn tools(question: &Question) -> Vec<Value> {
    let declare = |Tool { name, description, parameters }: &Tool| json!({"type": "function", "function": {"name": name, "description": description, "parameters": parameters}});
    question.tools.iter().map(declare).collect()
}

fn assistant(text: &str, calls: &[PastCall], original: &Original) -> Value {
    let mut message = original.0.clone();
    if !calls.is_empty() && message.get("reasoning_content").is_some_and(Value::is_null) {
        message.insert("reasoning_content".into(), "".into());
    }
    let content = if text.is_empty() { calls.is_empty().then_some(NO_REPLY) } else { Some(text) };
    message.insert("role".into(), "assistant".into());
    message.insert("content".into(), content.into());
    message.insert("tool_calls".into(), calls.iter().map(call).collect());
    message.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()));
    message.into()
}

fn call(PastCall { id, name, arguments, original }: &PastCall) -> Value {
    let mut call = original.0.clone();
    call.insert("id".into(), id.as_str().into());
    call.insert("type".into(), "function".into());
    call.insert("function".into(), json!({"name": name, "arguments": arguments}));
    call.retain(|_, value| !value.is_null());
    call.into()
}
