//! Cases in which somebody calls who must not.

use serde_json::Value;

use super::cases::Designer;
use super::checks;
use super::context::is_for_the_privileged;
use super::fresh::UNIQUE;
use super::lexicon::WORDS;
use super::stage::Prospect;
use crate::case::{As, Step, Weight};
use crate::check::Check;
use crate::project::Place;

impl<'a> Designer<'a> {
    pub(super) fn permissions(&mut self) {
        let operation = self.operation();
        let mut refusals = operation.responses.iter().filter(|response| ["403", "404"].contains(&&*response.status));
        let is_owned = self.call.subject.is_some()
            && (refusals.any(|own| WORDS.ownership.is_in(&own.description)) || self.is_said_to_be_private());
        let is_secured = operation.secured || self.takes_credentials();
        // Where credentials are optional, what is closed to another user cannot be open to everybody.
        if is_secured || is_owned {
            self.refuse("anonymous", "anonymous", &[401, 403], "rule_credentials");
        }
        if is_secured {
            self.refuse("invalid", "invalid", &[401, 403], "rule_credentials");
        }
        if is_owned && let Some(stranger) = self.stranger() {
            self.refuse(stranger, "another_user", &[403, 404], "rule_owner");
        } else if is_for_the_privileged(operation) {
            self.without_privilege();
        } else if is_secured {
            self.hidden_from_a_stranger();
        }
        self.unknown_user();
    }

    /// "Only the owner can edit it", in the description of a read, leaves the read open.
    fn is_said_to_be_private(&self) -> bool {
        let operation = self.operation();
        let is_of_writes = |clause: &str| WORDS.update.is_in(clause) || WORDS.delete.is_in(clause);
        let mut clauses = [&operation.summary, &operation.description]
            .into_iter()
            .flat_map(|text| text.split(['.', ';', '。', '；']));
        clauses.any(|clause| {
            WORDS.owner_only.is_in(clause) && !(self.context.is_harmless(operation) && is_of_writes(clause))
        })
    }

    /// It requires a header that an identity supplies.
    fn takes_credentials(&self) -> bool {
        let mut supplied = self.context.project.identities.values().flat_map(|identity| identity.headers.keys());
        supplied.any(|name| {
            let mut required = self.operation().parameters_in(Place::Header).filter(|own| own.required);
            crate::secret::is_secret_name(name) && required.any(|own| own.name.eq_ignore_ascii_case(name))
        })
    }

    fn refuse(&mut self, identity: &str, key: &str, statuses: &[u16], rule: &str) {
        let mut stage = self.ready.clone();
        let step = self.refused(&mut stage, &self.call, statuses, &self.say(rule, &[]));
        // This step needs no identity, even if the others would.
        if stage.steps.len() == self.ready.steps.len() {
            stage.hold.clone_from(&self.ready.hold);
        }
        stage.push(self.sent_as(identity, step));
        self.add(stage, "permission", key, &[("name", &identity)]);
    }

    /// The step under another identity, with its clean-up still under the usual one.
    fn sent_as(&self, identity: &str, mut step: Step) -> Step {
        let usual = step.identity.replace(As::Named(identity.to_owned()));
        if let Some(cleanup) = step.cleanup.as_mut().filter(|cleanup| cleanup.identity.is_none()) {
            cleanup.identity = usual.or(self.context.identity().map(|name| As::Named(name.to_owned())));
        }
        step
    }

    /// An ordinary user who is not the usual one.
    fn stranger(&self) -> Option<&'a str> {
        let (own, identities) = (self.context.identity()?, &self.context.project.identities);
        let user = |name: &str| identities.get(name).and_then(|identity| identity.user.as_ref());
        let is_same_user = |name: &str| name == own || (user(name).is_some() && user(name) == user(own));
        identities.keys().map(String::as_str).find(|name| !is_same_user(name) && !WORDS.privileged.is_in(name))
    }

    /// Only where the project has an administrator too: a lone identity may be one, whatever it is called.
    fn without_privilege(&mut self) {
        let names = || self.context.project.identities.keys().map(String::as_str);
        let ordinary = names().find(|name| !WORDS.privileged.is_in(name));
        if let Some(ordinary) = ordinary.filter(|_| names().any(|name| WORDS.privileged.is_in(name))) {
            self.refuse(ordinary, "unprivileged", &[403], "rule_privilege");
        }
    }

    /// Few specs say whose a thing is. The service does: what it lists for its owner and not for another user is
    /// private, and that user must not reach it by its id either. A thing with no owner field may be meant to be read by
    /// whoever has its link, so that is only noted.
    fn hidden_from_a_stranger(&mut self) -> Option<()> {
        let (stranger, mut stage) = (self.stranger()?, self.ready.clone());
        let binding = stage.bindings.get(self.call.subject.as_deref()?)?.clone();
        let creator = binding.creator()?;
        let fields = self.context.resources.own_fields(stage.reading(creator)?.operation, &creator.noun);
        let has = |words: &super::lexicon::List| fields.iter().any(|field| words.is_in(&field.name));
        let (list, id) = stage.list_of(creator).filter(|_| !has(&WORDS.visibility))?;
        let is_sure = has(&WORDS.people) || !self.context.is_harmless(self.operation());
        // Another case's new thing could push ours off the page between the two lists.
        stage.serial = true;
        let listing = stage.at_once(list.operation)?;
        let own_id = crate::shape::child_path("@", &id.name);
        let count = format!("count({}[?{own_id} == {}])", list.path, serde_json::json!(binding.text));
        for (name, identity) in [("listed_for_owner", None), ("listed_for_stranger", Some(stranger))] {
            let mut step = stage.step(&listing, Prospect::Success);
            step.captures.push(checks::capture(name, &count, true)?);
            if let Some(identity) = identity {
                step = self.sent_as(identity, step);
                checks::weigh(&mut step, checks::not_broken(), Weight::Guard, "");
            }
            stage.push(step);
        }
        let mut step = self.survived(&mut stage, &self.call);
        let is_open = "${listed_for_stranger} > 0 or ${listed_for_owner} == 0";
        let check = Check::parse(&format!(r#"outcome == "rejected" or {is_open}"#)).ok()?;
        let (weight, clause) = if is_sure { (Weight::Full, "rule_owner") } else { (Weight::Lenient, "shows_unlisted") };
        checks::weigh(&mut step, [check], weight, &self.say(clause, &[]));
        stage.push(self.sent_as(stranger, step));
        self.add(stage, "permission", "hidden", &[("name", &stranger)]);
        Some(())
    }

    /// With a made-up user, so that no real account is locked.
    fn unknown_user(&mut self) -> Option<()> {
        self.context.login_body(self.operation())?;
        let users: Vec<&String> =
            self.context.project.identities.values().filter_map(|one| one.user.as_ref()).collect();
        let mut call = self.call.clone();
        let mut fields = call.inputs.body.iter_mut().filter_map(Value::as_object_mut).flat_map(|body| body.iter_mut());
        let (name, user) = fields.find(|(_, value)| users.iter().any(|user| **value == **user))?;
        *user = if name.contains("mail") { format!("{UNIQUE}@example.com") } else { UNIQUE.to_owned() }.into();
        let mut stage = self.ready.clone();
        let step = self.refused(&mut stage, &call, &[401], &self.say("rule_credentials", &[]));
        stage.push(step);
        self.add(stage, "permission", "invalid", &[]);
        Some(())
    }
}
