//! Showing that a thing was not there before. Only then may a case change it or clean it up.
//!
//! A creation can hit an existing record in two ways. The caller names it, and the service overwrites what has that
//! name: such a request is not sent unless the name is new. Or the service answers with a record that it had already:
//! a `guard` on the step stops the case, and the clean-up, before anything is done to that record.

use serde_json::Value;

use super::creators::{Creator, IdSource, is_upsert, lists};
use super::fresh::{UNIQUE, is_fresh};
use super::lexicon::WORDS;
use super::names::{is_id, is_key, plain};
use super::obstacle::Obstacle;
use super::roles::Role;
use super::stage::{Binding, Call, Origin, Prospect, Stage};
use super::{SAY, checks, echoes};
use crate::case::{Capture, Step, Weight};
use crate::check::{Check, Subject};
use crate::json::JsonKind;
use crate::project::Place;

fn has_fresh_path(call: &Call<'_>) -> bool {
    call.target.rsplit('/').find(|last| !last.is_empty()).is_some_and(|last| last.starts_with(UNIQUE))
}

impl<'a> Stage<'a> {
    /// Whatever is made under a new thing is new.
    fn is_under_ours(&self, call: &Call<'a>) -> bool {
        let product = self.context.resources.product(call.operation);
        call.subject.as_ref().is_some_and(|parent| product.is_none_or(|own| own.address.item.starts_with(parent)))
    }

