//! The two ways in which a model sends the same calls.

use serde_json::{Value, json};

use super::PROMPTS;
use crate::agent::state::PlannedBy;
use crate::llm::{Conversation, Model, ModelError, Purpose, Reply, Tool, ToolCall};

const LONGEST_REPLY: u32 = 4000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::agent) enum Style {
    Tools,
    /// `{"calls": [{"tool": …, "arguments": …}]}`, for a model or an endpoint without tool calling.
    Json,
}

impl Style {
    pub(in crate::agent) fn planner(self) -> PlannedBy {
        match self {
            Self::Tools => PlannedBy::ToolCalling,
            Self::Json => PlannedBy::Guided,
        }
    }

    pub(super) fn begin(self, system: &str, tools: Vec<Tool>) -> Conversation {
        if self == Self::Tools {
            return Conversation::new(system, tools);
        }
        let line = |tool: &Tool| format!("{}: {}\n  arguments: {}", tool.name, tool.description, tool.parameters);
        let tools = PROMPTS.text("as_json", &[("tools", &tools.iter().map(line).collect::<Vec<_>>().join("\n"))]);
        let mut conversation = Conversation::new(&format!("{system}\n\n{tools}"), Vec::new());
        conversation.limit_reply(LONGEST_REPLY);
        conversation
    }

    pub(super) async fn ask(self, model: &Model, conversation: &mut Conversation) -> Result<Reply, ModelError> {
        if self == Self::Tools {
            return model.ask(Purpose::Plan, conversation).await;
        }
        let call = json!({"type": "object", "properties": {"tool": {"type": "string"}, "arguments": {"type": "object"}}, "required": ["tool"]});
        let schema =
            json!({"type": "object", "properties": {"calls": {"type": "array", "items": call}}, "required": ["calls"]});
        let answer = model.ask_json(Purpose::Plan, conversation, &schema).await?;
        let call = |call: &Value| ToolCall {
            id: String::new(),
            name: call.get("tool").and_then(Value::as_str).unwrap_or_default().to_owned(),
            arguments: Ok(call.get("arguments").cloned().unwrap_or_else(|| json!({}))),
        };
        let calls = answer.get("calls").and_then(Value::as_array).into_iter().flatten().map(call).collect();
        Ok(Reply { calls, ..Reply::default() })
    }

    /// Gives each call its result, and then `message`.
    pub(super) fn answer(self, conversation: &mut Conversation, results: &[(&ToolCall, Value)], message: &str) {
        match (self, results.split_last()) {
            (Self::Tools, Some(((last, result), others))) => {
                others.iter().for_each(|(call, result)| conversation.result(call, &result.to_string()));
                // Some providers refuse a user message straight after tool results, so it rides on the last one.
                conversation.result(last, &format!("{result}\n{message}"));
            }
            _ => {
                let lines = results.iter().map(|(call, result)| format!("{}: {result}\n", call.name));
                conversation.user(&(lines.collect::<String>() + message));
            }
        }
    }
}
