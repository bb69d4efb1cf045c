//! What one endpoint accepts in a request. We start with the plainest form, and adjust once to each refusal.

use serde_json::{Map, Value, json};

use super::message::Question;
use super::{ModelConfig, wire};
use crate::phrases::fill;

const SCHEMA_PROMPT: &str = include_str!("../../data/prompts/json-schema.md");
/// Keywords that the strict mode of some providers refuses.
const NOT_STRICT: [&str; 12] = [
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "minimum",
    "maximum",
    "minItems",
    "maxItems",
    "uniqueItems",
    "oneOf",
    "allOf",
    "default",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum JsonMode {
    #[default]
    Schema,
    Object,
    Prompt,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum CapField {
    #[default]
    MaxTokens,
    MaxCompletionTokens,
    None,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Dialect {
    json: JsonMode,
    cap: CapField,
    no_temperature: bool,
    no_system_role: bool,
    no_reasoning_with_tools: bool,
    no_thinking: bool,
    needs_reasoning_echo: bool,
}

impl Dialect {
    /// The request body. It holds no clock and nothing random, so one question always gives one body.
    pub(super) fn body(self, question: &Question, config: &ModelConfig) -> Value {
        let has_tools = !question.tools.is_empty();
        let format = question.schema.as_ref().and_then(|schema| match self.json {
            JsonMode::Schema => Some(json!({
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": is_strict(schema), "schema": schema},
            })),
            JsonMode::Object => Some(json!({"type": "json_object"})),
            JsonMode::Prompt => None,
        });
        let cap_name = if self.cap == CapField::MaxCompletionTokens { "max_completion_tokens" } else { "max_tokens" };
        let fields = [
            ("model", Some(config.name().into())),
            ("messages", Some(self.messages(question).into())),
            ("tools", has_tools.then(|| wire::tools(question).into())),
            ("temperature", (!self.no_temperature).then(|| 0.into())),
            (cap_name, self.cap(question).map(Value::from)),
            ("response_format", format),
            ("reasoning_effort", (self.no_reasoning_with_tools && has_tools).then(|| "none".into())),
            ("enable_thinking", self.no_thinking.then(|| false.into())),
        ];
        let mut body: Map<String, Value> =
            fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
        // A null in the user's extras takes a field of ours away.
        body.extend(config.extra_body.clone());
        body.retain(|_, value| !value.is_null());
        body.into()
    }

    pub(super) fn cap(self, question: &Question) -> Option<u32> {
        question.cap.filter(|_| self.cap != CapField::None)
    }

    pub(super) fn uncapped(self) -> Self {
        Self { cap: CapField::None, ..self }
    }

    /// The dialect that avoids what a refusal of `question` names, if there is one that we have not tried.
    pub(super) fn adjusted(self, refusal: &str, question: &Question) -> Option<Self> {
        let says = |fragments: &[&str]| fragments.iter().any(|fragment| refusal.contains(fragment));
        let capped = self.cap(question).is_some();
        let simpler = if self.json == JsonMode::Schema { JsonMode::Object } else { JsonMode::Prompt };
        let about_json =
            says(&["response_format", "json_schema", "json_object", "json mode", "response_schema", "grammar"]);
        let candidates = [
            (says(&["reasoning_effort"]) && !question.tools.is_empty(), Self { no_reasoning_with_tools: true, ..self }),
            (says(&["max_completion_tokens"]) && capped, Self { cap: CapField::MaxCompletionTokens, ..self }),
            (says(&["max_tokens", "max_completion_tokens"]) && capped, self.uncapped()),
            (says(&["temperature"]), Self { no_temperature: true, ..self }),
            (says(&["enable_thinking"]), Self { no_thinking: true, ..self }),
            (about_json && question.schema.is_some(), Self { json: simpler, ..self }),
            (says(&["reasoning_content"]), Self { needs_reasoning_echo: true, ..self }),
            (says(&["system role", "'system'", "developer instruction"]), Self { no_system_role: true, ..self }),
        ];
        candidates.into_iter().find(|(applies, next)| *applies && *next != self).map(|(_, next)| next)
    }

    fn messages(self, question: &Question) -> Vec<Value> {
        let mut messages = wire::messages(question);
        if let Some(schema) = question.schema.as_ref().filter(|_| self.json != JsonMode::Schema)
            && let Some(Value::String(last)) = messages.last_mut().and_then(|message| message.get_mut("content"))
            && !last.contains(&schema.to_string())
        {
            *last = format!("{last}\n\n{}", fill(SCHEMA_PROMPT.trim_end(), &[("schema", schema)]));
        }
        if self.no_system_role
            && let [first, second, ..] = messages.as_mut_slice()
            && first.get("role").is_some_and(|role| role == "system")
            && let (Some(Value::String(system)), Some(Value::String(user))) =
                (first.get("content"), second.get_mut("content"))
        {
            *user = format!("{system}\n\n{user}");
            messages.remove(0);
        }
        if self.needs_reasoning_echo {
            for message in messages.iter_mut().filter_map(Value::as_object_mut).filter(|m| m.contains_key("tool_calls"))
            {
                message.entry("reasoning_content").or_insert_with(|| "".into());
            }
        }
        messages
    }
}

/// Strict mode makes the provider enforce a schema, and is refused unless every object is closed and wholly required.
fn is_strict(schema: &Value) -> bool {
    let Some(fields) = schema.as_object() else { return false };
    let properties = fields.get("properties").and_then(Value::as_object);
    let required = fields.get("required").and_then(Value::as_array).map_or(0, Vec::len);
    let is_object = properties.is_some() || fields.get("type").is_some_and(|kind| kind == "object");
    let closed =
        fields.get("additionalProperties") == Some(&Value::Bool(false)) && properties.map_or(0, Map::len) == required;
    let alternatives = fields.get("anyOf").and_then(Value::as_array);
    let mut inner = properties
        .into_iter()
        .flat_map(Map::values)
        .chain(fields.get("items"))
        .chain(alternatives.into_iter().flatten());
    (fields.contains_key("type") || alternatives.is_some())
        && (closed || !is_object)
        && !NOT_STRICT.iter().any(|keyword| fields.contains_key(*keyword))
        && inner.all(is_strict)
}
