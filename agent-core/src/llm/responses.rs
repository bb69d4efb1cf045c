//! OpenAI's Responses API, as a translation from and to Chat Completions, so that all else knows one format.
//!
//! The provider stores nothing: each request holds the whole conversation, with the model's reasoning.

use serde_json::{Map, Value, json};

/// The field of an assistant's message in which its reasoning items wait to be sent back.
pub(super) const REASONING: &str = "reasoning_items";

pub(super) fn request(chat: Map<String, Value>) -> Map<String, Value> {
    let mut body = Map::new();
    for (name, value) in chat {
        let (name, value) = match name.as_str() {
            "messages" => ("input", list(&value).flat_map(items).collect()),
            "tools" => ("tools", list(&value).map(tool).collect()),
            "max_tokens" | "max_completion_tokens" => ("max_output_tokens", value),
            "response_format" => ("text", json!({"format": flattened(&value, "json_schema")})),
            // Usage always comes, and tools work while reasoning.
            "stream_options" | "reasoning_effort" => continue,
            name => (name, value),
        };
        body.insert(name.to_owned(), value);
    }
    body.insert("store".into(), false.into());
    body
}

/// A response as a chat completion. Any other body stays as it is.
pub(super) fn as_completion(body: Value) -> Value {
    let Some(output) = body.get("output").filter(|output| output.is_array() && body.get("choices").is_none()) else {
        return body;
    };
    let of_type = |kind: &'static str| list(output).filter(move |item| text(item, "/type") == kind);
    let said = |field: &str| -> String {
        let parts = of_type("message").filter_map(|message| message.get("content")).flat_map(list);
        parts.map(|part| text(part, field)).collect()
    };
    let call = |item: &Value| {
        let function = json!({"name": item.get("name"), "arguments": item.get("arguments")});
        json!({"id": item.get("call_id"), "type": "function", "function": function})
    };
    let message = json!({
        "role": "assistant",
        "content": said("/text"),
        "refusal": Some(said("/refusal")).filter(|refusal| !refusal.is_empty()),
        "tool_calls": of_type("function_call").map(call).collect::<Value>(),
        REASONING: of_type("reasoning").filter_map(self_contained).collect::<Value>(),
    });
    let finish = match (text(&body, "/status"), text(&body, "/incomplete_details/reason")) {
        ("completed" | "", _) => "stop",
        ("incomplete", "content_filter") => "content_filter",
        ("incomplete", _) => "length",
        _ => "error",
    };
    let usage = json!({
        "prompt_tokens": body.pointer("/usage/input_tokens"),
        "completion_tokens": body.pointer("/usage/output_tokens"),
        "cached_tokens": body.pointer("/usage/input_tokens_details/cached_tokens"),
    });
    json!({"choices": [{"message": message, "finish_reason": finish}], "usage": usage, "error": body.get("error")})
}

/// A reasoning item that can go back without the provider having to look it up by its id.
fn self_contained(item: &Value) -> Option<Value> {
    let mut fields = item.as_object()?.clone();
    let is_encrypted = !text(item, "/encrypted_content").is_empty();
    fields.retain(|name, value| !(value.is_null() || name == "status" || (is_encrypted && name == "id")));
    (is_encrypted || item.pointer("/content/0").is_some()).then(|| fields.into())
}

fn items(message: &Value) -> Vec<Value> {
    let (role, content) = (text(message, "/role"), message.get("content"));
    if role == "tool" {
        return vec![
            json!({"type": "function_call_output", "call_id": message.get("tool_call_id"), "output": content}),
        ];
    }
    let all = |field: &str| message.get(field).into_iter().flat_map(list);
    let call = |call: &Value| {
        let (name, arguments) = (text(call, "/function/name"), text(call, "/function/arguments"));
        json!({"type": "function_call", "call_id": call.get("id"), "name": name, "arguments": arguments})
    };
    let said = content.map(|content| json!({"role": role, "content": content}));
    all(REASONING).cloned().chain(said).chain(all("tool_calls").map(call)).collect()
}

/// Tools are strict here unless they say otherwise, which would make every optional argument required.
fn tool(tool: &Value) -> Value {
    let mut fields = flattened(tool, "function");
    fields.insert("strict".into(), false.into());
    fields.into()
}

/// `{"type": T, INNER: {…}}` as `{"type": T, …}`.
fn flattened(value: &Value, inner: &str) -> Map<String, Value> {
    let mut fields = Map::from_iter([("type".to_owned(), text(value, "/type").into())]);
    fields.extend(value.get(inner).and_then(Value::as_object).cloned().unwrap_or_default());
    fields
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text<'a>(value: &'a Value, path: &str) -> &'a str {
    value.pointer(path).and_then(Value::as_str).unwrap_or_default()
}
