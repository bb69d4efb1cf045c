//! Fills a call's query, headers and body, creating the things that they refer to.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::addresses::{Address, in_path};
use super::binding::Source;
use super::changes;
use super::context::Context;
use super::inputs::{Encoding, Inputs};
use super::lexicon::WORDS;
use super::names::{is_id, one_id, plain, referent};
use super::obstacle::Obstacle;
use super::roles::Role;
use super::sample::{Sampler, example_in};
use super::stage::{Binding, Stage};
use crate::case::Method;
use crate::json::JsonKind;
use crate::project::keywords::{list, members};
use crate::project::{Field, Operation, Place, placeholders, route, schema_type};

impl<'a> Stage<'a> {
    /// `subject` is the thing that the case made for this call.
    pub(super) fn inputs(
        &mut self,
        operation: &'a Operation,
        subject: Option<&str>,
        role: Role,
    ) -> Result<Inputs, Obstacle> {
        let context = self.context;
        if let Some(body) = context.login_body(operation) {
            return Ok(Inputs { body: Some(body), ..Inputs::default() });
        }
        let sampler = self.sampler(operation, subject, role)?;
        let mut inputs = Inputs::sample(context.project, operation, &sampler)?;
        if let Some(first) = subject.and_then(|item| self.made_with(item))
            && role == Role::Update
        {
            changes::differ(&sampler, operation, &mut inputs, first);
        }
        self.serial |= sampler.fixed_id.get();
        if inputs.uploads() && Encoding::of(operation) != Some(Encoding::Multipart) {
            return Err(Obstacle::NoValue("body".to_owned()));
        }
        if inputs.uploads() && context.upload.is_none() {
            return Err(Obstacle::NoUpload);
        }
        // To add or change nothing would be a success that shows nothing.
        let adds = context.resources.creates(operation) && context.resources.product(operation).is_none();
        let edits = role == Role::Update;
        let is_idle = inputs.body == Some(json!({}))
            && (adds || edits || [Method::PATCH, Method::DELETE].contains(&operation.method));
        let schema = operation.body.as_ref().filter(|_| is_idle).map(|body| sampler.chosen(&body.schema));
        match schema.as_ref().and_then(|schema| members(schema, "properties").next()) {
            Some((name, _)) if edits || context.resources.field_address(operation).is_none() => {
                Err(Obstacle::NoValue(name.clone()))
            }
            _ => Ok(self.addressed(operation, inputs)),
        }
    }

    /// With the id in the field that names the operation's subject, in the form that the field has.
    fn addressed(&self, operation: &Operation, mut inputs: Inputs) -> Inputs {
        let Some(address) = self.context.resources.field_address(operation) else { return inputs };
        let Some(Binding { text, .. }) = self.bindings.get(&address.item) else { return inputs };
        let schema = self.context.schema_of(operation, address);
        let catalogue = &self.context.project.catalogue;
        let one = |schema: &Value| match schema_type(&catalogue.resolve(schema)) {
            JsonKind::String if crate::template::is_one_placeholder(text) => json!(text.replace('}', ":string}")),
            JsonKind::Integer => crate::json::scalar(text).filter(Value::is_number).unwrap_or(json!(text)),
            _ => json!(text),
        };
        let value = schema.get("items").map_or_else(|| one(&schema), |items| json!([one(items)]));
        inputs.set(operation, &address.name, value);
        inputs
    }

