//! Requests that differ from a valid one in one way: on each side of a limit, or plainly wrong.

use serde_json::{Value, json};

use super::bounds::{self, Side};
use super::inputs::{Encoding, Inputs, is_ours_to_send};
use super::names::{is_free_text, is_label, plain, referent};
use super::pattern;
use super::sample::{Sampler, Slot, UNIQUE, UNIQUE_LENGTH};
use super::stage::Call;
use crate::json::JsonKind;
use crate::project::keywords::{flag, list, members, string};
use crate::project::{Place, Project, schema_type};

const DEEPEST: usize = 3;
/// Optional fields with no rule but their type are much alike, so only the first few get a wrong one.
const PLAIN_OPTIONAL_FIELDS: usize = 4;
const LONGEST_TEXT: usize = 5000;
const LONGEST_LIST: usize = 100;
const STRICT_FORMATS: [&str; 4] = ["date-time", "date", "uuid", "email"];

pub(super) struct Variation {
    /// The key of the phrase that names it.
    pub kind: &'static str,
    pub field: String,
    pub detail: String,
    pub valid: bool,
    pub inputs: Inputs,
}

/// A parameter, or a field of the body.
struct Input {
    /// `None` for the body.
    place: Option<Place>,
    /// In the body: the JSON pointer of its object.
    parent: String,
    name: String,
    schema: Value,
    required: bool,
}

/// What to put in an input's place; no value takes it out.
struct Change {
    kind: &'static str,
    detail: String,
    valid: bool,
    value: Option<Value>,
}

fn invalid(kind: &'static str, value: Value) -> Change {
    Change { kind, detail: value.to_string(), valid: false, value: Some(value) }
}

pub(super) fn of(project: &Project, call: &Call<'_>, sampler: &Sampler<'_>) -> Vec<Variation> {
    let is_json = Encoding::of(call.operation) == Some(Encoding::Json);
    // Servers commonly ignore a parameter that they cannot read, which is wrong only where the spec has a refusal.
    let refuses = call.operation.responses.iter().any(|r| ["400", "422", "4XX"].contains(&r.status.as_str()));
    let (mut variations, mut plain_optional) = (Vec::new(), 0);
    for input in inputs(project, call, sampler) {
        let mut changes: Vec<Change> = limits(&input, &call.inputs, sampler);
        changes.extend(misfits(&input.schema));
        plain_optional += usize::from(changes.is_empty() && !input.required);
        if input.required || !changes.is_empty() || plain_optional <= PLAIN_OPTIONAL_FIELDS {
            changes.splice(0..0, wrong_types(&input, is_json && input.place.is_none()));
        }
        if input.required {
            changes.insert(0, Change { kind: "missing", detail: String::new(), valid: false, value: None });
        }
        changes.retain(|change| change.valid || input.place.is_none() || input.required || refuses);
        variations.extend(changes.into_iter().map(|Change { kind, detail, valid, value }| {
            let field = format!("{}/{}", input.parent, input.name).trim_start_matches('/').replace('/', ".");
            Variation { kind, field, detail, valid, inputs: input.set(&call.inputs, value) }
        }));
    }
    if let (Some(body), Some(Value::Object(sent)), true) = (&call.operation.body, &call.inputs.body, is_json) {
        let whole =
            |kind, inputs| Variation { kind, field: String::new(), detail: String::new(), valid: false, inputs };
        if sampler.chosen(&body.schema).get("additionalProperties") == Some(&json!(false)) {
            let more = sent.clone().into_iter().chain([("not_in_the_spec".to_owned(), json!(1))]).collect();
            variations.push(whole("unknown_field", Inputs { body: Some(more), ..call.inputs.clone() }));
        }
        variations.push(whole("malformed", Inputs { raw: Some("{\"cut\": ".to_owned()), ..call.inputs.clone() }));
    }
    variations
}

fn inputs(project: &Project, call: &Call<'_>, sampler: &Sampler<'_>) -> Vec<Input> {
    let parameters =
        call.operation.parameters.iter().filter(|p| p.place != Place::Cookie && is_ours_to_send(project, p));
    let mut inputs: Vec<Input> = parameters
        .map(|p| Input {
            place: Some(p.place),
            parent: String::new(),
            name: p.name.clone(),
            schema: sampler.chosen(&p.schema),
            required: p.required,
        })
        .filter(|input| schema_type(&input.schema) != JsonKind::Object)
        .collect();
    if let Some((body, sent)) = call.operation.body.as_ref().zip(call.inputs.body.as_ref()) {
        let depth = if Encoding::of(call.operation) == Some(Encoding::Json) { DEEPEST } else { 1 };
        add_fields(sampler, &body.schema, sent, String::new(), depth, &mut inputs);
    }
    inputs
}

