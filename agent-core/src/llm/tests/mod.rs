//! A stand-in provider, and the client's behaviour against each habit that real ones have.

mod config;
mod faults;
mod replies;
mod requests;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::transport::{Answer, Transport};
use super::*;
use crate::monitor::Monitor;
use crate::phrases::Lang;
use crate::project::Project;
use crate::runner::Runner;

const KEY: &str = "sk-unit-83c1f07be2";

fn answer(status: u16, body: impl ToString) -> Answer {
    Answer { status, headers: Default::default(), body: body.to_string() }
}

pub(super) fn ok(body: Value) -> Answer {
    answer(200, body)
}

fn finishing(reason: &str, message: Value) -> Answer {
    ok(json!({"choices": [{"finish_reason": reason, "message": message}]}))
}

fn saying(text: &str) -> Answer {
    finishing("stop", json!({"role": "assistant", "content": text}))
}

fn refusing(status: u16, message: &str) -> Answer {
    answer(status, json!({"error": {"message": message, "param": null}}))
}

fn call(id: &str, arguments: Value) -> Value {
    json!({"id": id, "type": "function", "function": {"name": "find_book", "arguments": arguments}})
}

fn conversation() -> Conversation {
    let tool =
        Tool { name: "find_book".into(), description: "Finds a book".into(), parameters: json!({"type": "object"}) };
    let mut conversation = Conversation::new("Be brief.", vec![tool]);
    conversation.user("Find Emma.");
    conversation
}

/// Gives its answers in order, and the last from then on.
struct Provider {
    model: Model,
    runner: Runner,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl Provider {
    fn new(answers: impl IntoIterator<Item = Answer>) -> Self {
        let answers: Vec<_> = answers.into_iter().collect();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&requests);
        let script = move |request: &Value| {
            let mut seen = seen.lock().unwrap();
            seen.push(request.clone());
            answers[seen.len().min(answers.len()) - 1].clone()
        };
        let runner = Runner::unrecorded(Arc::new(Project::for_test(None, None)), Lang::En, Monitor::default()).unwrap();
        let config = ModelConfig::new("http://127.0.0.1/v1", "small", Some(KEY)).unwrap();
        Self { model: Model::over(Transport::Scripted(Box::new(script)), &config, runner.handle()), runner, requests }
    }

    async fn ask(&self) -> Result<Reply, ModelError> {
        self.model.ask(Purpose::Plan, &mut conversation()).await
    }

    async fn ask_capped(&self, tokens: u32) -> Result<Reply, ModelError> {
        let mut conversation = conversation();
        conversation.limit_reply(tokens);
        self.model.ask(Purpose::Plan, &mut conversation).await
    }

    async fn ask_json(&self) -> Result<Value, ModelError> {
        let schema = json!({
            "type": "object", "properties": {"pick": {"type": "integer"}}, "required": ["pick"], "additionalProperties": false,
        });
        self.model.ask_json(Purpose::Review, &mut conversation(), &schema).await
    }

    fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }

    fn last_request(&self) -> Value {
        self.requests().pop().unwrap()
    }
}
