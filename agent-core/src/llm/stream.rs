//! A reply that came as server-sent events, put together as the body that it would have been without them.

use serde_json::{Map, Value, json};

use super::completion::error_in;
use super::prose;
use crate::json;
use crate::tools::http;

const END: &str = "[DONE]";
/// The fields of a message whose text comes in pieces. Any other field is whole each time.
const IN_PIECES: [&str; 4] = ["content", "refusal", "reasoning_content", "reasoning"];

#[derive(Debug, thiserror::Error)]
pub(crate) enum StreamError {
    #[error("the stream ended before the reply did")]
    Unfinished,
    /// What the error's envelope holds.
    #[error("the stream broke off with an error: {0}")]
    Failed(Value),
}

/// The `data` of each event.
pub(crate) struct Stream(Vec<Value>);

#[derive(Default)]
struct Call {
    index: Option<u64>,
    name: String,
    arguments: String,
    /// Its id, and a provider's own fields, such as a signature.
    rest: Map<String, Value>,
}

impl Stream {
    /// Goes by the body, since gateways label a stream as JSON, and JSON as a stream.
    pub(crate) fn of(body: &str) -> Option<Self> {
        let headers = [("content-type".to_owned(), "text/event-stream".to_owned())];
        // Some servers leave out the last blank line. Whether the reply is whole is for its own events to say.
        let mut value = http::read_body(format!("{body}\n\n").as_bytes(), &headers).1.ok()?;
        let events = value.get_mut("events")?.as_array_mut()?;
        Some(Self(events.iter_mut().filter_map(|event| event.get_mut("data").map(Value::take)).collect()))
    }

    /// Whether it is in the format of Chat Completions.
    pub(crate) fn is_chat(&self) -> bool {
        self.0.iter().any(|chunk| chunk.pointer("/choices/0/delta").is_some())
    }

    /// A chat completion, or a response of the Responses API.
    pub(crate) fn gather(&self) -> Result<Value, StreamError> {
        for chunk in &self.0 {
            let holders = [Some(chunk), chunk.pointer("/choices/0"), chunk.get("response")];
            let error = holders.into_iter().flatten().find_map(error_in);
            if let Some(error) = error.or((kind(chunk) == "error").then_some(chunk)) {
                return Err(StreamError::Failed(error.clone()));
            }
        }
        if self.0.iter().any(|chunk| kind(chunk).starts_with("response.")) {
            self.response()
        } else {
            self.completion()
        }
    }

    /// The last event holds the whole response, though some gateways leave out the items that they sent before.
    fn response(&self) -> Result<Value, StreamError> {
        let last = self.0.iter().find(|chunk| matches!(kind(chunk), "response.completed" | "response.incomplete"));
        let mut response =
            last.and_then(|last| last.get("response")?.as_object()).ok_or(StreamError::Unfinished)?.clone();
        if response.get("output").and_then(Value::as_array).is_none_or(Vec::is_empty) {
            let done = self.0.iter().filter(|chunk| kind(chunk) == "response.output_item.done");
            response.insert("output".into(), done.filter_map(|chunk| chunk.get("item").cloned()).collect());
        }
        Ok(response.into())
    }

    fn completion(&self) -> Result<Value, StreamError> {
        let (mut body, mut message, mut calls, mut finish) = (Map::new(), Map::new(), Vec::new(), None);
        for chunk in self.0.iter().filter(|chunk| *chunk != END && !chunk.is_null()) {
            let Some(fields) = chunk.as_object() else {
                // A chunk that cannot be read may have held a part of the reply. Other text keeps the line open.
                match chunk.as_str().is_some_and(|text| text.trim_start().starts_with('{')) {
                    true => return Err(StreamError::Unfinished),
                    false => continue,
                }
            };
            body.extend(
                given(fields).filter(|(name, _)| *name != "choices").map(|(name, value)| (name.clone(), value.clone())),
            );
            let mut choices = fields.get("choices").and_then(Value::as_array).into_iter().flatten();
            let is_first = |choice: &&Value| choice.get("index").and_then(Value::as_u64).unwrap_or(0) == 0;
            let Some(choice) = choices.find(is_first) else { continue };
            finish = choice.get("finish_reason").and_then(Value::as_str).filter(|reason| !reason.is_empty()).or(finish);
            for (name, piece) in choice.get("delta").and_then(Value::as_object).into_iter().flat_map(given) {
                match (name.as_str(), piece) {
                    ("tool_calls", Value::Array(pieces)) => {
                        pieces.iter().for_each(|piece| add_to_calls(&mut calls, piece))
                    }
                    ("function_call", _) => add_to_calls(&mut calls, &json!({"function": piece})),
                    ("content", Value::Array(_)) => add(&mut message, name, &prose::joined(piece).into()),
                    _ => add(&mut message, name, piece),
                }
            }
        }
        if !self.is_chat() || (finish.is_none() && !self.0.iter().any(|chunk| chunk == END)) {
            return Err(StreamError::Unfinished);
        }
        if !calls.is_empty() {
            message.insert("tool_calls".into(), calls.into_iter().map(Call::into_value).collect());
        }
        body.insert("choices".into(), json!([{"message": message, "finish_reason": finish}]));
        Ok(body.into())
    }
}

