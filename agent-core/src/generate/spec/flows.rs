//! Set-up by the project's own flows, for what the spec does not say how to make.

use super::addresses::Address;
use super::lexicon::WORDS;
use super::names::{last_fixed, plain, same_noun};
use super::stage::{Binding, Origin, Stage};
use crate::case::{Action, Flow, FlowStep, Flows, Step};
use crate::project::Access;
use crate::words::split_words;

impl<'a> Stage<'a> {
    /// The id from a flow that captures one of `names`, which runs first unless it has already. With `only_plain`, the
    /// flow must be called after the thing, as `order` and `new_order` are: `paid_order` leaves it in a state that the
    /// case may not want.
    pub(super) fn by_flow(&mut self, address: &Address, names: &[&String], only_plain: bool) -> Option<Binding<'a>> {
        let (project, family) = (self.context.project, address.family());
        let has_run = |flow: &Flow| self.steps.iter().filter_map(Step::flow).any(|used| used.name == flow.name);
        let is_plain = |flow: &Flow| {
            let words: Vec<_> = split_words(&flow.name).into_iter().filter(|word| !WORDS.create.has(word)).collect();
            same_noun(&words.concat(), last_fixed(&family))
        };
        let mut flows = project.flows().usable();
        flows.retain(|flow| flow.needs.iter().all(|name| project.vars.contains_key(name)));
        flows.retain(|flow| !only_plain || has_run(flow) || is_plain(flow));
        flows.sort_by_key(|flow| (!has_run(flow), !is_plain(flow), flow.case.steps.len()));
        let (flow, capture) = flows.into_iter().find_map(|flow| {
            // A bare `id` is that of the flow's own thing.
            let mut usable = names.iter().filter(|name| !WORDS.generic_ids.has(name) || is_plain(flow));
            Some((flow, usable.find_map(|name| flow.captures.iter().find(|own| plain(own) == plain(name)))?))
        })?;
        if !has_run(flow) {
            let step = Step::new(Action::Flow(FlowStep { name: flow.name.clone(), with: Default::default() }));
            self.writes |= crate::plan::parts::writes(project, &step);
            self.steps.push(step);
        }
        let is_write = |step: &Step| step.request().is_some_and(|request| project.access_of(request) != Access::Read);
        let origin = match (source(project.flows(), flow, capture), self.context.resources.creator(address)) {
            (Some(step), _) if !is_write(step) => Origin::Found,
            (Some(step), creator) if step.cleanup.as_ref().is_some_and(|own| own.inputs().contains(capture)) => {
                creator.map_or(Origin::Flow, |creator| Origin::Made(creator, Box::default()))
            }
            _ => Origin::Given,
        };
        Some(Binding { text: format!("${{{capture}}}"), origin })
    }
}

/// The last step that captures `name`, in the flow or in one that it uses.
fn source<'f>(flows: &'f Flows, flow: &'f Flow, name: &str) -> Option<&'f Step> {
    flow.case.steps.iter().rev().find_map(|step| {
        let inner = || source(flows, flows.get(&step.flow()?.name).ok()?, name);
        step.captures.iter().any(|capture| capture.name == name).then_some(step).or_else(inner)
    })
}
