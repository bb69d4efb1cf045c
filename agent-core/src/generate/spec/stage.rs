//! The steps that prepare for a call: each id of its path is given by the user, created, or taken from an example.
//!
//! This is where the promise is kept that a case changes only what it created.

use indexmap::IndexMap;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::inputs::Inputs;
use super::names::{GENERIC_IDS, is_among, last_fixed, plain, singular};
use super::obstacle::Obstacle;
use super::resources::{Creator, IdSource, own_fields, path_items};
use super::sample::UNIQUE;
use super::suite::Context;
use crate::case::Method;
use crate::case::{Action, As, Capture, Step};
use crate::check::Subject;
use crate::project::keywords::list;
use crate::project::{Operation, Place, route};
use crate::template::as_text;
use crate::words::split_words;

const LONGEST_CHAIN: usize = 6;
/// Actions after which a thing, or a copy of it, is no longer where its clean-up looks.
const DISPLACING: [&str; 7] = ["rename", "transfer", "move", "fork", "clone", "copy", "duplicate"];

/// Where the value of a path parameter may come from, in order of preference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Given,
    Created,
    Example,
}

#[derive(Clone)]
pub(super) struct Binding<'a> {
    /// As it goes into a request's target.
    pub text: String,
    /// The case made it.
    pub creator: Option<&'a Creator<'a>>,
}

/// A request that is ready to be sent, or to be varied.
#[derive(Clone)]
pub(super) struct Call<'a> {
    pub operation: &'a Operation,
    pub target: String,
    pub inputs: Inputs,
    /// The route of the innermost thing in its path, if the case made that.
    pub subject: Option<String>,
}

impl Call<'_> {
    /// The route of the thing that the case made and that this call edits.
    pub(super) fn edited(&self) -> Option<&str> {
        let is_edit = [Method::PUT, Method::PATCH].contains(&self.operation.method);
        self.subject.as_deref().filter(|item| is_edit && *item == route(&self.operation.path))
    }
}

#[derive(Clone)]
pub(super) struct Stage<'a> {
    pub context: &'a Context<'a>,
    pub steps: Vec<Step>,
    /// By the route of the thing: `/books/{}`.
    pub bindings: IndexMap<String, Binding<'a>>,
    /// Why the case must not run as it stands.
    pub hold: Option<Obstacle>,
    pub serial: bool,
    pub writes: bool,
    depth: usize,
    /// How many things have been named so far.
    pub samples: usize,
}

impl<'a> Stage<'a> {
    pub(super) fn new(context: &'a Context<'a>) -> Self {
        let (steps, bindings) = Default::default();
        Self { context, steps, bindings, hold: None, serial: false, writes: false, depth: 0, samples: 0 }
    }