    /// The fields of a creation that could name an existing record, each with whether it is the thing's id.
    fn keys<'c>(&self, call: &'c Call<'a>) -> Vec<(&'c String, &'c Value, bool)> {
        let (noun, ids) = self.context.naming(call.operation);
        let fields = call.inputs.own_fields().filter(|(_, value)| value.is_string() || value.is_number());
        let keys = fields.map(|(name, value)| (name, value, ids.contains(&plain(name))));
        keys.filter(|(name, _, is_id)| *is_id || is_key(name, &noun)).collect()
    }

    fn has_fresh_key(&self, call: &Call<'a>) -> bool {
        has_fresh_path(call) || self.keys(call).iter().any(|(_, value, _)| is_fresh(value))
    }

    /// Whether a key other than its id is a text that an existing record may have, such as a code of three digits.
    fn has_fixed_key(&self, call: &Call<'a>) -> bool {
        let is_fixed = |value: &Value| value.is_string() && !is_fresh(value) && !self.is_ours(value);
        self.keys(call).iter().any(|(name, value, is_id)| !is_id && !WORDS.labels.ends(name) && is_fixed(value))
    }

    /// Whether the request would match no record, whichever field the service goes by. A new `name` is not enough
    /// beside `currency: USD`.
    fn is_all_new(&self, call: &Call<'a>) -> bool {
        let keys = self.keys(call);
        let is_new = |value: &Value| is_fresh(value) || self.is_ours(value);
        let mut texts = call.inputs.own_fields().filter(|(name, value)| value.is_string() || is_id(name));
        has_fresh_path(call)
            || keys.iter().any(|(_, value, is_id)| *is_id && is_fresh(value))
            || (self.has_fresh_key(call)
                && texts.all(|(_, value)| is_new(value))
                && keys.iter().all(|key| is_new(key.1)))
    }

    /// It is the id of a thing that the case made.
    fn is_ours(&self, value: &Value) -> bool {
        self.bindings.values().any(|own| own.creator().is_some() && *value == own.text)
    }

    pub(super) fn refuse_to_overwrite(&self, call: &Call<'a>) -> Result<(), Obstacle> {
        let (operation, catalogue, resources) =
            (call.operation, &self.context.project.catalogue, &self.context.resources);
        if call.role != Role::Create || self.is_under_ours(call) {
            return Ok(());
        }
        let product = resources.product(operation);
        let readers = product.map(|creator| resources.with_role(creator, Role::Read)).unwrap_or_default();
        let described =
            operation.body.as_ref().map(|body| catalogue.fields_down_to(&body.schema, 2)).unwrap_or_default();
        let has_values = |schema| catalogue.resolve(schema).get("enum").is_some();
        let is_listed = |name: &String| {
            described.iter().any(|field| field.name == *name && !field.values.is_empty())
                || operation.parameters_in(Place::Query).any(|own| own.name == *name && has_values(&own.schema))
        };
        let is_stale = |(name, value, is_id): &(&String, &Value, bool)| {
            !is_fresh(value) && (is_listed(name) || (*is_id && readers.is_empty()))
        };
        let has_few_ids = product.is_some_and(|creator| {
            let users = [Role::Read, Role::Delete].into_iter().flat_map(|role| resources.with_role(creator, role));
            users
                .flat_map(|user| &user.parameters)
                .any(|own| own.name == creator.address.name && has_values(&own.schema))
        });
        // With neither status, nothing says that it does not simply save.
        let may_save_over = self.has_fixed_key(call) && !lists(operation, "201") && !lists(operation, "409");
        let may_replace = may_save_over || (is_upsert(operation) && !self.is_all_new(call));
        if has_few_ids || self.keys(call).iter().any(is_stale) || may_replace {
            return Err(Obstacle::MayExist(operation.request()));
        }
        Ok(())
    }

    /// If the thing can be shown to be new: captures its id, guards the step, and registers its deletion.
    pub(super) fn adopt(&mut self, step: &mut Step, call: &Call<'a>, creator: &'a Creator<'a>, prospect: Prospect) {
        let mut attempt = self.clone();
        let mut adopted = step.clone();
        if attempt.try_to_adopt(&mut adopted, call, creator, prospect).is_some() {
            (*self, *step) = (attempt, adopted);
        } else {
            self.bindings.retain(|_, own| own.creator().is_none_or(|other| other.operation.id != call.operation.id));
        }
    }

    fn try_to_adopt(
        &mut self,
        step: &mut Step,
        call: &Call<'a>,
        creator: &'a Creator<'a>,
        prospect: Prospect,
    ) -> Option<()> {
        let is_under_ours = self.is_under_ours(call);
        if !is_under_ours {
            self.show_absence(call, creator)?;
        }
        self.bind_product(step, call, creator, prospect)?;
        let is_chosen = matches!(creator.id, IdSource::Body(_) | IdSource::Path);
        let is_bare = matches!(creator.id, IdSource::Bare(_));
        if is_chosen || (is_under_ours && !is_bare) {
            step.cleanup = self.clean_up(creator);
            return Some(());
        }
        let marks = self.marks(call, call.operation, creator);
        let read = self.reading(creator).filter(|_| marks.is_empty());
        let read = read.and_then(|read| Some((checks::any(self.marks(call, read.operation, creator))?, read)));
        if let Some((mark, read)) = read.or_else(|| is_bare.then(|| self.in_list(call, creator))?) {
            // The response does not tell, so the clean-up waits for a read that does.
            let mut sequel = self.bare_step(&read);
            if prospect != Prospect::Success {
                sequel.when = Check::parse_condition(&format!("{} exists", step.captures.first()?.name)).ok();
            }
            self.guard(&mut sequel, mark, Prospect::Success);
            sequel.cleanup = self.clean_up(creator);
            self.sequel = Some(sequel);
            return Some(());
        }
        let has_fresh_key = self.has_fresh_key(call);
        let is_surely_new = has_fresh_key && !self.has_fixed_key(call);
        let unlisted = if is_surely_new || is_bare { None } else { self.not_listed_before(creator) };
        let created = lists(call.operation, "201").then(|| checks::status(&[201]));
        let guards = match (checks::any(marks), unlisted) {
            _ if is_bare => return None,
            (Some(mark), Some(unlisted)) => vec![unlisted, created.into_iter().fold(mark, Check::or)],
            (Some(guard), None) | (None, Some(guard)) => vec![guard],
            (None, None) if has_fresh_key => Vec::new(),
            (None, None) => {
                let sent = echoes::of(self.context, &call.inputs, call.operation, &creator.noun, Role::Create);
                let same =
                    checks::any(sent.into_iter().map(|echo| echo.check)).filter(|_| prospect == Prospect::Success);
                std::iter::once(created?).chain(same).collect()
            }
        };
        guards.into_iter().for_each(|guard| self.guard(step, guard, prospect));
        step.cleanup = self.clean_up(creator);
        Some(())
    }

    /// Where the caller chooses an id that is not the execution's own word, a read must first find nothing there.
    fn show_absence(&mut self, call: &Call<'a>, creator: &'a Creator<'a>) -> Option<()> {
        let keys = self.keys(call);
        let Some((name, id, _)) = keys.iter().find(|(.., is_id)| *is_id) else { return Some(()) };
        let text = crate::template::as_text((*id).clone());
        // The case may be sending the id of its own thing again, to be refused.
        let first = self.made_with(&creator.address.item);
        let is_repeat = first.is_some_and(|first| first.own_fields().any(|field| field == (*name, *id)));
        if text.contains(UNIQUE) || is_repeat {
            return Some(());
        }
        let mut probe = self.clone();
        for other in self.context.resources.made_by(call.operation).into_iter().filter(|other| other.id == creator.id) {
            probe.bindings.insert(other.address.item.clone(), Binding { text: text.clone(), origin: Origin::Given });
        }
        let Some(read) = probe.reading(creator) else { return is_fresh(id).then_some(()) };
        let mut step = self.bare_step(&read);
        let clause = SAY.say(self.context.lang, "not_there_yet", &[]);
        checks::weigh(
            &mut step,
            checks::nothing_there(self.context, read.operation, &creator.noun),
            Weight::Guard,
            &clause,
        );
        self.steps.push(step);
        Some(())
    }

    /// Adds a step that lists the ids so far, and gives the check that the new id is not among them.
    fn not_listed_before(&mut self, creator: &'a Creator<'a>) -> Option<Check> {
        let (IdSource::Response(id), Some((list, field))) = (&creator.id, self.list_of(creator)) else { return None };
        let (mut step, name) = (self.bare_step(&self.at_once(list.operation)?), self.free_name("earlier_ids"));
        step.captures.push(checks::capture(&name, &format!(r#"concat(",", join({}, ","), ",")"#, field.path), true)?);
        let check = Check::parse(&format!(r#"${{{name}}} missing or ${{{name}}} not contains concat(",", {id}, ",")"#));
        self.rely_on(&mut step, list.operation);
        self.steps.push(step);
        // Some databases give the number of a deleted row to the next one, and another case may be deleting.
        self.serial |= field.kind == JsonKind::Number;
        check.ok()
    }

    /// Checks that the response of `shown_by` has a value that only this execution can have sent.
    fn marks(&self, call: &Call<'a>, shown_by: &crate::project::Operation, creator: &Creator<'a>) -> Vec<Check> {
        let sent = echoes::of(self.context, &call.inputs, shown_by, &creator.noun, Role::Create);
        let mark = |echo: echoes::Echo| match echo.value.as_str() {
            Some(text) if text.contains(UNIQUE) => {
                Check::parse(&format!(r#"lower({}) contains "{UNIQUE}""#, echo.path)).ok()
            }
            _ => (is_fresh(&echo.value) || self.is_ours(&echo.value)).then_some(echo.check),
        };
        sent.into_iter().filter(|echo| !echo.is_nested).filter_map(mark).take(3).collect()
    }

    fn guard(&self, step: &mut Step, check: Check, prospect: Prospect) {
        let check = if prospect == Prospect::Success { check } else { checks::outcome("rejected").or(check) };
        checks::weigh(step, [check], Weight::Guard, &SAY.say(self.context.lang, "is_new", &[]));
    }

    /// Binds each address by which the new thing is known, the creator's own first.
    fn bind_product(
        &mut self,
        step: &mut Step,
        call: &Call<'a>,
        creator: &'a Creator<'a>,
        prospect: Prospect,
    ) -> Option<()> {
        let stem = self.free_name(&format!("new_{}", if creator.noun.is_empty() { "item" } else { &creator.noun }));
        let mut captured = |from: Subject, regex: Option<&str>, part: &str| {
            let (from, regex, optional) = (from.into(), regex.map(str::to_owned), prospect != Prospect::Success);
            let known = step.captures.iter().find(|capture| capture.from == from).map(|capture| capture.name.clone());
            let name = known.unwrap_or_else(|| {
                let name = if step.captures.is_empty() { stem.clone() } else { format!("{stem}_{}", plain(part)) };
                step.captures.push(Capture {
                    name: name.clone(),
                    from,
                    regex,
                    secret: false,
                    when: Vec::new(),
                    optional,
                });
                name
            });
            format!("${{{name}}}")
        };
        let mut bound: Vec<&String> = Vec::new();
        for own in std::iter::once(creator).chain(self.context.resources.made_by(call.operation)) {
            let text = match &own.id {
                _ if bound.contains(&&own.address.item) => continue,
                IdSource::Response(path) | IdSource::Bare(path) => {
                    Some(captured(Subject::Path(path.clone()), None, &own.address.name))
                }
                IdSource::Location => Some(captured(Subject::Header("Location".to_owned()), Some("([^/]+)/?$"), "at")),
                IdSource::Body(field) => (call.inputs.body.as_ref().and_then(|body| body.get(field)?.as_str()))
                    .filter(|text| text.is_ascii() && !text.is_empty() && !text.contains([' ', '/', '?', '#']))
                    .map(str::to_owned),
                IdSource::Path => call.target.trim_end_matches('/').rsplit('/').next().map(str::to_owned),
            };
            let Some(text) = text else { continue };
            if let Some((outer, path)) = &own.outer {
                let text = captured(Subject::Path(path.clone()), None, &outer.name);
                self.bindings.insert(outer.item.clone(), Binding { text, origin: Origin::Given });
            }
            self.bindings.insert(
                own.address.item.clone(),
                Binding { text, origin: Origin::Made(own, Box::new(call.inputs.clone())) },
            );
            bound.push(&own.address.item);
        }
        bound.contains(&&creator.address.item).then_some(())
    }

    fn clean_up(&self, creator: &Creator<'a>) -> Option<Box<Step>> {
        let resources = &self.context.resources;
        let takes_that_id = |deleter: &&crate::project::Operation| {
            resources.subject(deleter).is_some_and(|(address, _)| {
                let wanted = resources.made_by(creator.operation).into_iter().find(|own| own.address == *address);
                wanted.zip(self.creator_of(&address.item)).is_some_and(|(wanted, bound)| wanted.id == bound.id)
            })
        };
        let deleters = resources.with_role(creator, Role::Delete);
        let mut call = deleters.into_iter().filter(takes_that_id).find_map(|deleter| self.at_once(deleter))?;
        if resources.field_address(call.operation).is_none() {
            // Its fields could only be made up.
            call.operation.body.as_ref().is_none_or(|body| !body.required).then_some(())?;
            call.inputs.body = None;
        }
        Some(Box::new(Step { when: None, ..self.bare_step(&call) }))
    }

    /// An edit may change an id that is a slug. Where the response tells the new one, the clean-up follows it.
    pub(super) fn follow_renaming(&mut self, step: &mut Step, call: &Call<'a>, prospect: Prospect) {
        let creator =
            call.subject.as_ref().and_then(|item| self.creator_of(item)).filter(|_| call.role == Role::Update);
        let Some(creator) = creator.filter(|creator| plain(&creator.address.name).ends_with("slug")) else { return };
        let shown = self.context.resources.own_fields(call.operation, &creator.noun);
        if matches!(&creator.id, IdSource::Response(id) if shown.iter().any(|field| field.path == id.to_string()))
            && self.bind_product(step, call, creator, prospect).is_some()
        {
            step.cleanup = self.clean_up(creator);
        }
    }
}
