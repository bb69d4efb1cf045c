//! A request that a case only builds on may be refused for a rule that the spec does not state. The case has then
//! tested nothing, so it ends INCONCLUSIVE and says what to supply.

use super::addresses::Address;
use super::roles::Role;
use super::sample::example_in;
use super::stage::{Call, Origin, Stage};
use super::{SAY, checks};
use crate::case::{Step, Weight};
use crate::project::keywords::members;
use crate::project::{Operation, Place};

/// How services turn down the values of a request. Any other refusal is about something else.
const BAD_VALUES: [u16; 3] = [400, 409, 422];

impl Stage<'_> {
    /// For a step that sets the case up. Whether the operation is right to refuse is for its own happy path to say.
    pub(super) fn rely_on(&self, step: &mut Step, operation: &Operation) {
        self.require_examples(step, operation);
        self.require_acceptance(step, operation, &checks::REFUSALS);
    }

    /// For the happy path. To refuse the spec's own example is a fault, and to refuse values that we made up may not be.
    pub(super) fn allow_for_made_up_values(&self, step: &mut Step, call: &Call<'_>) {
        self.require_examples(step, call.operation);
        if self.makes_up_values(call) {
            // A made-up name may refer to nothing. After an update, a 404 would mean that the thing is lost.
            let unknown =
                if call.role == Role::Create { checks::documented(call.operation, &[404]) } else { Vec::new() };
            self.require_acceptance(step, call.operation, &[&BAD_VALUES, unknown.as_slice()].concat());
        }
    }

    /// The id in a spec's example seldom exists on the server that is tested.
    fn require_examples(&self, step: &mut Step, operation: &Operation) {
        let variable = |address: &Address| match &self.bindings.get(&address.item)?.origin {
            Origin::Example(variable) => Some(format!("--var {variable}=VALUE")),
            _ => None,
        };
        let flags: Vec<String> = self.context.resources.addresses(operation).iter().filter_map(variable).collect();
        if !flags.is_empty() {
            let clause = SAY.say(self.context.lang, "example_exists", &[("flags", &flags.join(" "))]);
            checks::weigh(step, checks::not_refused(self.context, &[404]), Weight::Premise, &clause);
        }
    }

    fn require_acceptance(&self, step: &mut Step, operation: &Operation, refusals: &[u16]) {
        let clause =
            SAY.say(self.context.lang, "is_accepted", &[("request", &operation.request()), ("id", &operation.id)]);
        checks::weigh(step, checks::not_refused(self.context, refusals), Weight::Premise, &clause);
    }

    /// We chose its values, or which of its fields to send.
    fn makes_up_values(&self, call: &Call<'_>) -> bool {
        let (context, operation) = (self.context, call.operation);
        let address = context.resources.field_address(operation).map(|address| &address.name);
        let has_example = |schema| example_in(&context.project.catalogue.resolve(schema)).is_some();
        let in_query = operation.parameters_in(Place::Query).any(|own| {
            own.required && Some(&own.name) != address && own.example.is_none() && !has_example(&own.schema)
        });
        let in_body = operation.body.as_ref().filter(|_| call.inputs.body.is_some()).is_some_and(|body| {
            let schema = context.project.catalogue.resolve(&body.schema);
            let is_more_than_id =
                address.is_none() || members(&schema, "properties").any(|(name, _)| Some(name) != address);
            is_more_than_id && body.example.is_none() && !has_example(&body.schema)
        });
        (in_query || in_body) && context.login_body(operation).is_none()
    }
}