    /// Adds the steps that the operation depends on, and gives its request.
    pub(super) fn prepare(&mut self, operation: &'a Operation) -> Result<Call<'a>, Obstacle> {
        let context = self.context;
        if context.project.excludes(operation) {
            return Err(Obstacle::Excluded);
        }
        let subject = self.bind_path(operation)?;
        let inputs = self.inputs(operation, subject.as_deref())?;
        Ok(Call { operation, target: self.target(operation), inputs, subject })
    }

    fn bind_path(&mut self, operation: &'a Operation) -> Result<Option<String>, Obstacle> {
        let resources = &self.context.resources;
        let mut items = path_items(&operation.path);
        let product = resources.product(operation);
        if let Some(IdSource::Path) = product.map(|creator| &creator.id) {
            items.pop();
        }
        // A parameter with a list of values chooses a kind of request, and names no thing.
        items.retain(|(item, name)| {
            let Some(text) = self.listed_value(operation, name) else { return true };
            self.bindings.insert(item.clone(), Binding { text, creator: None });
            false
        });
        let is_harmless = self.context.is_harmless(operation);
        let innermost: &[Source] = match product.and_then(|creator| resources.deleter(&creator.item)) {
            _ if is_harmless => &[Source::Given, Source::Created, Source::Example],
            Some(_) => &[Source::Given, Source::Created],
            None if resources.creates(operation) => &[Source::Created, Source::Given],
            None if items.is_empty() => return Err(Obstacle::NotOurs),
            None => &[Source::Created],
        };
        let outer = if is_harmless { innermost } else { &[Source::Given, Source::Created] };
        let Some(((item, name), parents)) = items.split_last() else { return Ok(None) };
        if innermost == [Source::Created] && resources.creator(item, name).is_none() {
            return Err(Obstacle::NotOurs);
        }
        // The innermost first: whatever creates it decides what its parents may be.
        let own = self.bind(operation, item, name, innermost);
        parents.iter().try_for_each(|(item, name)| self.bind(operation, item, name, outer))?;
        own?;
        let is_ours = self.bindings.get(item).is_some_and(|binding| binding.creator.is_some());
        if innermost == [Source::Created] && !is_ours {
            return Err(Obstacle::NotOurs);
        }
        Ok(is_ours.then(|| item.clone()))
    }

    pub(super) fn bind(
        &mut self,
        operation: &Operation,
        item: &str,
        name: &str,
        sources: &[Source],
    ) -> Result<(), Obstacle> {
        if self.bindings.contains_key(item) {
            return Ok(());
        }
        let qualified = format!("{}_{name}", singular(last_fixed(item)));
        let mut outcome = Err(Obstacle::NoId(if is_among(name, &GENERIC_IDS) { &qualified } else { name }.to_owned()));
        for source in sources {
            let text = match (source, self.context.resources.creator(item, name)) {
                (Source::Given, _) => {
                    [&qualified, name].iter().find_map(|name| self.context.given.get(&plain(name))).map(|given| {
                        if plain(name).ends_with("path") { given.replace('}', ":path}") } else { given.clone() }
                    })
                }
                (Source::Example, _) => self.example(operation, name),
                (Source::Created, Some(creator)) => {
                    let mut attempt = self.clone();
                    outcome = attempt.create(creator).map(|_| attempt);
                    // An example is better than a case that is skipped.
                    if outcome.as_ref().is_ok_and(|attempt| attempt.hold.is_none()) {
                        break;
                    }
                    None
                }
                (Source::Created, None) => None,
            };
            if let Some(text) = text {
                self.bindings.insert(item.to_owned(), Binding { text, creator: None });
                return Ok(());
            }
        }
        *self = outcome?;
        Ok(())
    }

    fn listed_value(&self, operation: &Operation, name: &str) -> Option<String> {
        let parameter = operation.parameters_in(Place::Path).find(|parameter| parameter.name == name)?;
        list(&self.context.project.catalogue.resolve(&parameter.schema), "enum").next().and_then(segment)
    }

    fn example(&self, operation: &Operation, name: &str) -> Option<String> {
        let parameter = operation.parameters_in(Place::Path).find(|parameter| parameter.name == name)?;
        let schema = self.context.project.catalogue.resolve(&parameter.schema);
        let of_schema = || schema.get("example").or(list(&schema, "examples").next()).or(schema.get("default"));
        segment(parameter.example.as_ref().or_else(of_schema)?)
    }

    /// Adds the step that makes one more such thing, and gives the request that it sends.
    pub(super) fn create(&mut self, creator: &'a Creator<'a>) -> Result<Call<'a>, Obstacle> {
        if self.depth >= LONGEST_CHAIN {
            return Err(Obstacle::NoId(creator.parameter.clone()));
        }
        self.depth += 1;
        let call = self.prepare(creator.operation)?;
        self.depth -= 1;
        let step = self.step(&call, true, Some(creator));
        self.steps.push(step);
        Ok(call)
    }

    /// The step for a call, with the clean-up of what it makes. One that is `expected` to be refused has that too, in
    /// case the server takes it.
    pub(super) fn step(&mut self, call: &Call<'a>, expected: bool, creator: Option<&'a Creator<'a>>) -> Step {
        let (context, operation) = (self.context, call.operation);
        let upload = context.upload.as_deref().unwrap_or_default();
        let mut step = Step::new(Action::Request(Box::new(call.inputs.request(operation, &call.target, upload))));
        self.writes |= !context.is_read(operation);
        if context.login_body(operation).is_some() {
            step.identity = Some(As::Named("anonymous".to_owned()));
        } else if operation.secured && !context.has_credentials {
            self.hold.get_or_insert(Obstacle::NoIdentity);
        }
        if let Some(creator) = creator.or(context.resources.product(operation)).or(self.renamed_by(call)) {
            self.adopt(&mut step, call, creator);
            if !expected && step.cleanup.is_none() {
                step.captures.clear();
            }
        }
        let displaces =
            split_words(last_fixed(&operation.path)).iter().any(|word| is_among(&singular(word), &DISPLACING));
        let goes_with_parent = call.subject.is_some() && !context.resources.stands_alone(operation);
        let lingers = context.resources.creates(operation) && step.cleanup.is_none() && !goes_with_parent;
        if expected && !context.is_harmless(operation) && (lingers || displaces) && !context.leave_data {
            self.hold.get_or_insert(Obstacle::LeavesData(operation.request()));
        }
        step
    }

