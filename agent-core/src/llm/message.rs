//! What is said to a model and by it, in no provider's format.

use serde_json::Value;

use super::wire::Original;
use crate::secret::{Redact, Redactor};

#[derive(Debug, Clone)]
pub(crate) struct Tool {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

#[derive(Debug, Clone)]
pub(super) enum Message {
    System(String),
    User(String),
    Assistant {
        /// Without reasoning.
        text: String,
        calls: Vec<PastCall>,
        original: Original,
    },
    ToolResult {
        call_id: String,
        content: String,
    },
}

/// A tool call as the history has it.
#[derive(Debug, Clone)]
pub(super) struct PastCall {
    pub id: String,
    pub name: String,
    /// A JSON object, as text.
    pub arguments: String,
    pub original: Original,
}

/// One request to a model.
#[derive(Debug, Clone)]
pub(super) struct Question {
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
    /// The JSON Schema of the answer.
    pub schema: Option<Value>,
    /// The most tokens of the reply.
    pub cap: Option<u32>,
}

/// Only what people, models and tools wrote is redacted: ids and a provider's signatures must go back unaltered.
impl Redact for Question {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        let Self { messages, tools, schema, cap: _ } = self;
        for message in messages {
            match message {
                Message::System(text) | Message::User(text) | Message::ToolResult { call_id: _, content: text } => {
                    text.hide_secrets(redactor);
                }
                Message::Assistant { text, calls, original } => {
                    text.hide_secrets(redactor);
                    original.hide_secrets(redactor);
                    calls.iter_mut().for_each(|call| call.arguments.hide_secrets(redactor));
                }
            }
        }
        for Tool { name: _, description, parameters } in tools {
            description.hide_secrets(redactor);
            parameters.hide_secrets(redactor);
        }
        schema.hide_secrets(redactor);
    }
}
