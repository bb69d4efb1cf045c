//! `conforms SCHEMA`, and how a value departs from a JSON Schema.

use indexmap::IndexSet;
use jsonschema::{Draft, ValidationError, Validator};
use serde_json::Value;

use super::ast::{Expr, Subject};
use super::compute::Evaluator;
use super::failure::Computed;
use super::operand::Operand;
use super::scope::{Judgement, Unreadable};
use crate::shape::child_path;
use crate::{json, text};

const MOST_VIOLATIONS: usize = 50;
pub(crate) const LONGEST_MESSAGE: usize = 200;
const LONGEST_VALUE: usize = 24;
/// Where a spec's schema keeps the rule for a `writeOnly` field: it may be `null` in a response, and nothing else.
pub(crate) const WRITE_ONLY: &str = "/$defs/writeOnly";

#[derive(Debug, thiserror::Error)]
#[error("`conforms` needs a JSON Schema: {0}")]
pub(crate) struct InvalidSchema(String);

/// Draft 7, unless the schema names another. Nothing is fetched for a `$ref`.
pub(crate) fn compile(schema: &Value) -> Result<Validator, InvalidSchema> {
    // Everything conforms to a schema that says nothing, so that would be a check of nothing.
    if schema.as_object().is_none_or(|fields| fields.is_empty()) {
        return Err(InvalidSchema(format!("this is an empty one, or a {}", json::type_name(schema))));
    }
    let options = jsonschema::options().should_validate_formats(true);
    let options = if schema.get("$schema").is_some() { options } else { options.with_draft(Draft::Draft7) };
    options.build(schema).map_err(|error| InvalidSchema(text::shorten(&error.to_string(), LONGEST_MESSAGE).into()))
}

pub(crate) fn violations(validator: &Validator, value: &Value) -> Vec<String> {
    let mut found = IndexSet::new();
    for error in validator.iter_errors(value) {
        found.insert(describe(&error, value));
        if found.len() == MOST_VIOLATIONS {
            break;
        }
    }
    found.into_iter().collect()
}

impl<'a> Evaluator<'a> {
    pub(super) fn conforms_to(&self, left: &'a Expr, schema: &'a Expr) -> Computed<Judgement> {
        let refuse = |why: InvalidSchema| Unreadable::Other(why.to_string());
        let schema = match self.value(schema)? {
            Operand::Content { text, .. } => {
                json::parse(&text).map_err(|why| refuse(InvalidSchema(why.to_string())))?
            }
            other => other.shown(),
        };
        let validator = compile(&schema).map_err(refuse)?;
        let found = match left {
            Expr::Subject(Subject::Body) => violations(&validator, self.root()?),
            _ => violations(&validator, &self.value(left)?.shown()),
        };
        Ok(self.by_violations(found))
    }
}

/// Elements are `[*]`, so that one fault in a long list is one line. A value is shown whole or not at all, because
/// redaction would not recognise part of a secret.
fn describe(error: &ValidationError<'_>, body: &Value) -> String {
    let (mut path, mut node) = ("$".to_owned(), Some(body));
    for step in error.instance_path().as_str().split('/').skip(1) {
        let name = step.replace("~1", "/").replace("~0", "~");
        (path, node) = match node {
            Some(Value::Array(items)) => (format!("{path}[*]"), name.parse().ok().and_then(|n: usize| items.get(n))),
            _ => (child_path(&path, &name), node.and_then(|node| node.get(&name))),
        };
    }
    if error.schema_path().as_str().starts_with(WRITE_ONLY) {
        return format!("{path}: the spec calls it writeOnly, so no response may hold it");
    }
    let value = error.instance().as_ref();
    let shown = match value {
        Value::Null => "null".to_owned(),
        Value::Number(_) | Value::Bool(_) if error.kind().keyword() != "type" => value.to_string(),
        Value::String(text) if error.kind().keyword() == "enum" && text.len() <= LONGEST_VALUE => value.to_string(),
        _ => format!("the {}", json::type_name(value)),
    };
    format!("{path}: {}", text::shorten(&error.masked_with(shown).to_string(), LONGEST_MESSAGE))
}
