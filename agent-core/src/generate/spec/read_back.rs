//! After a write, a read that shows whether it took effect.

use super::creators::{Creator, IdSource};
use super::lifecycle::{Lifecycle, is_deferred};
use super::names::{is_state, plain};
use super::roles::Role;
use super::stage::{Call, Origin, Prospect, Stage};
use super::{checks, echoes};
use crate::case::{Method, Step};
use crate::check::Check;
use crate::shape::child_path;

impl<'a> Stage<'a> {
    /// Adds `step`, which sends `call`. What that creates or changes is compared in its response and in a read; what it
    /// deletes must be gone. With `only`, no other field that it sends is compared.
    pub(super) fn push_and_read_back(
        &mut self,
        mut step: Step,
        call: &Call<'a>,
        prospect: Prospect,
        only: Option<&str>,
    ) {
        let (context, operation) = (self.context, call.operation);
        let item = match call.role {
            Role::Create => context.resources.product(operation).map(|creator| &creator.address.item),
            _ => call.subject.as_ref().filter(|_| !context.is_harmless(operation)),
        };
        let Some(Origin::Made(creator, first)) =
            item.and_then(|item| self.bindings.get(item)).map(|own| own.origin.clone())
        else {
            return self.push(step);
        };
        let kept = |shown_by| -> Vec<Check> {
            let mut all = echoes::of(context, &call.inputs, shown_by, &creator.noun, call.role);
            all.retain(|echo| only.is_none_or(|field| echo.field == field));
            if operation.method == Method::PATCH {
                let earlier = echoes::of(context, &first, shown_by, &creator.noun, Role::Create);
                let is_untouched = |name: &String| call.inputs.own_fields().all(|(own, _)| own != name);
                all.extend(earlier.into_iter().filter(|echo| is_untouched(&echo.field)));
            }
            all.into_iter().map(|echo| echo.check).collect()
        };
        let is_written = matches!(call.role, Role::Create | Role::Update);
        // What is only accepted may not be there to read yet.
        let read = self.reading(creator).filter(|_| !is_deferred(operation));
        let expected = read.as_ref().map(|read| match call.role {
            _ if is_written => kept(read.operation),
            Role::Delete => checks::nothing_there(context, read.operation, &creator.noun),
            _ => Lifecycle::of(self, call).and_then(|lifecycle| lifecycle.result_of(operation)).into_iter().collect(),
        });
        let echoed = if is_written { kept(operation) } else { Vec::new() };
        let is_sure = prospect == Prospect::Success;
        checks::add(
            &mut step,
            echoed.into_iter().map(|own| if is_sure { own } else { checks::outcome("rejected").or(own) }),
        );
        let name = self.free_name("result");
        step.captures.extend(checks::capture(&name, "outcome", false));
        self.push(step);
        let is_deletion = call.role == Role::Delete && !is_deferred(operation);
        let listed = || is_deletion.then(|| self.unlisted(creator))?;
        let Some((read, expected)) = read.zip(expected).or_else(listed) else { return };
        // Some databases give the number of a deleted row to the next one, which another case may be creating.
        self.serial |= is_deletion && matches!(creator.id, IdSource::Response(_) | IdSource::Bare(_));
        if expected.is_empty() && !(is_written && is_sure) {
            return;
        }
        let mut step = self.step(&read, Prospect::Success);
        if !is_sure {
            step.when = Check::parse_condition(&format!(r#"{name} == "ok""#)).ok();
        }
        checks::add(&mut step, (call.role != Role::Delete).then(|| checks::succeeds(read.operation)));
        checks::add(&mut step, expected);
        self.push(step);
    }

    /// A read of the list, and the check that the thing is not in it. A list with states may keep what is deleted.
    fn unlisted(&self, creator: &Creator<'a>) -> Option<(Call<'a>, Vec<Check>)> {
        let (list, field) = self.list_of(creator)?;
        let id = &self.bindings.get(&creator.address.item)?.text;
        let may_keep = list.fields.iter().any(|own| is_state(&own.name) || plain(&own.name).contains("delet"));
        let check = format!("count({}[?{} == {id}]) == 0", list.path, child_path("@", &field.name));
        Some((self.at_once(list.operation)?, vec![Check::parse(&check).ok().filter(|_| !may_keep)?]))
    }
}
