//! What models put in the text of a reply: reasoning, JSON among prose, and calls that were written and not made.

use serde_json::{Map, Value};

use crate::json;

const REASONING_TAGS: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];
/// In lower case, with the full-width bar as `|`.
const CALL_MARKUP: [&str; 11] = [
    "<tool_call",
    "</tool_call",
    "<tool_response",
    "<tool_result",
    "<function_call",
    "<function=",
    "<invoke ",
    "[tool_calls]",
    "|dsml|",
    "<|tool",
    "<|python_tag|>",
];
const CALL_KEYS: [&str; 4] = ["tool_calls", "tool_call", "function_call", "tool_call_id"];

/// The words of an assistant message: its text parts joined, without reasoning.
pub(super) fn text_of(message: &Map<String, Value>) -> String {
    without_reasoning(&message.get("content").map(joined).unwrap_or_default()).trim().to_owned()
}

/// The text of a message's `content`, which may be a list of parts.
pub(super) fn joined(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts
            .iter()
            .filter(|part| part.get("type").is_none_or(|kind| kind == "text"))
            .filter_map(|part| part.get("text").unwrap_or(part).as_str())
            .collect(),
        _ => String::new(),
    }
}

/// Some chat templates open the block themselves, so only its closing tag arrives; a cut-off block never closes.
fn without_reasoning(text: &str) -> &str {
    REASONING_TAGS.iter().fold(text, |text, (open, close)| match text.split_once(close) {
        Some((_, answer)) => answer,
        None if text.trim_start().starts_with(open) => "",
        None => text,
    })
}

/// The outermost `{…}` spans, in order. One that never closes ends the search: the objects inside a cut-off answer
/// are not answers.
pub(super) fn objects(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let (mut depth, mut start, mut in_string, mut escaped) = (0_usize, 0, false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if in_string => escaped = true,
            b'"' if depth > 0 => in_string = !in_string,
            _ if in_string => {}
            b'{' => {
                start = if depth == 0 { at } else { start };
                depth += 1;
            }
            b'}' if depth > 0 => {
                depth -= 1;
                found.extend(text.get(start..=at).filter(|_| depth == 0));
            }
            _ => {}
        }
    }
    found
}

pub(super) fn imitates_tools<'a>(text: &str, mut tools: impl Iterator<Item = &'a str>) -> bool {
    let lower = text.to_lowercase().replace('｜', "|");
    let looks_like_call = |object: &Value| {
        let has = |key: &&str| object.get(key).is_some();
        CALL_KEYS.iter().any(has)
            || (["name", "tool"].iter().any(has) && ["arguments", "parameters", "args"].iter().any(has))
    };
    CALL_MARKUP.iter().any(|markup| lower.contains(markup))
        || objects(text).into_iter().filter_map(|span| json::parse(span).ok()).any(|object| looks_like_call(&object))
        || tools.any(|name| {
            text.contains(&format!("{name}(")) || (text.contains('{') && text.contains(&format!("\"{name}\"")))
        })
}
