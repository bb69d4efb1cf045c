//! What an agent answered in one turn.

use serde_json::{Map, Value, json};

use crate::json;
use crate::outcome::ToolUse;

#[derive(Debug, Clone, Default)]
pub(super) struct Reply {
    pub response: String,
    /// `None` when the agent did not say, which is not the same as having called nothing.
    pub tool_calls: Option<Vec<ToolUse>>,
    /// Whatever else it sent, for `expect`.
    pub extra: Map<String, Value>,
}

impl Reply {
    pub(super) fn calls(&self) -> &[ToolUse] {
        self.tool_calls.as_deref().unwrap_or_default()
    }

    /// What `expect` sees as `$`.
    pub(super) fn to_value(&self) -> Value {
        let mut fields = self.extra.clone();
        fields.insert("response".into(), self.response.as_str().into());
        fields.extend(self.tool_calls.iter().map(|calls| ("tool_calls".to_owned(), json!(calls))));
        fields.into()
    }
}

/// A call as the common frameworks write it: a bare name, `{name, arguments}`, or OpenAI's `{function: {…}}`.
pub(super) fn tool_use(call: &Value) -> Option<ToolUse> {
    let call = call.get("function").filter(|function| function.is_object()).unwrap_or(call);
    let name =
        call.as_str().or_else(|| ["name", "tool", "tool_name"].iter().find_map(|key| call.get(key)?.as_str()))?;
    let arguments = match ["arguments", "args", "input", "parameters"].iter().find_map(|key| call.get(key)) {
        Some(Value::String(text)) => json::parse(text).unwrap_or_else(|_| text.as_str().into()),
        None | Some(Value::Null) => json!({}),
        Some(arguments) => arguments.clone(),
    };
    Some(ToolUse { name: name.to_owned(), arguments })
}

#[derive(Debug, thiserror::Error)]
#[error(r#"a tool call has no name; write each as {{"name": "…", "arguments": {{}}}}"#)]
pub(super) struct NamelessCall;

/// A call that cannot be read is an error: passing over it could hide a forbidden one.
pub(super) fn tool_uses<'a>(calls: impl IntoIterator<Item = &'a Value>) -> Result<Vec<ToolUse>, NamelessCall> {
    calls.into_iter().map(|call| tool_use(call).ok_or(NamelessCall)).collect()
}
