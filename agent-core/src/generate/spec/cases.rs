//! The cases of one operation: its happy path and conformance, then one for each way to get it wrong.

use std::fmt::Display;

use super::names::{is_among, last_fixed};
use super::obstacle::Obstacle;
use super::resources::{id_names, path_items};
use super::sample::{Sampler, UNIQUE, UNLIKELY_ID, UNLIKELY_UUID};
use super::stage::{Binding, Call, Stage};
use super::suite::Context;
use super::{SAY, bounds, checks, variations};
use crate::case::Method;
use crate::case::{As, Case, Step};
use crate::json::JsonKind;
use crate::project::keywords::string;
use crate::project::{Operation, Place, route, schema_type};

const INVALID: [u16; 2] = [400, 422];

/// A call that is ready to succeed, and the cases made from it so far.
pub(super) struct Designer<'a> {
    pub context: &'a Context<'a>,
    /// The call's things exist, and nothing has been done to them.
    pub fresh: Stage<'a>,
    /// They are in the state that the call needs.
    pub ready: Stage<'a>,
    pub call: Call<'a>,
    pub cases: Vec<Case>,
}

/// The cases, and why the happy path is not among those that run.
pub(super) fn design<'a>(context: &'a Context<'a>, operation: &'a Operation) -> (Vec<Case>, Option<Obstacle>) {
    let prepared = || {
        let mut fresh = Stage::new(context);
        let call = fresh.prepare(operation)?;
        let mut ready = fresh.clone();
        ready.make_ready(&call)?;
        Ok(Designer { context, fresh, ready, call, cases: Vec::new() })
    };
    let mut designer = match prepared() {
        Ok(designer) => designer,
        Err(obstacle) => return (Vec::new(), Some(obstacle)),
    };
    let hold = designer.happy_path();
    designer.conformance();
    designer.listing();
    designer.variations();
    designer.unknown_id();
    designer.credentials();
    designer.another_user();
    designer.unknown_user();
    designer.wrong_states();
    designer.idempotency();
    // After the happy path, more skipped cases would only repeat its reason.
    let cases = designer.cases.into_iter().enumerate().filter(|(number, case)| *number == 0 || case.skip.is_none());
    (cases.map(|(_, case)| case).collect(), hold)
}

