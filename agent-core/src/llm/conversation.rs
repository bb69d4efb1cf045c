//! The messages of one conversation.

use serde_json::{Value, json};

use super::message::{Message, PastCall, Question, Tool};
use super::wire::{Received, ReceivedCall};
use super::{portable, prose};
use crate::json::{self, JsonKind};

const NOT_RUN: &str = r#"{"error":"this call was not run"}"#;

/// Why the arguments of a call cannot be read. The message goes back to the model.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ArgumentsError {
    #[error("the reply was cut off at the output limit; send fewer or shorter calls")]
    CutOff,
    #[error("the arguments are not valid JSON: {0}")]
    NotJson(String),
    #[error("the arguments must be a JSON object, not {}", .0.name())]
    NotAnObject(JsonKind),
}

#[derive(Debug, Clone)]
pub(crate) struct ToolCall {
    /// Never empty, and unique in the conversation.
    pub id: String,
    pub name: String,
    /// An object.
    pub arguments: Result<Value, ArgumentsError>,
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
    messages: Vec<Message>,
    tools: Vec<Tool>,
    pub(super) reply_limit: Option<u32>,
    ids: Vec<String>,
    unanswered: Vec<String>,
}

impl Conversation {
    pub(crate) fn new(system: &str, tools: Vec<Tool>) -> Self {
        let messages = (!system.is_empty()).then(|| Message::System(system.to_owned()));
        Self { messages: messages.into_iter().collect(), tools, ..Self::default() }
    }

    pub(crate) fn user(&mut self, text: &str) {
        self.answer_the_rest();
        self.messages.push(Message::User(text.to_owned()));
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

    /// All that was said so far. Some providers refuse tools together with a schema, so then there are none.
    pub(super) fn question(&self, schema: Option<&Value>, cap: Option<u32>) -> Question {
        let tools = if schema.is_some() { Vec::new() } else { self.tools.iter().map(portable::tool).collect() };
        Question { messages: self.messages.clone(), tools, schema: schema.cloned(), cap }
    }

    /// Appends the model's message.
    pub(super) fn append(&mut self, Received { text, calls, original }: Received, truncated: bool) -> Reply {
        let (calls, past): (Vec<_>, Vec<_>) = calls.into_iter().map(|call| self.call(call, truncated)).unzip();
        self.messages.push(Message::Assistant { text: text.clone(), calls: past, original });
        let imitation =
            calls.is_empty() && prose::imitates_tools(&text, self.tools.iter().map(|tool| tool.name.as_str()));
        Reply { text, calls, imitation }
    }

    /// The call, and what stands for it in the history.
    fn call(&mut self, received: ReceivedCall, truncated: bool) -> (ToolCall, PastCall) {
        let (id, name) = (self.claim_id(&received.id), received.name);
        // The whole calls of a cut-off reply are only part of a plan, so they do not run either.
        let arguments = if truncated { Err(ArgumentsError::CutOff) } else { arguments(received.arguments.as_ref()) };
        // Servers parse the history, and refuse every later request if it holds broken JSON or a nameless call.
        let past = PastCall {
            id: id.clone(),
            name: if name.is_empty() { "unnamed" } else { &name }.to_owned(),
            arguments: arguments.as_ref().map_or_else(|_| "{}".to_owned(), Value::to_string),
            original: received.original,
        };
        let arguments = match self.tools.iter().find(|tool| tool.name == name) {
            Some(tool) => arguments.map(|arguments| portable::restore(arguments, &tool.parameters)),
            None => arguments,
        };
        (ToolCall { id, name, arguments }, past)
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

fn tool_result(id: &str, content: &str) -> Message {
    Message::ToolResult { call_id: id.to_owned(), content: content.to_owned() }
}

fn arguments(raw: Option<&Value>) -> Result<Value, ArgumentsError> {
    let value = match raw {
        Some(Value::String(text)) if !text.trim().is_empty() => {
            json::parse(text).map_err(|error| ArgumentsError::NotJson(error.to_string()))?
        }
        None | Some(Value::String(_)) => Value::Null,
        Some(value) => value.clone(),
    };
    match value {
        Value::Null => Ok(json!({})),
        Value::Object(_) => Ok(value),
        other => Err(ArgumentsError::NotAnObject(JsonKind::of(&other))),
    }
}
