//! Values of the wrong type or form, and values on each side of a limit.

use serde_json::{Value, json};

use super::bounds::{self, Side};
use super::fresh::{UNIQUE, UNIQUE_LENGTH, UNLIKELY_ID};
use super::inputs::Inputs;
use super::lexicon::WORDS;
use super::names::{is_free_text, is_id, plain};
use super::pattern;
use super::roles::Role;
use super::sample::{Sampler, Slot};
use super::stage::Call;
use super::text::LONGEST_TEXT;
use super::variations::Stance::{Accepts, Open, Refuses, Tolerable};
use super::variations::{Change, Input, change};
use crate::json::JsonKind;
use crate::project::keywords::{flag, list, string};
use crate::project::schema_type;
use crate::secret::is_secret_name;

const LONGEST_LIST: usize = 100;
const STRICT_FORMATS: [&str; 4] = ["date-time", "date", "uuid", "email"];

fn invalid(kind: &'static str, value: Value) -> Change {
    change(kind, Refuses, value)
}

/// Outside JSON everything is text, so only a number or a boolean can have the wrong type there.
pub(super) fn wrong_types(input: &Input, is_json: bool, sampler: &Sampler<'_>) -> Vec<Change> {
    let schema = &input.schema;
    let kinds = list(schema, "type").filter(|kind| *kind != "null").count();
    let converted = |value| change("wrong_type", Tolerable("converts_type"), value);
    let mut changes = Vec::new();
    match schema_type(schema) {
        _ if kinds > 1 => {}
        JsonKind::Integer | JsonKind::Number => changes.push(invalid("wrong_type", json!("text"))),
        JsonKind::Object if is_json && input.required => changes.push(invalid("wrong_type", json!("text"))),
        JsonKind::Array | JsonKind::Object if !is_json => {}
        JsonKind::Boolean | JsonKind::Array | JsonKind::Object => changes.push(converted(json!("text"))),
        JsonKind::String if !is_json => {}
        JsonKind::String if schema.get("enum").is_some() => changes.push(invalid("wrong_type", json!(12345))),
        JsonKind::String if is_id(&input.name) || sampler.is_key(&input.name) => {
            changes.push(converted(json!(UNLIKELY_ID)))
        }
        JsonKind::String => changes.push(converted(json!(12345))),
        _ => {}
    }
    // Next to an allowed value, so that no other rule can be what refuses it.
    let is_id = is_id(&input.name) || sampler.known.contains_key(&plain(&input.name));
    if schema_type(schema) == JsonKind::Integer && kinds <= 1 && !is_id {
        let value = crate::json::scalar(&format!("{}.5", bounds::within(schema, 1)));
        changes.extend(value.map(|value| change("fraction", Tolerable("takes_fraction"), value)));
    }
    let is_nullable =
        flag(schema, "nullable") || flag(schema, "x-nullable") || list(schema, "type").any(|t| t == "null");
    if is_json && input.required && !is_nullable && schema_type(schema) != JsonKind::Unknown {
        changes.push(invalid("null", Value::Null));
    }
    changes
}

/// A value of the right type that the schema's list, pattern or format rules out.
pub(super) fn misfits(schema: &Value) -> Option<Change> {
    let listed: Vec<&Value> = list(schema, "enum").collect();
    let text = |wrong: &str| Some(json!(wrong)).filter(|_| schema_type(schema) == JsonKind::String);
    if !listed.is_empty() {
        let above = listed.iter().filter_map(|value| value.as_i64()).max().map(|most| json!(most.saturating_add(1)));
        return text("not-listed").or(above).map(|value| invalid("unlisted", value));
    }
    if STRICT_FORMATS.contains(&string(schema, "format").as_str()) {
        return Some(Change { detail: string(schema, "format"), ..invalid("bad_format", text("not valid")?) });
    }
    let pattern = schema.get("pattern")?.as_str()?;
    let wrong = "!".repeat(bounds::length(schema, "minLength").unwrap_or(1).clamp(1, LONGEST_TEXT));
    text(&wrong).filter(|_| pattern::matches(pattern, &wrong) == Some(false)).map(|value| invalid("bad_pattern", value))
}

