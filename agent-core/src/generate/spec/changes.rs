//! Other values for an update. One that resends what the thing has would pass on a service that stores nothing.

use serde_json::Value;

use super::bounds;
use super::inputs::Inputs;
use super::lexicon::WORDS;
use super::names::{is_free_text, is_id, is_state, plain};
use super::sample::{Sampler, escaped};
use crate::json::{self, JsonKind};
use crate::project::keywords::list;
use crate::project::{Operation, schema_type};

/// Changes each field of `update` that has the value which it had in `first`, where another is sure to be valid.
pub(super) fn differ(sampler: &Sampler<'_>, operation: &Operation, update: &mut Inputs, first: &Inputs) {
    let Some(body) = &operation.body else { return };
    let pointer = update.own_pointer();
    let mut schema = sampler.chosen(&body.schema);
    if let Some(inner) = schema.pointer(&format!("/properties{pointer}")).filter(|_| !pointer.is_empty()) {
        schema = sampler.chosen(inner);
    }
    let fields = update.body.as_mut().and_then(|body| body.pointer_mut(&pointer)?.as_object_mut());
    for (name, value) in fields.into_iter().flatten() {
        let own =
            schema.get("properties").and_then(|all| all.get(name)).map(|own| sampler.chosen(own)).unwrap_or_default();
        let before =
            first.own_fields().find(|(other, _)| *other == name).map(|(_, value)| value).or(own.get("default"));
        if before.is_some_and(|before| json::same(before, value))
            && let Some(other) = other_than(sampler, name, &own, value)
        {
            *value = other;
        }
    }
}

pub(super) fn other_than(sampler: &Sampler<'_>, name: &str, schema: &Value, value: &Value) -> Option<Value> {
    let is_settled = [&sampler.known, &sampler.given].iter().any(|names| names.contains_key(&plain(name)));
    if is_settled || is_id(name) || is_state(name) || WORDS.far_reaching.is_in(name) {
        return None;
    }
    let others: Vec<Value> = match (schema_type(schema), value) {
        _ if schema.get("enum").is_some() => list(schema, "enum").filter(|own| !own.is_null()).map(escaped).collect(),
        (_, Value::Bool(value)) => vec![(!value).into()],
        (JsonKind::Integer | JsonKind::Number, Value::Number(number)) => {
            let whole = number.as_f64()? as i64;
            [1, -1].iter().map(|step| bounds::within(schema, whole.saturating_add(*step))).collect()
        }
        // The example of any other text may be one of a few that mean something, such as a currency.
        (_, Value::String(text)) if WORDS.plain_text.ends(name) || is_free_text(name) || is_decimal(text) => {
            sampler.text(name, schema, true).map(Value::String).into_iter().collect()
        }
        _ => Vec::new(),
    };
    others.into_iter().find(|other| !json::same(other, value))
}

fn is_decimal(text: &str) -> bool {
    text.contains('.') && json::scalar(text).is_some_and(|value| value.is_number())
}
