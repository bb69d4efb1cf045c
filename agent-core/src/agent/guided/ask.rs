//! One question, in a conversation of its own, whose answer is among listed options.

use serde_json::{Map, Value, json};

use super::PROMPTS;
use crate::agent::budget::Budget;
use crate::agent::stop::Stop;
use crate::llm::{Conversation, Model, ModelError, Purpose};

/// Room for a little prose around the answer; `ask_json` allows more to a model that reasons first.
const LONGEST_REPLY: u32 = 256;

pub(super) struct Asker<'a> {
    pub model: &'a Model,
    pub budget: &'a mut Budget,
    pub purpose: Purpose,
}

impl Asker<'_> {
    /// The place of the chosen option; `None` when the model gave nothing usable.
    pub(super) async fn one(&mut self, question: &str, key: &str, options: &[String]) -> Result<Option<usize>, Stop> {
        let answer = self.ask_for(question, key, json!({"type": "string", "enum": options})).await?;
        Ok(place(&answer, options))
    }

    /// The places of up to `most` chosen options, each once.
    pub(super) async fn several(
        &mut self,
        question: &str,
        key: &str,
        options: &[String],
        most: usize,
    ) -> Result<Vec<usize>, Stop> {
        let list =
            json!({"type": "array", "items": {"type": "string", "enum": options}, "minItems": 1, "maxItems": most});
        let answer = self.ask_for(question, key, list).await?;
        let mut places: Vec<usize> =
            answer.as_array().into_iter().flatten().filter_map(|one| place(one, options)).collect();
        places.sort_unstable();
        places.dedup();
        Ok(places)
    }

    /// The reply has each key of `answers`, unless the model gave nothing usable.
    pub(super) async fn ask(&mut self, question: &str, answers: Map<String, Value>) -> Result<Value, Stop> {
        let mut conversation = Conversation::new(&PROMPTS.text("system", &[]), Vec::new());
        conversation.limit_reply(LONGEST_REPLY);
        conversation.user(question);
        let keys: Vec<&String> = answers.keys().collect();
        let schema = json!({"type": "object", "properties": answers, "required": keys, "additionalProperties": false});
        match self.budget.afford(self.model, self.model.ask_json(self.purpose, &mut conversation, &schema)).await {
            Err(Stop::Model(ModelError::Unusable(_))) => Ok(Value::Null),
            reply => reply,
        }
    }

    async fn ask_for(&mut self, question: &str, key: &str, answer: Value) -> Result<Value, Stop> {
        let reply = self.ask(question, Map::from_iter([(key.to_owned(), answer)])).await?;
        Ok(reply.get(key).cloned().unwrap_or_default())
    }
}

fn place(answer: &Value, options: &[String]) -> Option<usize> {
    options.iter().position(|option| answer == option)
}

// A clause goes in as one line, so that it cannot pass for another part of the question.
pub(super) use crate::text::one_line;