/// Both sides of each limit. The allowed side is left out where we cannot be sure of a value that is valid otherwise.
pub(super) fn limits(input: &Input, call: &Call<'_>, sampler: &Sampler<'_>) -> Vec<Change> {
    let (schema, name) = (&input.schema, plain(&input.name));
    let is_id = is_id(&input.name) || sampler.own_id.contains(&name);
    let is_free = !is_id && !sampler.known.contains_key(&name) && !is_secret_name(&input.name);
    let mut changes = Vec::new();
    let mut add = |kind: &'static str, detail: String, valid: bool, value: Option<Value>| {
        let is_wanted = !valid || (is_free && schema.get("enum").is_none());
        // The most that a number's type can hold is no promise, nor is the last page or the most that can be refunded.
        let is_doubtful = ["at_maximum", "at_minimum"].contains(&kind)
            && (detail.parse::<f64>().is_ok_and(|limit| limit.abs() >= f64::from(i32::MAX))
                || (kind == "at_maximum"
                    && (WORDS.page.has(&name) || (call.role == Role::Action && input.place.is_none()))));
        let (kind, stance) = match valid {
            true if is_doubtful => ("at_extreme", Open),
            true => (kind, Accepts),
            false => (kind, Refuses),
        };
        changes.extend(value.filter(|_| is_wanted).map(|value| Change { kind, detail, stance, value: Some(value) }));
    };
    for (side, at, beyond) in [(Side::Low, "at_minimum", "below_minimum"), (Side::High, "at_maximum", "above_maximum")]
    {
        if let Some(edge) =
            bounds::edge(schema, side).filter(|_| [JsonKind::Integer, JsonKind::Number].contains(&schema_type(schema)))
        {
            for (kind, valid, number) in [(at, true, edge.inside), (beyond, false, edge.outside)] {
                add(kind, bounds::number(&number).to_string(), valid, Some(bounds::number(&number)));
            }
        }
    }
    let (least, most, kinds) = match schema_type(schema) {
        JsonKind::String => ("minLength", "maxLength", ["shortest", "too_short", "longest", "too_long"]),
        JsonKind::Array => ("minItems", "maxItems", ["fewest", "too_few", "most", "too_many"]),
        _ => return changes,
    };
    let (least, most) = (bounds::length(schema, least).filter(|least| *least > 0), bounds::length(schema, most));
    let sizes = [least, least.map(|least| least - 1), most, most.map(|most| most.saturating_add(1))];
    for ((kind, size), valid) in kinds.into_iter().zip(sizes).zip([true, false, true, false]) {
        let Some(size) = size else { continue };
        let value = match schema_type(schema) {
            JsonKind::String => text_of(size, input, valid),
            _ => list_of(size, input, valid, &call.inputs, sampler),
        };
        add(kind, size.to_string(), valid, value);
    }
    changes
}

fn text_of(size: usize, input: &Input, valid: bool) -> Option<Value> {
    let schema = &input.schema;
    let has_form = ["pattern", "format"].iter().any(|rule| schema.get(rule).is_some())
        || ["email", "url", "phone", "mobile"].iter().any(|ending| plain(&input.name).ends_with(ending));
    // A limit counts characters, not bytes, and free text is where the two differ.
    let filler = if is_free_text(&input.name) && input.place.is_none() && valid { "字" } else { "x" };
    let text = match size.checked_sub(UNIQUE_LENGTH) {
        _ if size > LONGEST_TEXT || string(schema, "format") == "binary" || (valid && has_form) => return None,
        Some(rest) => format!("{UNIQUE}{}", filler.repeat(rest)),
        None => filler.repeat(size),
    };
    Some(text.into())
}

fn list_of(size: usize, input: &Input, valid: bool, base: &Inputs, sampler: &Sampler<'_>) -> Option<Value> {
    let sent = base.body.as_ref().and_then(|body| body.pointer(&input.parent)?.get(&input.name)?.get(0));
    let schema = input.schema.get("items")?;
    let item =
        sent.cloned().or_else(|| sampler.value(Slot { name: &input.name, schema, example: None, depth: 2 }).ok())?;
    let numbered = |number: usize| match item.as_str() {
        Some(text) if text.ends_with(UNIQUE) => json!(format!("{text}{number}")),
        _ => item.clone(),
    };
    let repeats = size > 1 && numbered(1) == item;
    let is_sendable = size <= LONGEST_LIST && (size > 0 || input.place.is_none());
    (is_sendable && !(valid && repeats)).then(|| (1..=size).map(numbered).collect())
}
