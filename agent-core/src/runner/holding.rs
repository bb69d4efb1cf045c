//! Whether a step is still worth sending after an earlier one went wrong, or the run was stopped.

use serde_json::Map;

use super::execution::{Done, Execution, is_read, variables_of};
use crate::case::{Action, Step, Weight};

impl Execution {
    pub(super) fn is_held_back(&mut self, step: &Step) -> bool {
        let is_blocked = match self.state.keep_going {
            true => self.lacks_input(step),
            false if self.leads_to_clean_up(step) => self.lacks_input(step),
            false => self.steps.iter().any(Done::holds_up) && !self.stands_alone(step),
        };
        if self.halted.is_none() && is_blocked {
            return true;
        }
        self.halted = self.halted.take().or_else(|| self.obstacle(step));
        if self.halted.is_none() && (self.trail.is_closing() || self.runner.monitor().interrupt.is_triggered()) {
            self.cut = true;
        }
        self.halted.is_some() || self.cut
    }

    /// Whether the step is due, and needs a variable that an earlier one did not capture.
    fn lacks_input(&self, step: &Step) -> bool {
        let asked = step.when.iter().flat_map(|when| when.variables()).collect::<Vec<_>>();
        let is_unset = |name: &String| {
            self.steps.iter().any(|done| done.captures.contains(name))
                && self.state.bindings.get(name).is_none_or(Option::is_none)
                && !self.lost.contains(name)
        };
        step.inputs().iter().any(|name| is_unset(name) && !asked.contains(name))
            && self.is_due(step, &Map::new()).unwrap_or(true)
    }

    /// Whether it is the read that shows whose thing the step before it made, and only that step went wrong. Its `guard`
    /// decides on its clean-up, so without it the thing would stay.
    fn leads_to_clean_up(&self, step: &Step) -> bool {
        let Some((last, before)) = self.steps.split_last() else { return false };
        step.cleanup.is_some()
            && step.checks.iter().any(|own| own.weight == Weight::Guard)
            && last.rounds.iter().any(|round| round.effect)
            && !before.iter().any(Done::holds_up)
            && is_read(step, self.runner.project())
    }

    /// Whether the step's result means something even though an earlier step went wrong.
    fn stands_alone(&self, step: &Step) -> bool {
        let used = variables_of(step);
        let earlier = || self.steps.iter().filter(|done| !done.is_retired());
        is_read(step, self.runner.project())
            && !matches!(&step.action, Action::Tool(tool) if tool.kind.traits().follows_earlier_steps)
            && earlier().all(|done| !done.changes && !done.captures.iter().any(|name| used.contains(name)))
    }
}
