//! Cases of several calls, each only where the spec makes the promise that it tests.

use serde_json::Value;

use super::cases::Designer;
use super::checks;
use super::lifecycle::Lifecycle;
use super::resources::IdSource;
use super::sample::UNIQUE;
use super::stage::Stage;
use crate::check::Check;
use crate::project::Place;

/// How a 403 says that things belong to their owner.
const OWNERSHIP: [&str; 9] = [
    "another user",
    "other user",
    "someone else",
    "not the owner",
    "not your",
    "not own",
    "他人",
    "其他用户",
    "不属于",
];
const PRIVILEGED: [&str; 5] = ["admin", "root", "super", "staff", "manager"];

impl Designer<'_> {
    pub(super) fn another_user(&mut self) {
        let Some(own) = self.context.identity().filter(|_| self.call.subject.is_some()) else { return };
        let refusal = self.operation().responses.iter().find(|response| response.status == "403");
        let said = refusal.map(|response| response.description.to_lowercase()).unwrap_or_default();
        let identities = &self.context.project.identities;
        let user = |name: &str| identities.get(name).and_then(|identity| identity.user.as_ref());
        let is_stranger = |name: &&String| {
            let is_same_user = *name == own || (user(name).is_some() && user(name) == user(own));
            !is_same_user && !PRIVILEGED.iter().any(|word| name.to_lowercase().contains(word))
        };
        if !OWNERSHIP.iter().any(|words| said.contains(words)) {
            return;
        }
        let stranger = identities.keys().find(is_stranger).map(|name| (name.as_str(), "another_user", &[403][..]));
        // Where credentials are optional, what is closed to another user cannot be open to everybody.
        let nobody = (!self.operation().secured).then_some(("anonymous", "anonymous", &[401, 403][..]));
        for (identity, key, statuses) in stranger.into_iter().chain(nobody) {
            let mut stage = self.ready.clone();
            let step = self.refused(&mut stage, &self.call, statuses);
            stage.steps.push(self.sent_as(identity, step));
            self.add(stage, "permission", key, &[("name", &identity)]);
        }
    }

    /// With a made-up user, so that no real account is locked.
    pub(super) fn unknown_user(&mut self) {
        let operation = self.operation();
        if self.context.login_body(operation).is_none() || checks::documented(operation, &[401]).is_empty() {
            return;
        }
        let users: Vec<&String> =
            self.context.project.identities.values().filter_map(|one| one.user.as_ref()).collect();
        let mut call = self.call.clone();
        let mut fields = call.inputs.body.iter_mut().filter_map(Value::as_object_mut).flat_map(|body| body.iter_mut());
        let Some((name, user)) = fields.find(|(_, value)| users.iter().any(|user| **value == **user)) else { return };
        *user = if name.contains("mail") { format!("{UNIQUE}@example.com") } else { UNIQUE.to_owned() }.into();
        let mut stage = self.ready.clone();
        let step = self.refused(&mut stage, &call, &[401]);
        stage.steps.push(step);
        self.add(stage, "permission", "invalid", &[]);
    }

    pub(super) fn wrong_states(&mut self) {
        let operation = self.operation();
        let Some(lifecycle) = Lifecycle::of(&self.fresh, &self.call) else { return };
        let Some(state) = lifecycle.needed(operation).filter(|_| !checks::documented(operation, &[409]).is_empty())
        else {
            return;
        };
        let too_early = lifecycle.before(operation).map(|action| (self.fresh.clone(), "too_early", action));
        let too_late = lifecycle.exits(state).into_iter().filter_map(|action| {
            let mut stage: Stage<'_> = self.ready.clone();
            stage.perform(action).ok().map(|()| (stage, "too_late", action))
        });
        for (mut stage, key, action) in too_early.into_iter().chain(too_late).collect::<Vec<_>>() {
            let step = self.refused(&mut stage, &self.call, &[409]);
            stage.steps.push(step);
            self.add(stage, "state", key, &[("name", &action.id)]);
        }
    }

    /// The same creation twice with one key makes one thing.
    pub(super) fn idempotency(&mut self) {
        let (operation, header) = (self.operation(), &self.context.project.target.idempotency_header);
        let Some(key) = operation.parameters_in(Place::Header).find(|p| p.name.eq_ignore_ascii_case(header)) else {
            return;
        };
        let Some(IdSource::Response(id)) = self.context.resources.product(operation).map(|creator| &creator.id) else {
            return;
        };
        if ["format", "pattern", "minLength"].iter().any(|rule| key.schema.get(rule).is_some()) {
            return;
        }
        let (mut stage, mut call) = (self.ready.clone(), self.call.clone());
        call.inputs.headers.insert(key.name.clone(), Value::from(UNIQUE));
        let first = self.accepted(&mut stage, &call);
        let same = first.captures.first().and_then(|first| Check::parse(&format!("{id} == ${{{}}}", first.name)).ok());
        stage.steps.push(first);
        let mut second = stage.step(&call, true, None);
        checks::add(&mut second, same);
        stage.steps.push(second);
        self.add(stage, "state", "idempotent", &[("name", &key.name)]);
    }
}
