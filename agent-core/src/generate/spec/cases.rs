//! The cases of one operation: its happy path and conformance, then one for each way to get it wrong.

use std::fmt::Display;

use serde_json::Value;

use super::context::Context;
use super::fresh::{self, UNIQUE, UNIQUE_LENGTH, UNLIKELY_ID, UNLIKELY_UUID};
use super::names::{is_among, last_fixed};
use super::obstacle::Obstacle;
use super::roles::Role;
use super::stage::{self, Binding, Call, Origin, Prospect, Stage};
use super::{SAY, bounds, checks};
use crate::case::{As, Case, Method, Step, Weight};
use crate::check::Test;
use crate::json::JsonKind;
use crate::project::keywords::string;
use crate::project::{Operation, schema_type};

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
    // The list may be empty, and each further case would then only say so again.
    if designer.ready.condition.is_none() {
        designer.listing();
        designer.variations();
    }
    designer.unknown_id();
    designer.permissions();
    designer.wrong_states();
    designer.idempotency();
    designer.duplicate();
    // After the happy path, more skipped cases would only repeat its reason.
    let cases = designer.cases.into_iter().enumerate().filter(|(number, case)| *number == 0 || case.skip.is_none());
    (cases.map(|(_, case)| case).collect(), hold)
}

impl<'a> Designer<'a> {
    pub(super) fn operation(&self) -> &'a Operation {
        self.call.operation
    }

    pub(super) fn say(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        SAY.say(self.context.lang, key, values)
    }

    /// Makes a case of the stage's steps. `kind` is its tag, and `key` the phrase that names it.
    pub(super) fn add(&mut self, stage: Stage<'a>, kind: &str, key: &str, values: &[(&str, &dyn Display)]) {
        let context = self.context;
        let name = format!("{} {}", self.operation().request(), self.say(key, values));
        let tags = ["spec", kind, if stage.writes { "write" } else { "read" }].map(str::to_owned).to_vec();
        let skip =
            stage.hold.as_ref().map(|hold| format!("{}; {}", hold.reason(context.lang), hold.remedy(context.lang)));
        let (serial, steps) = (stage.serial, stage.into_steps());
        // The user's are kept as defaults, so that the case runs later without the same flags.
        let value = |name: String| {
            let given = context.project.vars.get(&name).filter(|_| !crate::secret::is_secret_name(&name));
            given.cloned().or_else(|| fresh::definition(&name)).map(|value| (name, value))
        };
        self.cases.push(Case {
            name: crate::text::printable(&name).replace(['\n', '\t'], " "),
            tags,
            identity: context.stand_in.map(|name| As::Named(name.to_owned())),
            skip,
            serial,
            vars: stage::variables(&steps).into_iter().filter_map(value).collect(),
            steps,
            ..Case::default()
        });
    }

    /// The call as a step that must succeed.
    pub(super) fn accepted(&self, stage: &mut Stage<'a>, call: &Call<'a>) -> Step {
        let mut step = stage.step(call, Prospect::Success);
        checks::add(&mut step, [checks::succeeds(call.operation)]);
        step
    }

    /// The call as a step that must be refused because of `rule`: with one of `statuses` if the spec lists any of them,
    /// and else in any way that is not about something else. Under an envelope, statuses mean nothing.
    pub(super) fn refused(&self, stage: &mut Stage<'a>, call: &Call<'a>, statuses: &[u16], rule: &str) -> Step {
        let mut step = stage.step(call, Prospect::Refusal);
        let listed = self.promised(statuses);
        if listed.is_empty() && statuses.contains(&403) && self.context.project.envelope.is_none() {
            // A 400 does not show that anybody's permission was checked. A 404 may be how a thing is hidden.
            checks::weigh(&mut step, [checks::status(&[401, 403, 404])], Weight::Full, rule);
        } else if listed.is_empty() {
            checks::weigh(&mut step, [checks::outcome("rejected")], Weight::Full, rule);
            if !statuses.contains(&401) {
                checks::add(&mut step, checks::not_for_another_reason(self.context, &[]));
            }
        } else {
            checks::weigh(&mut step, [checks::status(statuses)], Weight::Full, rule);
            self.as_documented(&mut step, &listed, listed.len() < statuses.len(), true);
        }
        step
    }

    pub(super) fn promised(&self, statuses: &[u16]) -> Vec<u16> {
        if self.context.project.envelope.is_some() {
            Vec::new()
        } else {
            checks::documented(self.operation(), statuses)
        }
    }

    /// That a refusal has a listed status, which is only worth a note, and the body that goes with it.
    pub(super) fn as_documented(&self, step: &mut Step, listed: &[u16], by_status: bool, by_body: bool) {
        let status = (by_status && !listed.is_empty()).then(|| checks::status(listed));
        checks::weigh(step, status, Weight::Lenient, &self.say("documented_refusal", &[]));
        let body = checks::conforms(&self.context.project.catalogue, self.operation(), listed);
        let body = body.filter(|_| by_body && !listed.is_empty());
        checks::add(step, body.map(|body| checks::unless_another(listed, body)));
    }

    fn happy_path(&mut self) -> Option<Obstacle> {
        let mut stage = self.ready.clone();
        let mut step = self.accepted(&mut stage, &self.call);
        stage.allow_for_made_up_values(&mut step, &self.call);
        stage.push_and_read_back(step, &self.call, Prospect::Success, None);
        let hold = stage.hold.clone();
        self.add(stage, "happy", "succeeds", &[]);
        hold
    }

    /// Apart from the happy path, because many a healthy service drifts from its spec.
    fn conformance(&mut self) {
        let (operation, statuses) = (self.operation(), checks::successes(self.operation()));
        let body = checks::conforms(&self.context.project.catalogue, operation, &statuses);
        let all: Vec<_> = body.into_iter().chain(checks::headers(operation, &statuses)).collect();
        if !all.is_empty() || !(statuses.is_empty() || statuses == [200]) {
            let mut stage = self.ready.clone();
            let mut call = self.call.clone();
            // Left to itself, the service may answer in a form that cannot be checked.
            let accept = ("Accept".to_owned(), "application/json, */*;q=0.5".into());
            call.inputs.headers.extend(all.iter().any(|check| check.test == Test::Conforms).then_some(accept));
            let mut step = self.accepted(&mut stage, &call);
            stage.rely_on(&mut step, operation);
            checks::add(&mut step, std::iter::once(checks::status(&statuses)).chain(all));
            stage.push(step);
            self.add(stage, "conformance", "conforms", &[]);
        }
    }

    fn unknown_id(&mut self) -> Option<()> {
        let (context, operation) = (self.context, self.operation());
        let (address, role) = context.resources.subject(operation)?;
        let is_harmless = context.is_harmless(operation);
        let is_promised = !self.promised(&[404]).is_empty() || (is_harmless && role == Role::Read);
        // A PUT or a "save" may create what is not there, and a GET that writes needs no permission to be sent.
        let may_create = (role == Role::Update && operation.method != Method::PATCH)
            || (self.call.role == Role::Create && crate::project::route(&operation.path) == address.item);
        let origin = self.fresh.bindings.get(&address.item)?.origin.clone();
        let is_ours = matches!(origin, Origin::Made(..));
        if may_create || (!is_harmless && context.is_read(operation)) || !(is_promised || is_ours) {
            return None;
        }
        let schema = context.schema_of(operation, address);
        let one = schema.get("items").map(|items| context.project.catalogue.resolve(items));
        let text = unlikely_id(&address.name, one.as_deref().unwrap_or(&schema))?;
        let mut stage = Stage::new(context);
        let is_fixed = !text.contains(UNIQUE);
        stage.bindings.insert(address.item.clone(), Binding { text, origin });
        let call = stage.prepare(operation).ok()?;
        // A fixed id is only unlikely, so a read must find nothing there before anything is written to it.
        if is_fixed && !is_harmless {
            let creator = stage.creator_of(&address.item).filter(|_| is_promised)?;
            let read = stage.reading(creator)?;
            let (mut step, absent) =
                (stage.bare_step(&read), checks::nothing_there(context, read.operation, &creator.noun));
            checks::weigh(&mut step, absent, Weight::Guard, &self.say("not_there_yet", &[]));
            stage.push(step);
        }
        let rule = self.say("rule_unknown", &[]);
        let step = if role == Role::Read && self.promised(&[404]).is_empty() {
            let mut step = stage.step(&call, Prospect::Refusal);
            checks::add(&mut step, checks::nothing_there(context, operation, last_fixed(&address.family())));
            step
        } else if is_promised {
            self.refused(&mut stage, &call, &[[404].to_vec(), self.promised(&[403])].concat(), &rule)
        } else {
            // A DELETE may be content that the thing is gone.
            self.tolerable(&mut stage, &call, "takes_unknown_id")
        };
        stage.push(step);
        self.add(stage, "negative", "unknown_id", &[("field", &address.name)]);
        Some(())
    }

    /// The call as a step that should be refused, and must not break the service. `note` is the key of a phrase.
    pub(super) fn tolerable(&self, stage: &mut Stage<'a>, call: &Call<'a>, note: &str) -> Step {
        let mut step = self.survived(stage, call);
        checks::weigh(&mut step, [checks::outcome("rejected")], Weight::Lenient, &self.say(note, &[]));
        step
    }

    pub(super) fn survived(&self, stage: &mut Stage<'a>, call: &Call<'a>) -> Step {
        let mut step = stage.step(call, Prospect::Either);
        checks::add(&mut step, checks::not_broken());
        if self.context.login_body(call.operation).is_none() {
            checks::add(&mut step, checks::not_for_another_reason(self.context, &[]));
        }
        step
    }
}

/// An id that fits the schema and that no record has.
pub(super) fn unlikely_id(name: &str, schema: &Value) -> Option<String> {
    let has = |rules: &[&str]| rules.iter().any(|rule| schema.get(rule).is_some());
    match schema_type(schema) {
        _ if has(&["enum", "pattern"]) => None,
        JsonKind::Integer | JsonKind::Number => {
            (bounds::within(schema, UNLIKELY_ID) == UNLIKELY_ID).then(|| UNLIKELY_ID.to_string())
        }
        JsonKind::String | JsonKind::Unknown if string(schema, "format") == "uuid" => {
            Some(UNLIKELY_UUID.replace("0001", "0404"))
        }
        JsonKind::String | JsonKind::Unknown if is_among(name, &["index", "number"]) => Some(UNLIKELY_ID.to_string()),
        JsonKind::String | JsonKind::Unknown if !has(&["format"]) => {
            let length = UNIQUE_LENGTH + "404".len();
            let fits = bounds::length(schema, "minLength").is_none_or(|least| least <= length)
                && bounds::length(schema, "maxLength").is_none_or(|most| most >= length);
            fits.then(|| format!("{UNIQUE}404"))
        }
        _ => None,
    }
}