impl<'a> Designer<'a> {
    pub(super) fn operation(&self) -> &'a Operation {
        self.call.operation
    }

    /// Makes a case of the stage's steps. `kind` is its tag, and `key` the phrase that names it.
    pub(super) fn add(&mut self, stage: Stage<'a>, kind: &str, key: &str, values: &[(&str, &dyn Display)]) {
        let context = self.context;
        let name = format!("{} {}", self.operation().request(), SAY.say(context.lang, key, values));
        let mut used: Vec<String> = stage.steps.iter().flat_map(Step::inputs).collect();
        used.retain(|name| !crate::secret::is_secret_name(name));
        self.cases.push(Case {
            name: crate::text::printable(&name).replace(['\n', '\t'], " "),
            tags: ["spec", kind, if stage.writes { "write" } else { "read" }].map(str::to_owned).to_vec(),
            identity: context.stand_in.map(|name| As::Named(name.to_owned())),
            skip: stage.hold.map(|hold| format!("{}; {}", hold.reason(context.lang), hold.remedy(context.lang))),
            serial: stage.serial,
            // As defaults, so that the case runs later without the same flags.
            vars: context
                .project
                .vars
                .iter()
                .filter(|(name, _)| used.contains(name))
                .map(|(k, v)| (k.clone(), v.clone()))
                .collect(),
            steps: stage.steps,
            ..Case::default()
        });
    }

    /// The call as a step that must succeed.
    pub(super) fn accepted(&self, stage: &mut Stage<'a>, call: &Call<'a>) -> Step {
        let mut step = stage.step(call, true, None);
        checks::add(&mut step, [checks::status(&checks::successes(call.operation))]);
        step
    }

    /// The call as a step that must end in one of `statuses`: those that the spec lists, or else any of them.
    pub(super) fn refused(&self, stage: &mut Stage<'a>, call: &Call<'a>, statuses: &[u16]) -> Step {
        let listed = checks::documented(call.operation, statuses);
        let mut step = stage.step(call, false, None);
        checks::add(&mut step, [checks::status(if listed.is_empty() { statuses } else { &listed })]);
        if !listed.is_empty() {
            checks::add(&mut step, checks::conforms(&self.context.project.catalogue, call.operation, &listed));
        }
        step
    }

    /// The route of the thing that the call makes or edits, whose fields are then the call's.
    fn written(&self) -> Option<String> {
        let made = self.context.resources.product(self.operation()).map(|creator| creator.item.as_str());
        made.or(self.call.edited()).map(str::to_owned)
    }

    fn happy_path(&mut self) -> Option<Obstacle> {
        let (mut stage, operation, catalogue) = (self.ready.clone(), self.operation(), &self.context.project.catalogue);
        let mut step = self.accepted(&mut stage, &self.call);
        let written = self.written();
        if written.is_some() {
            checks::add(&mut step, checks::echoes(catalogue, &self.call, operation));
        }
        stage.steps.push(step);
        let deleted = self
            .call
            .subject
            .clone()
            .filter(|item| operation.method == Method::DELETE && *item == route(&operation.path));
        // What is only accepted, with a 202, may not be there to read yet.
        let item = written.or(deleted.clone()).filter(|_| !checks::successes(operation).contains(&202));
        let reader = item
            .filter(|item| stage.bindings.contains_key(item))
            .and_then(|item| self.context.resources.at(Method::GET, &item));
        let mut checked = stage.clone();
        if let Some(read) = reader.and_then(|reader| checked.prepare(reader).ok()) {
            let mut step = checked.step(&read, true, None);
            match deleted {
                Some(_) => checks::add(&mut step, [checks::status(&gone(read.operation))]),
                None => {
                    checks::add(&mut step, [checks::status(&checks::successes(read.operation))]);
                    checks::add(&mut step, checks::echoes(catalogue, &self.call, read.operation));
                }
            }
            checked.steps.push(step);
            stage = if checked.hold == stage.hold { checked } else { stage };
        }
        let hold = stage.hold.clone();
        self.add(stage, "happy", "succeeds", &[]);
        hold
    }

    /// Apart from the happy path, because many a healthy service drifts from its spec.
    fn conformance(&mut self) {
        let (operation, statuses) = (self.operation(), checks::successes(self.operation()));
        let body = checks::conforms(&self.context.project.catalogue, operation, &statuses);
        let all: Vec<_> = body.into_iter().chain(checks::headers(operation, &statuses)).collect();
        if !all.is_empty() {
            let mut stage = self.ready.clone();
            let mut step = self.accepted(&mut stage, &self.call);
            checks::add(&mut step, all);
            stage.steps.push(step);
            self.add(stage, "conformance", "conforms", &[]);
        }
    }

    fn variations(&mut self) {
        let (operation, project, written) = (self.operation(), self.context.project, self.written());
        let creator = written.as_ref().and_then(|item| self.ready.bindings.get(item)?.creator);
        let own_id = (creator.or(self.context.resources.product(operation)))
            .map(|creator| id_names(&creator.parameter, last_fixed(&creator.item)));
        let sampler = Sampler { own_id: own_id.unwrap_or_default(), ..self.ready.plain_sampler(operation) };
        for variation in variations::of(project, &self.call, &sampler) {
            let (mut stage, call) = (self.ready.clone(), Call { inputs: variation.inputs, ..self.call.clone() });
            let mut step = if variation.valid {
                self.accepted(&mut stage, &call)
            } else {
                self.refused(&mut stage, &call, &INVALID)
            };
            if variation.valid && written.is_some() {
                checks::add(&mut step, checks::echoes(&project.catalogue, &call, operation));
            }
            stage.steps.push(step);
            let is_limit =
                variation.valid || ["below_", "above_", "too_"].iter().any(|start| variation.kind.starts_with(start));
            let values: [(_, &dyn Display); 2] = [("field", &variation.field), ("value", &variation.detail)];
            self.add(stage, if is_limit { "boundary" } else { "negative" }, variation.kind, &values);
        }
    }

    fn unknown_id(&mut self) {
        let operation = self.operation();
        let Some((item, name)) = path_items(&operation.path).pop() else { return };
        let Some(parameter) = operation.parameters_in(Place::Path).find(|parameter| parameter.name == name) else {
            return;
        };
        let schema = self.context.project.catalogue.resolve(&parameter.schema);
        let is_read = self.context.is_read(operation);
        // A PUT may create what is not there, and a DELETE may be content that it is gone.
        let promises = !checks::documented(operation, &[404]).is_empty() || (is_read && item == route(&operation.path));
        let is_upsert = (operation.method == Method::PUT || self.context.resources.creates(operation))
            && item == route(&operation.path);
        let unlikely = bounds::within(&schema, UNLIKELY_ID);
        let text = match schema_type(&schema) {
            _ if !promises || is_upsert || ["enum", "pattern"].iter().any(|rule| schema.get(rule).is_some()) => return,
            JsonKind::Integer | JsonKind::Number if unlikely == UNLIKELY_ID => unlikely.to_string(),
            JsonKind::String | JsonKind::Unknown if string(&schema, "format") == "uuid" => {
                UNLIKELY_UUID.replace("0001", "0404")
            }
            JsonKind::String | JsonKind::Unknown if is_among(name, &["index", "number"]) => UNLIKELY_ID.to_string(),
            JsonKind::String | JsonKind::Unknown
                if ["format", "minLength", "maxLength"].iter().all(|rule| schema.get(rule).is_none()) =>
            {
                format!("{UNIQUE}404")
            }
            _ => return,
        };
        let mut stage = Stage::new(self.context);
        // No record has that id, so it is as safe to write to as one of the case's own.
        let creator = self.fresh.bindings.get(&item).and_then(|binding| binding.creator);
        stage.bindings.insert(item, Binding { text, creator });
        let Ok(call) = stage.prepare(operation) else { return };
        let step = self.refused(&mut stage, &call, &[404]);
        stage.steps.push(step);
        self.add(stage, "negative", "unknown_id", &[("field", &name)]);
    }

    fn credentials(&mut self) {
        for identity in ["anonymous", "invalid"].into_iter().filter(|_| self.call.operation.secured) {
            let mut stage = self.ready.clone();
            let mut step = self.refused(&mut stage, &self.call, &[401]);
            if checks::documented(self.operation(), &[401]).is_empty() {
                step.checks.clear();
                checks::add(&mut step, [checks::status(&[401, 403])]);
            }
            // This step needs no identity, even if the others would.
            stage.hold.clone_from(&self.ready.hold);
            stage.steps.push(self.sent_as(identity, step));
            self.add(stage, "permission", identity, &[]);
        }
    }

    /// The step under another identity, with its clean-up still under the usual one.
    pub(super) fn sent_as(&self, identity: &str, mut step: Step) -> Step {
        step.identity = Some(As::Named(identity.to_owned()));
        if let Some(cleanup) = &mut step.cleanup {
            cleanup.identity = self.context.identity().map(|name| As::Named(name.to_owned()));
        }
        step
    }
}

fn gone(reader: &Operation) -> Vec<u16> {
    Some(checks::documented(reader, &[404, 410])).filter(|listed| !listed.is_empty()).unwrap_or(vec![404, 410])
}