    /// The creator of the call's subject, when its id is a slug that an edit may change and the response tells.
    fn renamed_by(&self, call: &Call<'a>) -> Option<&'a Creator<'a>> {
        let creator =
            self.bindings.get(call.edited()?)?.creator.filter(|creator| plain(&creator.parameter).ends_with("slug"))?;
        let shown = own_fields(&self.context.project.catalogue, call.operation, last_fixed(&creator.item));
        matches!(&creator.id, IdSource::Response(id) if shown.iter().any(|field| field.path == id.to_string()))
            .then_some(creator)
    }

    /// Captures the new thing's id, and registers its deletion.
    fn adopt(&mut self, step: &mut Step, call: &Call<'a>, creator: &'a Creator<'a>) {
        let name = self.new_name(creator);
        let mut captured = |from: Subject, regex: Option<&str>| {
            let from = from.into();
            step.captures.push(Capture {
                name: name.clone(),
                from,
                regex: regex.map(str::to_owned),
                secret: false,
                when: Vec::new(),
                optional: false,
            });
            format!("${{{name}}}")
        };
        let text = match &creator.id {
            IdSource::Response(path) => Some(captured(Subject::Path(path.clone()), None)),
            IdSource::Location => Some(captured(Subject::Header("Location".to_owned()), Some("([^/]+)/?$"))),
            IdSource::Body(field) => {
                call.inputs.body.as_ref().and_then(|body| body.get(field)?.as_str()).map(str::to_owned)
            }
            IdSource::Path => call.target.trim_end_matches('/').rsplit('/').next().map(str::to_owned),
        };
        // A name that is not unique to this execution could be somebody else's.
        let is_ours = |text: &String| !step.captures.is_empty() || (text.contains(UNIQUE) && text.is_ascii());
        let Some(text) = text.filter(is_ours) else { return };
        self.bindings.insert(creator.item.clone(), Binding { text, creator: Some(creator) });
        let deleter = self.context.resources.deleter(&creator.item).filter(|deleter| {
            let items = path_items(&deleter.path);
            let by_that_id =
                |name| self.context.resources.creator(&creator.item, name).is_some_and(|c| c.id == creator.id);
            items.iter().all(|(item, _)| self.bindings.contains_key(item))
                && items.last().is_some_and(|(_, name)| by_that_id(name))
                && !self.context.project.excludes(deleter)
        });
        step.cleanup = deleter.and_then(|deleter| {
            let inputs = Inputs::sample(self.context.project, deleter, &self.plain_sampler(deleter)).ok()?;
            let request = Inputs { body: None, ..inputs }.request(deleter, &self.target(deleter), "");
            Some(Box::new(Step::new(Action::Request(Box::new(request)))))
        });
    }

    fn new_name(&self, creator: &Creator<'_>) -> String {
        let kind = singular(last_fixed(&creator.item));
        let stem = format!("new_{}", if kind.is_empty() { "item" } else { &kind });
        // `new_token` would be taken for a secret and hidden.
        let stem = if crate::secret::is_secret_name(&stem) { format!("{stem}_id") } else { stem };
        let is_taken =
            |name: &String| self.steps.iter().flat_map(|step| &step.captures).any(|taken| taken.name == *name);
        std::iter::once(stem.clone())
            .chain((2..).map(|n| format!("{stem}_{n}")))
            .find(|name| !is_taken(name))
            .unwrap_or(stem)
    }

    /// The operation's path with what is bound. A name that the caller chooses is new.
    pub(super) fn target(&self, operation: &Operation) -> String {
        let chosen = self.context.resources.product(operation).filter(|creator| creator.id == IdSource::Path);
        let mut pieces = operation.path.split('{');
        let mut target = fixed_text(pieces.next().unwrap_or_default());
        for (piece, (item, _)) in pieces.zip(path_items(&operation.path)) {
            match self.bindings.get(&item).filter(|_| chosen.is_none_or(|creator| creator.item != item)) {
                Some(binding) => target.push_str(&binding.text),
                None => target.extend([UNIQUE, &self.suffix()]),
            }
            target.push_str(&fixed_text(piece.split_once('}').map_or(piece, |(_, rest)| rest)));
        }
        target
    }

    pub(super) fn suffix(&self) -> String {
        if self.samples > 1 { self.samples.to_string() } else { String::new() }
    }
}

/// A value from the spec as one segment of a path.
fn segment(value: &Value) -> Option<String> {
    const KEPT: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    let text = as_text(value.clone());
    let is_usable = (value.is_string() || value.is_number()) && !["", ".", "..", "string"].contains(&text.as_str());
    is_usable.then(|| utf8_percent_encode(&text, KEPT).to_string())
}

/// A `$` before a parameter must not join the `${` of its variable.
fn fixed_text(text: &str) -> String {
    let text = text.replace(' ', "%20");
    text.strip_suffix('$').map_or(text.clone(), |head| format!("{head}%24"))
}
