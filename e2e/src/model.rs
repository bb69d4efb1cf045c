//! A Chat Completions endpoint that follows a script, and the replies to write scripts with.
//!
//! A reply is an ordinary [`Reply`], so a script can also hold a 429, a delay or a body that is cut off.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::{Reply, Request, Server, Shown};

/// A stand-in for a model, on a free port. Give the binary [`Self::env`].
pub struct ScriptedModel {
    server: Server,
    base_url: String,
}

impl ScriptedModel {
    /// The key that [`Self::env`] sets, for tests that look for it where it must not be.
    pub const API_KEY: &str = "sk-scripted-4f9a1c7e52d8";

    /// Answers each request from its JSON body.
    pub fn start(script: impl Fn(&Value) -> Reply + Send + Sync + 'static) -> Self {
        let server = Server::start(move |request| match (request.method.as_str(), request.path.as_str()) {
            ("POST", "/v1/chat/completions") => script(&request.json()),
            ("GET", "/v1/models") => Reply::json(200, json!({"object": "list", "data": [{"id": "scripted"}]})),
            _ => error(404, "no such route"),
        });
        Self { base_url: format!("{}/v1", server.url()), server }
    }

    /// The same, for a model that qualifies as a reviewer: the built-in plans never reach the script.
    pub fn qualified(script: impl Fn(&Value) -> Reply + Send + Sync + 'static) -> Self {
        Self::start(move |request| match Shown::of(request).and_then(|shown| shown.built_in_answer()) {
            Some(answer) => text(answer.to_string()),
            None => script(request),
        })
    }

    /// Gives these replies in order, and a 400 once they run out.
    pub fn replies(replies: impl IntoIterator<Item = Reply>) -> Self {
        let left = Mutex::new(replies.into_iter().collect::<VecDeque<_>>());
        Self::start(move |_| left.lock().unwrap().pop_front().unwrap_or_else(|| error(400, "the script has ended")))
    }

    /// Such as `http://127.0.0.1:40123/v1`.
    pub fn base_url(&self) -> &str {
        &self.base_url
    }

    pub fn env(&self) -> [(&'static str, String); 3] {
        [("LLM_BASE_URL", self.base_url()), ("LLM_MODEL", "scripted"), ("LLM_API_KEY", Self::API_KEY)]
            .map(|(name, value)| (name, value.to_owned()))
    }

    /// The bodies of the completion requests so far.
    pub fn requests(&self) -> Vec<Value> {
        self.server.requests().iter().filter(|request| request.method == "POST").map(Request::json).collect()
    }

    /// The same without those of a qualification.
    pub fn task_requests(&self) -> Vec<Value> {
        let is_built_in = |request: &Value| Shown::of(request).is_some_and(|shown| shown.built_in_answer().is_some());
        self.requests().into_iter().filter(|request| !is_built_in(request)).collect()
    }

    /// Everything that the model was sent, as one text to search.
    pub fn transcript(&self) -> String {
        self.requests().iter().map(|request| format!("{request}\n")).collect()
    }

    /// The server underneath, for headers and for waiting.
    pub fn server(&self) -> &Server {
        &self.server
    }
}

/// The model says something.
pub fn text(content: impl AsRef<str>) -> Reply {
    message(json!({"role": "assistant", "content": content.as_ref()}), "stop")
}

/// The model calls one tool.
pub fn tool_call(name: &str, arguments: Value) -> Reply {
    tool_calls([(name, arguments)])
}

/// The model calls several tools in one reply. Arguments that are a JSON string are sent as that text, broken or not.
pub fn tool_calls(calls: impl IntoIterator<Item = (impl AsRef<str>, Value)>) -> Reply {
    static NEXT_ID: AtomicUsize = AtomicUsize::new(1);
    let calls = calls.into_iter().map(|(name, arguments)| {
        let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
        let id = format!("call_{}", NEXT_ID.fetch_add(1, Ordering::Relaxed));
        json!({"id": id, "type": "function", "function": {"name": name.as_ref(), "arguments": arguments}})
    });
    message(json!({"role": "assistant", "content": null, "tool_calls": calls.collect::<Value>()}), "tool_calls")
}

/// A completion around any message. Each one reports 100 prompt tokens and 20 completion tokens.
pub fn message(message: Value, finish_reason: &str) -> Reply {
    let completion = json!({
        "id": "chatcmpl-scripted",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
    });
    Reply::json(200, completion)
}

/// Server-sent events with these `data`. A string, such as `[DONE]`, is sent as that text.
pub fn stream(chunks: impl IntoIterator<Item = Value>) -> Reply {
    let event = |chunk: Value| format!("data: {}\n\n", chunk.as_str().map_or_else(|| chunk.to_string(), str::to_owned));
    Reply::bytes(200, "text/event-stream", chunks.into_iter().map(event).collect::<String>())
}

/// One chunk of a streamed completion.
pub fn delta(delta: Value) -> Value {
    json!({"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": null}]})
}

/// The endpoint fails, in the usual error format.
pub fn error(status: u16, message: &str) -> Reply {
    Reply::json(status, json!({"error": {"message": message, "type": "invalid_request_error"}}))
}

/// The text of a request's last message.
pub fn last_message(request: &Value) -> &str {
    request["messages"].as_array().and_then(|messages| messages.last()?["content"].as_str()).unwrap_or_default()
}

/// The names of the tools that a request offers.
pub fn tool_names(request: &Value) -> Vec<&str> {
    request["tools"].as_array().into_iter().flatten().filter_map(|tool| tool["function"]["name"].as_str()).collect()
}
