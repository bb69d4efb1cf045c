//! The steps of a case so far, and the things that they have made or found.

use indexmap::IndexMap;

use super::addresses::in_path;
use super::checks;
use super::context::Context;
use super::creators::{Creator, IdSource};
use super::fresh::UNIQUE;
use super::inputs::Inputs;
use super::lexicon::WORDS;
use super::names::singular;
use super::obstacle::Obstacle;
use super::roles::{Role, last_words};
use crate::case::{Action, As, Step};
use crate::check::Check;
use crate::project::Operation;

const LONGEST_CHAIN: usize = 6;

#[derive(Clone)]
pub(super) struct Binding<'a> {
    /// As it goes into a request.
    pub text: String,
    pub origin: Origin<'a>,
}

#[derive(Clone)]
pub(super) enum Origin<'a> {
    /// The case made it, with this request.
    Made(&'a Creator<'a>, Box<Inputs>),
    /// A flow made it and cleans it up, and the spec does not say how.
    Flow,
    /// A variable, or one of a parameter's listed values.
    Given,
    /// An id from a list. It is somebody's, and is only ever read.
    Found,
    /// The spec's example, with the variable that would take its place. It may be somebody's, or nobody's.
    Example(String),
}

impl<'a> Binding<'a> {
    pub(super) fn is_ours(&self) -> bool {
        matches!(self.origin, Origin::Made(..) | Origin::Flow)
    }

    pub(super) fn may_be_somebodys(&self) -> bool {
        matches!(self.origin, Origin::Found | Origin::Example(_))
    }

    pub(super) fn creator(&self) -> Option<&'a Creator<'a>> {
        if let Origin::Made(creator, _) = self.origin { Some(creator) } else { None }
    }
}

/// A request that is ready to be sent, or to be varied.
#[derive(Clone)]
pub(super) struct Call<'a> {
    pub operation: &'a Operation,
    pub target: String,
    pub inputs: Inputs,
    /// The innermost thing that it names, if the case made that.
    pub subject: Option<String>,
    /// What it does to its subject, or `Create`.
    pub role: Role,
}

/// What a step is expected to come to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Prospect {
    Success,
    /// A healthy service may take it or refuse it.
    Either,
    Refusal,
}

