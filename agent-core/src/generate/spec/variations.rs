//! Requests that differ from a valid one in one way: on each side of a limit, or plainly wrong.

use serde_json::{Value, json};

use super::changes;
use super::context::Context;
use super::fresh::{UNLIKELY_ID, is_fresh};
use super::inputs::{Encoding, Inputs, is_ours_to_send};
use super::lexicon::WORDS;
use super::misfits::{limits, misfits, wrong_types};
use super::names::{is_free_text, is_id, is_state, last_fixed, plain};
use super::roles::Role;
use super::sample::{Sampler, Slot};
use super::stage::Call;
use super::text::format_of;
use crate::case::Method;
use crate::json::JsonKind;
use crate::project::keywords::{flag, list, members};
use crate::project::{Place, Project, schema_type};
use crate::secret::is_secret_name;

const DEEPEST: usize = 3;
/// Optional fields with no rule but their type are much alike, so only the first few get a wrong one.
const PLAIN_OPTIONAL_FIELDS: usize = 4;
/// Optional fields that are tried with a value of their own.
const PROBES: usize = 8;
/// Fields of text that are tried empty.
const EMPTY_TEXTS: usize = 3;

/// What a healthy service does with a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stance {
    Accepts,
    Refuses,
    /// It should refuse, and many take it. With the key of the phrase for the note.
    Tolerable(&'static str),
    /// The spec allows it, and a rule that the spec does not state may not.
    Open,
}

use Stance::{Accepts, Open, Refuses, Tolerable};

pub(super) struct Variation {
    /// The key of the phrase that names it.
    pub kind: &'static str,
    pub field: String,
    pub detail: String,
    pub stance: Stance,
    /// A refusal with 404 would be about this input: it is an id, or chooses a page.
    pub may_be_absent: bool,
    pub inputs: Inputs,
}

/// A parameter, or a field of the body.
pub(super) struct Input {
    /// `None` for the body.
    pub place: Option<Place>,
    /// In the body: the JSON pointer of its object.
    pub parent: String,
    pub name: String,
    pub schema: Value,
    pub required: bool,
}

/// What to put in an input's place; no value takes it out.
pub(super) struct Change {
    pub kind: &'static str,
    pub detail: String,
    pub stance: Stance,
    pub value: Option<Value>,
}

pub(super) fn change(kind: &'static str, stance: Stance, value: Value) -> Change {
    Change { kind, detail: value.to_string(), stance, value: Some(value) }
}

/// `first` is the request that created the thing which `call` is about.
pub(super) fn of(
    context: &Context<'_>,
    call: &Call<'_>,
    first: Option<&Inputs>,
    sampler: &Sampler<'_>,
) -> Vec<Variation> {
    let operation = call.operation;
    let (is_json, is_harmless) = (Encoding::of(operation) == Some(Encoding::Json), context.is_harmless(operation));
    let refuses = operation.responses.iter().any(|r| ["400", "422", "4XX"].contains(&r.status.as_str()));
    let address = context.resources.field_address(operation).filter(|_| !is_harmless);
    let takes_probes =
        matches!(call.role, Role::Create | Role::Update) || (is_harmless && context.login_body(operation).is_none());
    let (mut variations, mut plain_optional, mut probes, mut empties) = (Vec::new(), 0, 0, 0);
    // Without its id, or with another, a write could reach any record.
    let all = inputs(context.project, call, sampler);
    for input in all.iter().filter(|input| address.is_none_or(|own| own.name != input.name)) {
        let mut changes: Vec<Change> = limits(input, call, sampler);
        // `dictType` beside `/dict-type/create`: a value of an allowed length need not name one.
        if context.resources.makers.keys().any(|family| last_fixed(family) == plain(&input.name)) {
            changes.iter_mut().filter(|own| own.stance == Accepts).for_each(|own| own.stance = Open);
        }
        changes.extend(misfits(&input.schema));
        plain_optional += usize::from(changes.is_empty() && !input.required);
        if input.required || !changes.is_empty() || plain_optional <= PLAIN_OPTIONAL_FIELDS {
            let of_type = wrong_types(input, is_json && input.place.is_none(), sampler);
            changes.splice(0..0, of_type);
        }
        if input.required {
            changes.insert(0, Change { kind: "missing", detail: String::new(), stance: Refuses, value: None });
        }
        let is_reference = is_id(&input.name) || sampler.known.contains_key(&plain(&input.name));
        changes.extend(unknown(input).filter(|_| is_reference && (call.role != Role::Action || is_harmless)));
        let probe = probe(input, call, first, sampler).filter(|_| takes_probes && probes < PROBES);
        probes += usize::from(probe.is_some());
        changes.extend(probe);
        let empty = empty_text(input, sampler).filter(|_| takes_probes && !is_reference && empties < EMPTY_TEXTS);
        empties += usize::from(empty.is_some());
        changes.extend(empty);
        changes.retain(|change| is_harmless || is_safe(input, change, call, sampler));
        variations.extend(changes.into_iter().map(|Change { kind, detail, stance, value }| {
            // A parameter that cannot be read is commonly ignored. That is wrong where the spec has a rule and a refusal.
            let is_promised = refuses && !["wrong_type", "fraction"].contains(&kind);
            let is_ignorable = input.place.is_some() && !input.required && !is_promised;
            let stance =
                if is_ignorable && !matches!(stance, Accepts | Open) { Tolerable("ignores_parameter") } else { stance };
            let mut base = call.inputs.clone();
            if kind == "probe" && operation.method == Method::PATCH {
                // Alone, so that the read shows whether the other fields were left as they were.
                let optional =
                    all.iter().filter(|own| !own.required && own.parent == input.parent && !is_id(&own.name));
                let optional = optional.filter(|own| address.is_none_or(|address| address.name != own.name));
                base = optional.fold(base, |base, own| own.set(&base, None));
            }
            let field = format!("{}/{}", input.parent, input.name).trim_start_matches('/').replace('/', ".");
            let may_be_absent = is_reference || input.place.is_some();
            Variation { kind, field, detail, stance, may_be_absent, inputs: input.set(&base, value) }
        }));
    }
    if let (Some(body), Some(Value::Object(sent)), true) = (&operation.body, &call.inputs.body, is_json) {
        let whole = |kind, stance, inputs| Variation {
            kind,
            field: String::new(),
            detail: String::new(),
            stance,
            may_be_absent: false,
            inputs,
        };
        if sampler.chosen(&body.schema).get("additionalProperties") == Some(&json!(false)) {
            let more = sent.clone().into_iter().chain([("not_in_the_spec".to_owned(), json!(1))]).collect();
            let inputs = Inputs { body: Some(more), ..call.inputs.clone() };
            variations.push(whole("unknown_field", Tolerable("ignores_field"), inputs));
        }
        // A service that reads it as an empty body would have no id to go by.
        if address.is_none() {
            let needs_body = all.iter().any(|input| input.place.is_none() && input.required);
            let inputs = Inputs { raw: Some("{\"cut\": ".to_owned()), ..call.inputs.clone() };
            variations.push(whole("malformed", if needs_body { Refuses } else { Tolerable("ignores_body") }, inputs));
        }
    }
    variations
}

