//! The messages of one conversation, kept in the form that providers accept back.

use serde_json::{Map, Value, json};

use super::prose;
use crate::json;
use crate::secret::Redactor;

const NOT_RUN: &str = r#"{"error":"this call was not run"}"#;
const CUT_OFF: &str = "the reply was cut off at the output limit; send fewer or shorter calls";

#[derive(Debug, Clone)]
pub(crate) struct Tool {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

#[derive(Debug, Clone)]
pub(crate) struct ToolCall {
    /// Never empty, and unique in the conversation.
    pub id: String,
    pub name: String,
    /// An object, or why the arguments could not be read.
    pub arguments: Result<Value, String>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Reply {
    /// Without reasoning.
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// The text looks like a tool call or a tool's result.
    pub imitation: bool,
}

/// Append-only, so that providers can cache its prefix.
#[derive(Debug, Clone, Default)]
pub(crate) struct Conversation {
    messages: Vec<Value>,
    tools: Vec<Tool>,
    pub(super) reply_limit: Option<u32>,
    ids: Vec<String>,
    unanswered: Vec<String>,
}

impl Conversation {
    pub(crate) fn new(system: &str, tools: Vec<Tool>) -> Self {
        let messages = (!system.is_empty()).then(|| json!({"role": "system", "content": system}));
        Self { messages: messages.into_iter().collect(), tools, ..Self::default() }
    }

    pub(crate) fn user(&mut self, text: &str) {
        self.answer_the_rest();
        self.messages.push(json!({"role": "user", "content": text}));
    }

    /// Each call of a reply needs exactly one result: a second is dropped, and a missing one is filled in.
    pub(crate) fn result(&mut self, call: &ToolCall, content: &str) {
        if let Some(position) = self.unanswered.iter().position(|id| *id == call.id) {
            self.unanswered.remove(position);
            self.messages.push(tool_result(&call.id, content));
        }
    }

    /// Caps each reply.
    pub(crate) fn limit_reply(&mut self, tokens: u32) {
        self.reply_limit = Some(tokens);
    }

    pub(super) fn answer_the_rest(&mut self) {
        self.messages.extend(self.unanswered.drain(..).map(|id| tool_result(&id, NOT_RUN)));
    }

    /// Only what people and tools wrote is redacted: a password that happens to be `user` must not eat the roles, and
    /// a provider's signatures must go back unaltered.
    pub(super) fn redacted_messages(&self, redactor: &Redactor) -> Vec<Value> {
        let hide = |text: Option<&mut Value>| {
            if let Some(Value::String(text)) = text {
                *text = redactor.known(text);
            }
        };
        let mut messages = self.messages.clone();
        for message in &mut messages {
            for field in ["content", "reasoning_content", "reasoning"] {
                hide(message.get_mut(field));
            }
            for call in message.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten() {
                hide(call.pointer_mut("/function/arguments"));
            }
        }
        messages
    }

    pub(super) fn redacted_tools(&self, redactor: &Redactor) -> Vec<Value> {
        let declare = |tool: &Tool| {
            let (description, parameters) = (redactor.known(&tool.description), redactor.known_value(&tool.parameters));
            json!({"type": "function", "function": {"name": tool.name, "description": description, "parameters": parameters}})
        };
        self.tools.iter().map(declare).collect()
    }

    /// Appends an assistant message. Fields that we do not know (reasoning, signatures) are echoed as they came, since
    /// providers refuse a history without them.
    pub(super) fn append(&mut self, mut message: Map<String, Value>, truncated: bool) -> Reply {
        let text = prose::text_of(&message);
        let raw_calls = message.get("tool_calls").and_then(Value::as_array).cloned().unwrap_or_default();
        let (calls, echoes): (Vec<_>, Vec<_>) = raw_calls.iter().map(|raw| self.call(raw, truncated)).unzip();
        if !calls.is_empty() && message.get("reasoning_content").is_some_and(Value::is_null) {
            message.insert("reasoning_content".into(), "".into());
        }
        message.insert("role".into(), "assistant".into());
        message.insert("content".into(), (calls.is_empty() || !text.is_empty()).then(|| text.clone()).into());
        message.insert("tool_calls".into(), echoes.into());
        message.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()));
        self.messages.push(message.into());
        let imitation =
            calls.is_empty() && prose::imitates_tools(&text, self.tools.iter().map(|tool| tool.name.as_str()));
        Reply { text, calls, imitation }
    }

    /// The call, and what stands for it in the history.
    fn call(&mut self, raw: &Value, truncated: bool) -> (ToolCall, Value) {
        let id = self.claim_id(raw.get("id").and_then(Value::as_str).unwrap_or_default());
        let name = raw.pointer("/function/name").and_then(Value::as_str).unwrap_or_default().trim().to_owned();
        // The whole calls of a cut-off reply are only part of a plan, so they do not run either.
        let arguments = if truncated { Err(CUT_OFF.to_owned()) } else { arguments(raw.pointer("/function/arguments")) };
        // Servers parse the history, and refuse every later request if it holds broken JSON or a nameless call.
        let written = arguments.as_ref().map_or_else(|_| "{}".to_owned(), Value::to_string);
        let mut echo = raw.as_object().cloned().unwrap_or_default();
        echo.insert("id".into(), id.as_str().into());
        echo.insert("type".into(), "function".into());
        echo.insert(
            "function".into(),
            json!({"name": if name.is_empty() { "unnamed" } else { &name }, "arguments": written}),
        );
        echo.retain(|_, value| !value.is_null());
        (ToolCall { id, name, arguments }, echo.into())
    }

    fn claim_id(&mut self, given: &str) -> String {
        let mut id = given.to_owned();
        let mut number = self.ids.len();
        while id.is_empty() || self.ids.contains(&id) {
            number += 1;
            // Nine letters and digits suit even the strictest provider.
            id = format!("call{number:05}");
        }
        self.ids.push(id.clone());
        self.unanswered.push(id.clone());
        id
    }
}

fn tool_result(id: &str, content: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": content})
}

fn arguments(raw: Option<&Value>) -> Result<Value, String> {
    let value = match raw {
        Some(Value::String(text)) if !text.trim().is_empty() => {
            json::parse(text).map_err(|error| format!("the arguments are not valid JSON: {error}"))?
        }
        None | Some(Value::String(_)) => Value::Null,
        Some(value) => value.clone(),
    };
    match value {
        Value::Null => Ok(json!({})),
        Value::Object(_) => Ok(value),
        other => Err(format!("the arguments must be a JSON object, not {}", json::type_name(&other))),
    }
}
