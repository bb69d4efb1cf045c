//! What the model says of a document. An empty string is something that the document does not give.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::llm::object_schema as object;

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "array", "object", ""];

#[derive(Default, Deserialize)]
pub(super) struct Answer {
    pub operations: Vec<Operation>,
    pub credentials: Credentials,
    pub envelope: Envelope,
}

#[derive(Deserialize)]
pub(super) struct Operation {
    pub method: String,
    pub path: String,
    pub summary: String,
    pub needs_login: bool,
    pub parameters: Vec<Field>,
    pub returns: Vec<Field>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Field {
    /// `data.items[].price`
    pub name: String,
    #[serde(rename = "in")]
    pub place: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub required: bool,
    pub description: String,
    pub example: String,
}

#[derive(Default, Deserialize)]
pub(super) struct Credentials {
    pub header: String,
    pub prefix: String,
}

#[derive(Default, Deserialize)]
pub(super) struct Envelope {
    pub code_field: String,
    pub success: String,
    pub message_field: String,
    pub not_logged_in: String,
}

impl Answer {
    /// With what a later part adds. An operation may be described in both.
    pub(super) fn joined(mut self, later: Self) -> Self {
        for operation in later.operations {
            match self.operations.iter_mut().find(|own| own.method == operation.method && own.path == operation.path) {
                Some(own) => {
                    own.needs_login |= operation.needs_login;
                    for (fields, more) in
                        [(&mut own.parameters, operation.parameters), (&mut own.returns, operation.returns)]
                    {
                        let new: Vec<Field> =
                            more.into_iter().filter(|new| fields.iter().all(|old| old.name != new.name)).collect();
                        fields.extend(new);
                    }
                }
                None => self.operations.push(operation),
            }
        }
        if self.credentials.header.is_empty() {
            self.credentials = later.credentials;
        }
        if self.envelope.success.is_empty() {
            self.envelope = later.envelope;
        } else if self.envelope.not_logged_in.is_empty() {
            self.envelope.not_logged_in = later.envelope.not_logged_in;
        }
        self
    }
}

pub(super) fn schema() -> Value {
    let (text, flag) = (json!({"type": "string"}), json!({"type": "boolean"}));
    let one_of = |names: &[&str]| json!({"type": "string", "enum": names});
    let list = |item: Value| json!({"type": "array", "items": object(item)});
    let (kind, place) = (one_of(&TYPES), one_of(&["path", "query", "header", "json", "form"]));
    let parameter =
        json!({"name": text, "in": place, "type": kind, "required": flag, "description": text, "example": text});
    let operation = json!({
        "method": one_of(&METHODS),
        "path": text,
        "summary": text,
        "needs_login": flag,
        "parameters": list(parameter),
        "returns": list(json!({"name": text, "type": kind, "description": text})),
    });
    object(json!({
        "operations": list(operation),
        "credentials": object(json!({"header": text, "prefix": text})),
        "envelope": object(json!({"code_field": text, "success": text, "message_field": text, "not_logged_in": text})),
    }))
}