#[derive(Clone)]
pub(super) struct Stage<'a> {
    pub context: &'a Context<'a>,
    pub steps: Vec<Step>,
    /// Goes right after the step that is being built.
    pub sequel: Option<Step>,
    /// By `Address::item`.
    pub bindings: IndexMap<String, Binding<'a>>,
    /// The `when` of all further steps: that a list had an id to read.
    pub condition: Option<Check>,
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
        let (steps, sequel, bindings, condition, hold) = Default::default();
        Self { context, steps, sequel, bindings, condition, hold, serial: false, writes: false, depth: 0, samples: 0 }
    }

    /// Adds the steps that the operation depends on, and gives its request.
    pub(super) fn prepare(&mut self, operation: &'a Operation) -> Result<Call<'a>, Obstacle> {
        if self.context.project.excludes(operation) {
            return Err(Obstacle::Excluded);
        }
        self.context.signer_for(operation)?;
        if self.depth >= LONGEST_CHAIN {
            return Err(Obstacle::NotOurs);
        }
        self.depth += 1;
        let call = self.bind_all(operation).and_then(|subject| {
            let role = self.role(operation, subject.as_deref());
            let inputs = self.inputs(operation, subject.as_deref(), role)?;
            Ok(Call { operation, target: self.target(operation), inputs, subject, role })
        });
        self.depth -= 1;
        call.and_then(|call| self.refuse_to_overwrite(&call).map(|()| call))
    }

    fn role(&self, operation: &Operation, subject: Option<&str>) -> Role {
        let resources = &self.context.resources;
        // The user of `/teams/{id}/members/{username}` is ours, and a DELETE there does not delete them.
        let is_at_home = |item| self.creator_of(item).is_some_and(|creator| creator.address.item == item);
        match resources.subject(operation) {
            _ if resources.creates(operation) => Role::Create,
            Some((address, role)) if subject == Some(&address.item) && subject.is_some_and(is_at_home) => role,
            _ => Role::Action,
        }
    }

    pub(super) fn creator_of(&self, item: &str) -> Option<&'a Creator<'a>> {
        self.bindings.get(item)?.creator()
    }

    /// The request with which the case made it.
    pub(super) fn made_with(&self, item: &str) -> Option<&Inputs> {
        if let Origin::Made(_, inputs) = &self.bindings.get(item)?.origin { Some(inputs) } else { None }
    }

    /// Adds the step that makes one more such thing.
    pub(super) fn create(&mut self, creator: &'a Creator<'a>) -> Result<(), Obstacle> {
        let call = self.prepare(creator.operation)?;
        self.bindings.shift_remove(&creator.address.item);
        let mut step = self.step_as(&call, Prospect::Success, Some(creator));
        self.rely_on(&mut step, call.operation);
        self.push(step);
        self.creator_of(&creator.address.item).map(drop).ok_or_else(|| Obstacle::MayExist(creator.operation.request()))
    }

    pub(super) fn perform(&mut self, operation: &'a Operation) -> Result<(), Obstacle> {
        let call = self.prepare(operation)?;
        let mut step = self.step(&call, Prospect::Success);
        // If the case cannot read its own thing, that is lost.
        if !self.context.is_harmless(operation) {
            self.rely_on(&mut step, operation);
        }
        self.push(step);
        Ok(())
    }

    pub(super) fn push(&mut self, step: Step) {
        self.steps.extend(std::iter::once(step).chain(self.sequel.take()));
    }

    /// The step for a call, with the clean-up of what it makes. One that should be refused has that too, in case the
    /// server takes it.
    pub(super) fn step(&mut self, call: &Call<'a>, prospect: Prospect) -> Step {
        self.step_as(call, prospect, self.context.resources.product(call.operation))
    }

    fn step_as(&mut self, call: &Call<'a>, prospect: Prospect, creator: Option<&'a Creator<'a>>) -> Step {
        let (context, operation) = (self.context, call.operation);
        let mut step = self.bare_step(call);
        self.writes |= !context.is_read(operation) || !context.is_harmless(operation);
        if context.login_body(operation).is_none() && operation.secured && !context.has_credentials {
            self.hold.get_or_insert(Obstacle::NoIdentity);
        }
        match creator.filter(|_| call.role == Role::Create) {
            Some(creator) => self.adopt(&mut step, call, creator, prospect),
            None => self.follow_renaming(&mut step, call, prospect),
        }
        if call.role == Role::Action && prospect == Prospect::Success {
            self.allow_for_state(&mut step, call);
        }
        if call.role == Role::Delete && prospect != Prospect::Refusal {
            self.excuse_clean_up(call);
        }
        let displaces = last_words(&operation.path).iter().any(|word| WORDS.displacing.has(&singular(word)));
        let goes_with_parent = call.subject.is_some() && !context.resources.stands_alone(operation);
        let is_cleaned = [&step].into_iter().chain(&self.sequel).any(|step| step.cleanup.is_some());
        let lingers = (call.role == Role::Create && !is_cleaned && !goes_with_parent) || displaces;
        if prospect != Prospect::Refusal && !context.is_harmless(operation) && lingers && !context.leave_data {
            self.hold.get_or_insert(Obstacle::LeavesData(operation.request()));
        }
        step
    }

    /// The request alone, under the identity that may send it.
    pub(super) fn bare_step(&self, call: &Call<'a>) -> Step {
        let (context, operation) = (self.context, call.operation);
        let mut request = call.inputs.request(operation, &call.target, context.upload.as_deref().unwrap_or_default());
        request.signer = context.signer_for(operation).ok().flatten();
        let identity = context.login_body(operation).map(|_| "anonymous").or_else(|| context.privileged_for(operation));
        Step {
            identity: identity.map(|name| As::Named(name.to_owned())),
            when: self.condition.clone(),
            ..Step::new(Action::Request(Box::new(request)))
        }
    }

    /// Once a step has deleted the thing, its clean-up is refused, and only a 404 would count as done.
    fn excuse_clean_up(&mut self, call: &Call<'a>) {
        let deletion = self.bare_step(call).action;
        let cleanups = self.steps.iter_mut().filter_map(|step| step.cleanup.as_deref_mut());
        for cleanup in cleanups.filter(|cleanup| cleanup.action.title() == deletion.title()) {
            let has_address_in_field = self.context.resources.field_address(call.operation).is_some();
            if has_address_in_field || self.context.project.envelope.is_some() {
                checks::add(cleanup, checks::not_broken());
            }
        }
    }

    /// The operation's path with what is bound. A name that the caller chooses is new.
    pub(super) fn target(&self, operation: &Operation) -> String {
        let chosen = self.context.resources.product(operation).filter(|creator| creator.id == IdSource::Path);
        let mut pieces = operation.path.split('{');
        let mut target = fixed_text(pieces.next().unwrap_or_default());
        for (piece, address) in pieces.zip(in_path(&operation.path)) {
            let is_chosen = chosen.is_some_and(|creator| creator.address.item == address.item);
            match self.bindings.get(&address.item).filter(|_| !is_chosen) {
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

    /// `stem`, numbered if a step captures that already.
    pub(super) fn free_name(&self, stem: &str) -> String {
        // `new_token` would be taken for a secret and hidden.
        let stem = if crate::secret::is_secret_name(stem) { format!("{stem}_id") } else { stem.to_owned() };
        let is_taken = |name: &String| self.steps.iter().flat_map(|step| &step.captures).any(|own| own.name == *name);
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|n| format!("{stem}_{n}")));
        names.find(|name| !is_taken(name)).unwrap_or_default()
    }

    /// The steps, without the captures that nothing uses: each could fail for no reason that the case is about.
    pub(super) fn into_steps(mut self) -> Vec<Step> {
        let used = variables(&self.steps);
        self.steps.iter_mut().for_each(|step| step.captures.retain(|capture| used.contains(&capture.name)));
        self.steps
    }
}

/// All that the steps read.
pub(super) fn variables(steps: &[Step]) -> Vec<String> {
    let all = steps.iter().flat_map(|step| std::iter::once(step).chain(step.cleanup.as_deref()));
    let of_step = |step: &Step| {
        let until =
            if let Some(crate::case::Repetition::Poll(poll)) = &step.repetition { Some(&poll.until) } else { None };
        let checks = step.checks.iter().map(|own| &*own.check).chain(until);
        let captures = step.captures.iter().map(|capture| checks::exists(capture.from.clone()));
        let mut names = step.inputs();
        names.extend(checks.cloned().chain(captures).flat_map(|check| check.variables()));
        names
    };
    all.flat_map(of_step).collect()
}

/// A `$` before a parameter must not join the `${` of its variable.
fn fixed_text(text: &str) -> String {
    let text = text.replace(' ', "%20");
    text.strip_suffix('$').map_or(text.clone(), |head| format!("{head}%24"))
}