/// Only objects that the valid body has are looked into.
fn add_fields(sampler: &Sampler<'_>, schema: &Value, sent: &Value, parent: String, depth: usize, all: &mut Vec<Input>) {
    let schema = sampler.chosen(schema);
    // What is wrong for one alternative may be right for another.
    if depth == 0 || flag(&schema, "x-one-of-several") {
        return;
    }
    if let Some((items, first)) = schema.get("items").zip(sent.get(0)) {
        return add_fields(sampler, items, first, format!("{parent}/0"), depth, all);
    }
    for (name, field) in members(&schema, "properties").filter(|_| sent.is_object()) {
        let own = sampler.chosen(field);
        if flag(&own, "readOnly") {
            continue;
        }
        let required = list(&schema, "required").any(|required| required == name) && own.get("default").is_none();
        let own = if flag(&own, "x-one-of-several") { json!({}) } else { own };
        all.push(Input { place: None, parent: parent.clone(), name: name.clone(), schema: own, required });
        if let Some(inner) = sent.get(name).filter(|_| !name.contains(['/', '~'])) {
            add_fields(sampler, field, inner, format!("{parent}/{name}"), depth - 1, all);
        }
    }
}

impl Input {
    fn set(&self, base: &Inputs, value: Option<Value>) -> Inputs {
        let mut inputs = base.clone();
        let fields = match self.place {
            Some(Place::Header) => Some(&mut inputs.headers),
            Some(_) => Some(&mut inputs.query),
            None => inputs.body.as_mut().and_then(|body| body.pointer_mut(&self.parent)?.as_object_mut()),
        };
        if let Some(fields) = fields {
            match value {
                Some(value) => fields.insert(self.name.clone(), value),
                None => fields.shift_remove(&self.name),
            };
        }
        inputs
    }
}

/// Outside JSON everything is text, so only a number or a boolean can have the wrong type there.
fn wrong_types(input: &Input, is_json: bool) -> Vec<Change> {
    let schema = &input.schema;
    let kinds = list(schema, "type").filter(|kind| *kind != "null").count();
    let mut changes = Vec::new();
    match schema_type(schema) {
        _ if kinds > 1 => {}
        JsonKind::Integer | JsonKind::Number | JsonKind::Boolean => changes.push(invalid("wrong_type", json!("text"))),
        JsonKind::Array | JsonKind::Object if is_json => changes.push(invalid("wrong_type", json!("text"))),
        JsonKind::String if is_json => changes.push(invalid("wrong_type", json!(12345))),
        _ => {}
    }
    // Next to an allowed value, so that no other rule can be what refuses it.
    let is_id = referent(&input.name).is_some() || plain(&input.name) == "id";
    if schema_type(schema) == JsonKind::Integer && kinds <= 1 && !is_id {
        let whole = bounds::within(schema, 1);
        changes.extend(crate::json::scalar(&format!("{whole}.5")).map(|value| invalid("fraction", value)));
    }
    let is_nullable =
        flag(schema, "nullable") || flag(schema, "x-nullable") || list(schema, "type").any(|t| t == "null");
    if is_json && input.required && !is_nullable && schema_type(schema) != JsonKind::Unknown {
        changes.push(invalid("null", Value::Null));
    }
    changes
}

/// A value of the right type that the schema's list, pattern or format rules out.
fn misfits(schema: &Value) -> Option<Change> {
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
fn limits(input: &Input, base: &Inputs, sampler: &Sampler<'_>) -> Vec<Change> {
    let (schema, name) = (&input.schema, plain(&input.name));
    let is_id = referent(&input.name).is_some() || name == "id" || sampler.own_id.contains(&name);
    let is_free = !is_id && !sampler.known.contains_key(&name) && !crate::secret::is_secret_name(&input.name);
    let mut changes = Vec::new();
    let mut add = |kind, detail: String, valid: bool, value: Option<Value>| {
        let is_wanted = !valid || (is_free && schema.get("enum").is_none());
        changes.extend(value.filter(|_| is_wanted).map(|value| Change { kind, detail, valid, value: Some(value) }));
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
            _ => list_of(size, input, valid, base, sampler),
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
        // So short a name may be taken.
        None if valid && is_label(&input.name) => return None,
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