impl Call {
    fn into_value(mut self) -> Value {
        self.rest.insert("function".into(), json!({"name": self.name, "arguments": self.arguments}));
        self.rest.into()
    }
}

fn kind(chunk: &Value) -> &str {
    chunk.get("type").and_then(Value::as_str).unwrap_or_default()
}

fn given(fields: &Map<String, Value>) -> impl Iterator<Item = (&String, &Value)> {
    fields.iter().filter(|(_, value)| !value.is_null())
}

fn add(message: &mut Map<String, Value>, name: &str, piece: &Value) {
    match (message.get_mut(name), piece) {
        (Some(Value::String(text)), Value::String(more)) if IN_PIECES.contains(&name) => text.push_str(more),
        (Some(Value::Array(items)), Value::Array(more)) => items.extend(more.iter().cloned()),
        _ => drop(message.insert(name.to_owned(), piece.clone())),
    }
}

/// Pieces of one call share an `index`. Some providers give all calls the same one, or none; a piece with a name then
/// starts a call if its id is new, or if the call before it is whole.
fn add_to_calls(calls: &mut Vec<Call>, piece: &Value) {
    let text = |path: &str| piece.pointer(path).and_then(Value::as_str).unwrap_or_default();
    let (index, id, name) = (piece.get("index").and_then(Value::as_u64), text("/id"), text("/function/name"));
    let arguments = match piece.pointer("/function/arguments") {
        Some(object @ Value::Object(_)) => object.to_string(),
        _ => text("/function/arguments").to_owned(),
    };
    let goes_on = |call: &Call| {
        let has_other_id = !id.is_empty() && call.rest.get("id").is_some_and(|known| known != id);
        let is_whole = || !arguments.is_empty() && json::parse(&call.arguments).is_ok();
        name.is_empty() || call.name.is_empty() || !(has_other_id || name != call.name || is_whole())
    };
    let latest = calls.iter().rposition(|call| index.is_none() || call.index == index);
    let at = latest.filter(|at| calls.get(*at).is_some_and(goes_on)).unwrap_or_else(|| {
        calls.push(Call { index, ..Call::default() });
        calls.len() - 1
    });
    let Some(call) = calls.get_mut(at) else { return };
    if call.name.is_empty() {
        name.clone_into(&mut call.name);
    }
    call.arguments.push_str(&arguments);
    for (field, value) in piece.as_object().into_iter().flat_map(given) {
        if !matches!(field.as_str(), "index" | "function") && value != "" {
            call.rest.entry(field).or_insert_with(|| value.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn calls_come_back_however_they_were_cut_and_half_a_stream_is_no_reply(
            words in prop::collection::vec("[a订 \"{}\n]{0,8}", 1..4),
            size in 1_usize..9,
            (has_index, has_id, repeats_name) in any::<(bool, bool, bool)>(),
            cut in any::<prop::sample::Index>(),
        ) {
            let arguments: Vec<String> = words.iter().map(|word| json!({"word": word}).to_string()).collect();
            let mut body = String::new();
            for (number, text) in arguments.iter().enumerate() {
                for (at, piece) in text.chars().collect::<Vec<_>>().chunks(size).enumerate() {
                    let function = json!({"name": (at == 0 || repeats_name).then_some("say"), "arguments": String::from_iter(piece)});
                    let call = json!({"index": has_index.then_some(number), "id": (has_id && at == 0).then(|| format!("c{number}")), "function": function});
                    body += &format!("data: {}\n\n", json!({"choices": [{"delta": {"tool_calls": [call]}}]}));
                }
            }
            let whole = Stream::of(&format!("{body}data: [DONE]")).unwrap().gather().unwrap();
            let calls = whole["choices"][0]["message"]["tool_calls"].as_array().unwrap();
            prop_assert_eq!(calls.iter().map(|call| call["function"]["arguments"].as_str().unwrap()).collect::<Vec<_>>(), arguments);
            let half = String::from_utf8_lossy(&body.as_bytes()[..cut.index(body.len())]);
            prop_assert!(Stream::of(&half).is_none_or(|stream| stream.gather().is_err()));
        }
    }
}
