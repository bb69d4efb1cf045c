//! A case for each variation of a request, with what a healthy service does with it.

use std::fmt::Display;

use super::cases::Designer;
use super::names::plain;
use super::roles::Role;
use super::sample::Sampler;
use super::stage::{Call, Prospect, Stage};
use super::variations::{self, Stance, Variation};
use super::{checks, echoes};
use crate::case::{Step, Weight};
use crate::check::Check;

const INVALID: [u16; 2] = [400, 422];

impl<'a> Designer<'a> {
    pub(super) fn variations(&mut self) {
        let sampler = self.sampler();
        let mut is_first_refusal = true;
        let first = self.call.subject.as_deref().and_then(|item| self.ready.made_with(item));
        for variation in variations::of(self.context, &self.call, first, &sampler) {
            let (mut stage, call) =
                (self.ready.clone(), Call { inputs: variation.inputs.clone(), ..self.call.clone() });
            let own = variation.field.trim_start_matches(call.inputs.own_pointer().trim_start_matches('/'));
            let only = own.trim_start_matches('.').split('.').next();
            match variation.stance {
                Stance::Accepts => {
                    let step = self.accepted(&mut stage, &call);
                    stage.push_and_read_back(step, &call, Prospect::Success, only);
                }
                Stance::Open => {
                    let step = self.survived(&mut stage, &call);
                    stage.push_and_read_back(step, &call, Prospect::Either, only);
                }
                Stance::Tolerable(note) => {
                    let mut step = self.tolerable(&mut stage, &call, note);
                    checks::add(&mut step, self.stays_whole(&call, &variation, &sampler));
                    stage.push(step);
                }
                Stance::Refuses => {
                    // Refusals share one body, so a fault in it needs one case.
                    let step = self.invalid(&mut stage, &call, &variation, std::mem::take(&mut is_first_refusal));
                    stage.push(step);
                }
            }
            let is_limit = variation.stance == Stance::Accepts
                || ["at_", "below_", "above_", "too_"].iter().any(|start| variation.kind.starts_with(start));
            let tag = match variation.kind {
                "probe" => "optional",
                _ if is_limit => "boundary",
                _ => "negative",
            };
            let values: [(_, &dyn Display); 2] = [("field", &variation.field), ("value", &variation.detail)];
            self.add(stage, tag, variation.kind, &values);
        }
    }

    fn sampler(&self) -> Sampler<'a> {
        let edited = self.call.subject.as_deref().and_then(|item| self.ready.creator_of(item));
        let creation = match self.call.role {
            Role::Create => Some(self.operation()),
            Role::Update => edited.map(|creator| creator.operation),
            _ => None,
        };
        let (naming, own_id) = creation.map(|creation| self.context.naming(creation)).unzip();
        let mut sampler =
            Sampler { naming, own_id: own_id.unwrap_or_default(), ..self.ready.plain_sampler(self.operation()) };
        // The fields that refer to the case's things.
        for (name, value) in self.call.inputs.own_fields() {
            let binding = self.ready.bindings.values().find(|own| own.creator().is_some() && *value == own.text);
            sampler.known.extend(binding.map(|own| (plain(name), own.text.clone())));
        }
        sampler
    }

    fn invalid(&self, stage: &mut Stage<'a>, call: &Call<'a>, variation: &Variation, with_body: bool) -> Step {
        let rule = match variation.kind {
            "missing" | "null" => "rule_required",
            "malformed" => "rule_json",
            "below_minimum" | "too_short" | "too_few" => "rule_lower",
            "above_maximum" | "too_long" | "too_many" => "rule_upper",
            _ => "rule_form",
        };
        let mut step = stage.step(call, Prospect::Refusal);
        checks::weigh(
            &mut step,
            [checks::outcome("rejected")],
            Weight::Full,
            &self.say(rule, &[("field", &variation.field)]),
        );
        if self.context.login_body(call.operation).is_none() {
            let others = [403, 404].into_iter().filter(|status| *status != 404 || !variation.may_be_absent);
            checks::add(&mut step, checks::not_for_another_reason(self.context, &others.collect::<Vec<_>>()));
        }
        self.as_documented(&mut step, &self.promised(&INVALID), true, with_body);
        step
    }

    /// To round 1.5 is lenient. To keep it, where only whole numbers make sense, is not.
    fn stays_whole(&self, call: &Call<'a>, variation: &Variation, sampler: &Sampler<'_>) -> Option<Check> {
        let noun = sampler.naming.as_ref().filter(|_| variation.kind == "fraction")?;
        let echoes = echoes::of(self.context, &call.inputs, call.operation, noun, call.role);
        let sent = crate::json::scalar(&variation.detail)?;
        let echo = echoes.iter().find(|echo| crate::json::same(&echo.value, &sent))?;
        Check::parse(&format!(r#"outcome == "rejected" or {} != {}"#, echo.path, echo.value)).ok()
    }
}
