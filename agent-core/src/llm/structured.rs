//! Asking for JSON. Whatever the provider promises, the answer is validated here.

use jsonschema::Validator;
use serde_json::Value;

use super::{Conversation, Model, ModelError, Purpose, prose};
use crate::json;
use crate::phrases::fill;
use crate::text::shorten;

const REPAIR_PROMPT: &str = include_str!("../../data/prompts/json-repair.md");
const REPAIRS: usize = 2;
const PROBLEM_LIMIT: usize = 300;

/// Why a reply is not the JSON that was asked for. The message goes back to the model.
#[derive(Debug, thiserror::Error)]
enum AnswerError {
    #[error("it holds no complete JSON object")]
    NoObject,
    #[error("it is not valid JSON: {0}")]
    NotJson(String),
    /// It breaks the schema.
    #[error("{0}")]
    Invalid(String),
    #[error("it holds two different answers")]
    TwoAnswers,
}

impl Model {
    /// A JSON object that is valid against `schema`: by `json_schema`, else `json_object`, else the prompt alone, dug
    /// out of fences, think tags and prose, with bounded repair.
    pub(crate) async fn ask_json(
        &self,
        purpose: Purpose,
        conversation: &mut Conversation,
        schema: &Value,
    ) -> Result<Value, ModelError> {
        let schema = self.run.redactor.known_value(schema);
        let validator = jsonschema::validator_for(&schema)
            .map_err(|error| ModelError::Unusable(format!("the schema for the model's answer is invalid: {error}")))?;
        let mut repairs = 0;
        loop {
            let reply = self.exchange(purpose, conversation, Some(&schema)).await?;
            let problem = match answer_in(&reply.text, &schema, &validator) {
                Ok(answer) => return Ok(answer),
                Err(problem) => shorten(&self.run.redactor.known(&problem.to_string()), PROBLEM_LIMIT).into_owned(),
            };
            if repairs == REPAIRS {
                let model = self.name();
                return Err(ModelError::Unusable(format!(
                    "{model} did not give the JSON that was asked for ({problem}). Try a more capable model."
                )));
            }
            repairs += 1;
            conversation.user(&fill(REPAIR_PROMPT.trim_end(), &[("problem", &problem), ("schema", &schema)]));
        }
    }
}

/// An object with just these properties, all required, as providers' strict modes want it.
pub(crate) fn object_schema(properties: Value) -> Value {
    let required: Vec<&String> = properties.as_object().into_iter().flat_map(|map| map.keys()).collect();
    serde_json::json!({"type": "object", "required": required, "properties": properties, "additionalProperties": false})
}

fn answer_in(text: &str, schema: &Value, validator: &Validator) -> Result<Value, AnswerError> {
    let mut problem = AnswerError::NoObject;
    let mut answer: Option<Value> = None;
    for span in prose::objects(text) {
        let value = match json::parse(span) {
            Ok(value) if value == *schema => continue,
            Ok(value) => value,
            Err(error) => {
                problem = AnswerError::NotJson(error.to_string());
                continue;
            }
        };
        if let Some(error) = validator.iter_errors(&value).next() {
            let place = error.instance_path().to_string();
            problem =
                AnswerError::Invalid(if place.is_empty() { error.to_string() } else { format!("at {place}, {error}") });
            continue;
        }
        // Picking one of two answers would be a guess.
        if answer.as_ref().is_some_and(|first| !json::same(first, &value)) {
            return Err(AnswerError::TwoAnswers);
        }
        answer = Some(value);
    }
    answer.ok_or(problem)
}
