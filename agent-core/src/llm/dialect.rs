//! What one endpoint accepts in a request. We start with the plainest form, and adjust once to each refusal.

use serde_json::{Map, Value, json};
use url::Url;

use super::fault::{Fault, Kind, points_to_responses};
use super::message::Question;
use super::{ModelConfig, responses, wire};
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

/// A way of asking that the user may settle, and that is otherwise tried when the endpoint seems to need it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Usage {
    #[default]
    Untried,
    Trying,
    Always,
    Never,
}

impl Usage {
    fn is_on(self) -> bool {
        matches!(self, Self::Trying | Self::Always)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Dialect {
    responses: Usage,
    stream: Usage,
    no_stream_options: bool,
    no_encrypted_reasoning: bool,
    json: JsonMode,
    cap: CapField,
    no_temperature: bool,
    no_system_role: bool,
    no_reasoning_with_tools: bool,
    no_thinking: bool,
    needs_reasoning_echo: bool,
}

impl Dialect {
    pub(super) fn new(config: &ModelConfig) -> Self {
        let responses = match config.responses_url() {
            Some(_) if config.is_responses() => Usage::Always,
            Some(_) => Usage::Untried,
            None => Usage::Never,
        };
        let stream = config.stream.map_or(Usage::Untried, |stream| if stream { Usage::Always } else { Usage::Never });
        Self { responses, stream, ..Self::default() }
    }

    pub(super) fn url(self, config: &ModelConfig) -> Url {
        config.responses_url().filter(|_| self.responses.is_on()).unwrap_or_else(|| config.url.clone())
    }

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
            ("stream", self.stream.is_on().then(|| true.into())),
            (
                "stream_options",
                (self.stream.is_on() && !self.no_stream_options).then(|| json!({"include_usage": true})),
            ),
        ];
        let mut body: Map<String, Value> =
            fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
        if self.responses.is_on() {
            body = responses::request(body);
            if !self.no_encrypted_reasoning {
                body.insert("include".into(), json!(["reasoning.encrypted_content"]));
            }
        }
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

    /// The dialect that avoids what went wrong with `question`, if there is one that we have not tried.
    pub(super) fn adjusted(self, fault: &Fault, question: &Question) -> Option<Self> {
        match fault.kind {
            Kind::StreamOnly | Kind::GatewayTimeout if self.stream == Usage::Untried => {
                Some(Self { stream: Usage::Trying, ..self })
            }
            // A gateway may pass on the advice to use the Responses API, and not have it.
            Kind::Address | Kind::NoModel if self.responses == Usage::Trying => {
                Some(Self { responses: Usage::Never, ..self })
            }
            // Some gateways pass a refusal on as a 500.
            Kind::Rejected | Kind::Passing => self.without(&fault.words, fault.kind == Kind::Rejected, question),
            _ => None,
        }
    }

    fn without(self, refusal: &str, is_refusal: bool, question: &Question) -> Option<Self> {
        let says = |fragments: &[&str]| fragments.iter().any(|fragment| refusal.contains(fragment));
        let reasons_with_tools = says(&["reasoning_effort"]) && !question.tools.is_empty();
        let needs_responses = self.responses == Usage::Untried && (reasons_with_tools || points_to_responses(refusal));
        let refuses_stream =
            is_refusal && self.stream == Usage::Trying && refusal.replace("upstream", "").contains("stream");
        let capped = self.cap(question).is_some();
        let simpler = if self.json == JsonMode::Schema { JsonMode::Object } else { JsonMode::Prompt };
        let about_json = says(&[
            "response_format",
            "json_schema",
            "json_object",
            "json mode",
            "response_schema",
            "grammar",
            "text.format",
        ]);
        let candidates = [
            (reasons_with_tools, Self { no_reasoning_with_tools: true, ..self }),
            (needs_responses, Self { responses: Usage::Trying, ..self }),
            (says(&["stream_options", "include_usage"]), Self { no_stream_options: true, ..self }),
            (says(&["encrypted", "'include'", "\"include\""]), Self { no_encrypted_reasoning: true, ..self }),
            (says(&["max_completion_tokens"]) && capped, Self { cap: CapField::MaxCompletionTokens, ..self }),
            (says(&["max_tokens", "max_completion_tokens", "max_output_tokens"]) && capped, self.uncapped()),
            (says(&["temperature"]), Self { no_temperature: true, ..self }),
            (says(&["enable_thinking"]), Self { no_thinking: true, ..self }),
            (about_json && question.schema.is_some(), Self { json: simpler, ..self }),
            (says(&["reasoning_content"]), Self { needs_reasoning_echo: true, ..self }),
            (says(&["system role", "'system'", "developer instruction"]), Self { no_system_role: true, ..self }),
            (refuses_stream, Self { stream: Usage::Never, ..self }),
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
        if !self.responses.is_on() {
            for message in messages.iter_mut().filter_map(Value::as_object_mut) {
                message.shift_remove(responses::REASONING);
            }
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
