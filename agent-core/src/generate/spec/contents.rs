//! Fills a call's query, headers and body, creating the things that they refer to.

use std::collections::HashMap;

use serde_json::json;

use super::inputs::{Encoding, Inputs};
use super::names::{GENERIC_IDS, is_among, last_fixed, plain};
use super::obstacle::Obstacle;
use super::resources::{id_names, path_items};
use super::sample::Sampler;
use super::stage::{Binding, Source, Stage};
use super::suite::Context;
use crate::case::Method;
use crate::project::keywords::{list, members};
use crate::project::{Operation, Place, placeholders, route};

impl<'a> Stage<'a> {
    /// `subject` is the route of the thing that the case made for this call.
    pub(super) fn inputs(&mut self, operation: &'a Operation, subject: Option<&str>) -> Result<Inputs, Obstacle> {
        let context = self.context;
        if let Some(body) = context.login_body(operation) {
            return Ok(Inputs { body: Some(body), ..Inputs::default() });
        }
        let sampler = self.sampler(operation, subject)?;
        let inputs = Inputs::sample(context.project, operation, &sampler)?;
        self.serial |= sampler.fixed_id.get();
        if inputs.uploads() && Encoding::of(operation) != Some(Encoding::Multipart) {
            return Err(Obstacle::NoValue("body".to_owned()));
        }
        if inputs.uploads() && context.upload.is_none() {
            return Err(Obstacle::NoUpload);
        }
        // To add or change nothing would be a success that shows nothing.
        let adds = context.resources.creates(operation) && context.resources.product(operation).is_none();
        let edits = subject == Some(&route(&operation.path));
        let is_idle = inputs.body == Some(json!({}))
            && (adds || edits || [Method::PATCH, Method::DELETE].contains(&operation.method));
        let schema = operation.body.as_ref().filter(|_| is_idle).map(|body| sampler.chosen(&body.schema));
        match schema.as_ref().and_then(|schema| members(schema, "properties").next()) {
            Some((name, _)) => Err(Obstacle::NoValue(name.clone())),
            None => Ok(inputs),
        }
    }

    pub(super) fn plain_sampler(&self, operation: &Operation) -> Sampler<'a> {
        let bound = path_items(&operation.path).into_iter().filter_map(|(item, name)| {
            Some((plain(name), self.bindings.get(&item).filter(|binding| binding.creator.is_some())?.text.clone()))
        });
        // A bare `id` or `name` in a body is the body's own, not that of a parent in the path.
        let known: HashMap<_, _> = bound.filter(|(name, _)| !is_among(name, &GENERIC_IDS)).collect();
        Sampler {
            catalogue: &self.context.project.catalogue,
            known,
            given: self.context.given.clone(),
            own_id: Vec::new(),
            naming: false,
            suffix: self.suffix(),
            fixed_id: false.into(),
            made: 0.into(),
        }
    }

    /// Also creates what the body's fields refer to.
    fn sampler(&mut self, operation: &'a Operation, subject: Option<&str>) -> Result<Sampler<'a>, Obstacle> {
        let context = self.context;
        let own_id = match context.resources.product(operation) {
            Some(creator) => id_names(&creator.parameter, last_fixed(&creator.item)),
            None if context.resources.creates(operation) => id_names("id", last_fixed(&operation.path)),
            None => Vec::new(),
        };
        let mut known = self.plain_sampler(operation).known;
        let edited = subject.filter(|item| *item == route(&operation.path)).and_then(|item| self.bindings.get(item));
        if let Some(Binding { text, creator: Some(creator) }) = edited {
            // Changing the id would hide the thing from its clean-up.
            known.extend(
                id_names(&creator.parameter, last_fixed(&creator.item)).into_iter().map(|id| (id, text.clone())),
            );
        }
        let mut given_too = HashMap::new();
        let naming = edited.is_some() || !own_id.is_empty();
        for field in references(context, operation) {
            let name = plain(&field);
            let is_settled = known.contains_key(&name) || own_id.contains(&name) || context.given.contains_key(&name);
            if let Some(creator) = context.resources.referred_to(&field).filter(|_| !is_settled) {
                // When it cannot be created, an example may still do.
                self.bind(creator.operation, &creator.item, &creator.parameter, &[Source::Created]).ok();
                known.extend(self.bindings.get(&creator.item).map(|binding| (name, binding.text.clone())));
            }
        }
        if let Some((name, other)) = subject.and_then(|item| self.counterpart(operation, item)) {
            given_too.insert(plain(name), other);
        }
        self.samples += usize::from(naming);
        known.retain(|name, _| !given_too.contains_key(name));
        let given = context.given.clone().into_iter().chain(given_too).collect();
        Ok(Sampler { known, given, own_id, naming, ..self.plain_sampler(operation) })
    }

    /// A body below a thing that has a field for each parameter of the path, as in "make this issue depend on that
    /// one", names a second thing of the kind. Gives the field for its id, and that id.
    fn counterpart(&mut self, operation: &'a Operation, item: &str) -> Option<(&'a str, String)> {
        let (names, own) = (placeholders(&operation.path), self.bindings.get(item)?.clone());
        let schema = self.context.project.catalogue.resolve(&operation.body.as_ref()?.schema);
        let is_address = members(&schema, "properties").count() == names.len()
            && members(&schema, "properties").all(|(name, _)| names.contains(&name.as_str()));
        if !is_address || route(&operation.path) == item {
            return None;
        }
        let key = format!("another {item}");
        if !self.bindings.contains_key(&key) {
            self.create(own.creator?).ok()?;
            let other = self.bindings.insert(item.to_owned(), own)?;
            self.bindings.insert(key.clone(), other);
        }
        Some((names.last()?, self.bindings.get(&key)?.text.clone()))
    }
}

/// The fields that the body is going to have, and the required parameters.
fn references(context: &Context<'_>, operation: &Operation) -> Vec<String> {
    let required = operation.parameters_in(Place::Query).filter(|parameter| parameter.required);
    let mut names: Vec<String> = required.map(|parameter| parameter.name.clone()).collect();
    if let Some(body) = &operation.body {
        let fields = context.project.catalogue.fields_down_to(&body.schema, 3);
        let schema = context.project.catalogue.resolve(&body.schema);
        let example = body.example.as_ref().or(schema.get("example"));
        let is_sent = |name: &str| {
            list(&schema, "required").any(|required| required == name) || example.is_some_and(|e| e.get(name).is_some())
        };
        for (name, _) in members(&schema, "properties").filter(|(name, _)| is_sent(name)) {
            let below = [format!("$.{name}."), format!("$.{name}[*].")];
            let nested =
                fields.iter().filter(|f| f.required && below.iter().any(|p| f.path == format!("{p}{}", f.name)));
            names.extend(std::iter::once(name.clone()).chain(nested.map(|field| field.name.clone())));
        }
    }
    names
}