    pub(super) fn plain_sampler(&self, operation: &Operation) -> Sampler<'a> {
        let bound = in_path(&operation.path).into_iter().filter_map(|Address { item, name }| {
            Some((plain(&name), self.bindings.get(&item).filter(|own| own.creator().is_some())?.text.clone()))
        });
        // A bare `id` or `name` in a body is the body's own, not that of a parent in the path.
        let mut known: HashMap<_, _> = bound.filter(|(name, _)| !WORDS.generic_ids.has(name)).collect();
        if let Some(Address { item, name }) = self.context.resources.field_address(operation) {
            known.extend(self.bindings.get(item).map(|own| (plain(name), own.text.clone())));
        }
        Sampler {
            catalogue: &self.context.project.catalogue,
            known,
            given: self.context.given.clone(),
            own_id: Vec::new(),
            naming: None,
            acts: false,
            suffix: self.suffix(),
            fixed_id: false.into(),
            made: 0.into(),
        }
    }

    /// Also creates what the body's fields refer to.
    fn sampler(
        &mut self,
        operation: &'a Operation,
        subject: Option<&str>,
        role: Role,
    ) -> Result<Sampler<'a>, Obstacle> {
        let context = self.context;
        let (mut naming, mut own_id) = (None, Vec::new());
        let mut known = self.plain_sampler(operation).known;
        if role == Role::Create {
            let (noun, ids) = context.naming(operation);
            (naming, own_id) = (Some(noun), ids);
        } else if let Some(creator) = subject.and_then(|item| self.creator_of(item)).filter(|_| role == Role::Update) {
            naming = Some(creator.noun.clone());
            // Changing an id would hide the thing from its clean-up.
            for other in context.resources.made_by(creator.operation) {
                let text = self.bindings.get(&other.address.item).map(|own| &own.text);
                known.extend(other.id_names().into_iter().filter_map(|id| Some((id, text?.clone()))));
            }
        }
        let mut given_too = HashMap::new();
        let mut used = Vec::new();
        for (field, has_example) in references(context, operation) {
            let name = plain(&one_id(&field.name));
            let is_settled = known.contains_key(&name) || own_id.contains(&name) || context.given.contains_key(&name);
            if !is_settled && !known.contains_key(&plain(&field.name)) {
                known.extend(self.refer(operation, &field, has_example, &mut used).map(|text| (name, text)));
            }
        }
        if let Some((name, other)) = subject.and_then(|item| self.counterpart(operation, item)) {
            given_too.insert(plain(name), other);
        }
        self.samples += usize::from(naming.is_some());
        known.retain(|name, _| !given_too.contains_key(name));
        let given = context.given.clone().into_iter().chain(given_too).collect();
        let acts = naming.is_none() && !context.is_harmless(operation);
        Ok(Sampler { known, given, own_id, naming, acts, ..self.plain_sampler(operation) })
    }

    /// The id of a thing for the field: a new one, or for a read one from a list. `used` has the kinds that earlier
    /// fields took, since `from` and `to` must differ. With none, an example may still do.
    fn refer(
        &mut self,
        operation: &Operation,
        field: &Field,
        has_example: bool,
        used: &mut Vec<String>,
    ) -> Option<String> {
        let context = self.context;
        let made = context.resources.referred_to(field).filter(|creator| creator.operation.id != operation.id);
        let made = made.and_then(|creator| {
            let (item, mut attempt) = (&creator.address.item, self.clone());
            if used.contains(item) {
                attempt.bindings.shift_remove(item);
            }
            attempt.bind(creator.operation, &creator.address, &[Source::Created]).ok()?;
            let text = attempt.bindings.get(item).filter(|own| !own.may_be_somebodys())?.text.clone();
            // What exists is better than a case that is skipped.
            (attempt.hold == self.hold || !has_example).then_some(())?;
            used.push(item.clone());
            *self = attempt;
            Some(text)
        });
        let made = made.or_else(|| {
            let address = Address::of_field(&format!("/{}", referent(&one_id(&field.name))?), &field.name);
            let mut attempt = self.clone();
            let binding = attempt.by_flow(&address, &[&one_id(&field.name)], false)?;
            (context.is_harmless(operation) || !binding.may_be_somebodys()).then_some(())?;
            *self = attempt;
            Some(binding.text)
        });
        made.or_else(|| {
            let kind = referent(&one_id(&field.name)).filter(|_| context.is_harmless(operation) && !has_example)?;
            self.look_up(operation, &Address::of_field(&format!("/{kind}"), &field.name))
        })
    }

    /// A body below a thing that has a field for each parameter of the path, as in "make this issue depend on that
    /// one", names a second thing of the kind. Gives the field for its id, and that id.
    fn counterpart(&mut self, operation: &'a Operation, item: &str) -> Option<(&'a str, String)> {
        let (names, own) = (placeholders(&operation.path), self.bindings.get(item)?.clone());
        let schema = self.context.project.catalogue.resolve(&operation.body.as_ref()?.schema);
        let is_address = members(&schema, "properties").count() == names.len()
            && members(&schema, "properties").all(|(name, _)| names.contains(&name.as_str()));
        if !is_address || names.is_empty() || route(&operation.path) == item {
            return None;
        }
        let key = format!("another {item}");
        if !self.bindings.contains_key(&key) {
            self.create(own.creator()?).ok()?;
            let other = self.bindings.insert(item.to_owned(), own)?;
            self.bindings.insert(key.clone(), other);
        }
        Some((names.last()?, self.bindings.get(&key)?.text.clone()))
    }
}

/// The required parameters and the fields that the body is going to have, each with whether it has an example.
fn references(context: &Context<'_>, operation: &Operation) -> Vec<(Field, bool)> {
    let catalogue = &context.project.catalogue;
    let has_example = |schema: &Value| example_in(schema).is_some();
    let required =
        operation.parameters_in(Place::Query).filter(|parameter| parameter.required && is_id(&parameter.name));
    let mut all: Vec<_> = required
        .map(|own| {
            (Field { name: own.name.clone(), ..Field::default() }, own.example.is_some() || has_example(&own.schema))
        })
        .collect();
    let Some(body) = &operation.body else { return all };
    let (fields, schema) = (catalogue.fields_down_to(&body.schema, 3), catalogue.resolve(&body.schema));
    let example = body.example.as_ref().or(schema.get("example"));
    for (name, own) in members(&schema, "properties") {
        let (own, is_shown) = (catalogue.resolve(own), example.is_some_and(|example| example.get(name).is_some()));
        let is_sent = is_shown || list(&schema, "required").any(|required| required == name);
        if is_sent && !crate::project::keywords::flag(&own, "readOnly") {
            let places = ["$".to_owned(), format!("$.{name}"), format!("$.{name}[*]")];
            let is_it = |field: &&Field| {
                let place = places.iter().position(|place| field.path == format!("{place}.{}", field.name));
                place.is_some_and(|place| if place == 0 { field.name == *name } else { field.required })
            };
            all.extend(fields.iter().filter(is_it).map(|field| (field.clone(), is_shown || has_example(&own))));
        }
    }
    all
}