/// Whether a service that takes the request still touches only the case's own thing, and its clean-up still finds it.
fn is_safe(input: &Input, change: &Change, call: &Call<'_>, sampler: &Sampler<'_>) -> bool {
    let value = change.value.as_ref().filter(|value| !value.is_null());
    if sampler.own_id.contains(&plain(&input.name)) {
        return call.role == Role::Create && value.is_none_or(|value| is_fresh(value) && change.kind != "probe");
    }
    match value {
        // So plain a name may be taken.
        Some(value) if sampler.is_key(&input.name) => {
            is_fresh(value) || *value == UNLIKELY_ID || change.stance == Refuses
        }
        // An action goes to whichever record the id names.
        _ => call.role != Role::Action || !is_id(&input.name) || input.required && value.is_none(),
    }
}

/// For a required input: an id that nothing has.
fn unknown(input: &Input) -> Option<Change> {
    let value = super::cases::unlikely_id(&input.name, &input.schema)?;
    let value =
        if schema_type(&input.schema) == JsonKind::String { json!(value) } else { crate::json::scalar(&value)? };
    input.required.then(|| change("unknown_reference", Tolerable("takes_unknown_id"), value))
}

/// For a field of the body whose schema does not rule the empty text out.
fn empty_text(input: &Input, sampler: &Sampler<'_>) -> Option<Change> {
    let has_rule = ["enum", "const", "pattern", "minLength"].iter().any(|rule| input.schema.get(rule).is_some())
        || !format_of(&input.name, &input.schema).is_empty();
    let is_text = input.place.is_none() && schema_type(&input.schema) == JsonKind::String;
    (is_text && !has_rule && !sampler.is_key(&input.name) && !is_secret_name(&input.name) && !is_free_text(&input.name))
        .then(|| change("at_extreme", Open, json!("")))
}

/// A valid value for an optional field that the happy path does without, or that a PATCH can change alone.
fn probe(input: &Input, call: &Call<'_>, first: Option<&Inputs>, sampler: &Sampler<'_>) -> Option<Change> {
    let (name, schema) = (input.name.as_str(), &input.schema);
    let is_sent = call.inputs.own_fields().any(|(own, _)| own == name);
    // Nothing may make the service call another one, or reach beyond the case's thing.
    let is_risky = ["url", "uri", "hostname", "binary"].contains(&format_of(name, schema).as_str())
        || WORDS.far_reaching.is_in(name)
        || is_secret_name(name);
    let is_structure = schema_type(schema) == JsonKind::Object || input.place == Some(Place::Header);
    let is_paging = !matches!(call.role, Role::Create | Role::Update)
        && [&WORDS.page, &WORDS.size, &WORDS.offset].iter().any(|names| names.has(name));
    let is_left_out = input.required || is_risky || is_structure || is_paging || is_id(name) || is_state(name);
    if is_left_out || input.parent != call.inputs.own_pointer() || (is_sent && call.operation.method != Method::PATCH) {
        return None;
    }
    let mut value = sampler.value(Slot { name, schema, example: None, depth: 1 }).ok()?;
    // A value that the thing has already would not show that it is lost.
    let held = first.and_then(|first| first.own_fields().find(|(own, _)| *own == name)).map(|(_, value)| value);
    if held.or(schema.get("default")).map_or(value == false, |held| crate::json::same(held, &value)) {
        value = changes::other_than(sampler, name, schema, &value)?;
    }
    Some(change("probe", Open, value))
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
