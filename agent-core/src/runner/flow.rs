//! A step that says `use`. The flow's steps run as the case's own, and then the step itself, on what they captured.

use futures_util::future::BoxFuture;
use serde_json::{Map, Value};

use super::execution::{Done, Execution};
use crate::case::{Flow, FlowStep, Step};
use crate::outcome::StepError;
use crate::secret::is_secret_name;
use crate::template::{self, TemplateError};

/// Where in its flows a case is. Outside any flow it is empty.
#[derive(Clone, Default)]
pub(super) struct Frame {
    /// They hide the case's variables of the same names until the flow ends.
    pub inputs: Map<String, Value>,
    /// The flows' names, from the outermost.
    names: Vec<String>,
    /// The row and the inputs as they are written, by which a resumed run tells that a step is still the same.
    pub written: String,
}

impl Frame {
    pub(super) fn of(case: &crate::case::Case) -> Self {
        let cells = case.columns.iter().filter_map(|name| Some(format!("{name}={}\n", case.vars.get(name)?)));
        Self { written: cells.collect(), ..Self::default() }
    }
}

impl Execution {
    /// Takes a step of any kind. With `watched`, a planner will want the shape of its result.
    pub(super) async fn take(&mut self, step: &Step, refusal: Option<StepError>, watched: bool) {
        match step.flow().filter(|_| refusal.is_none() && self.may_enter(step)) {
            Some(call) => self.use_flow(step, call, watched).await,
            None => self.advance(step, refusal, watched).await,
        }
    }

    /// If not, the step goes on the record as any other that is skipped or refused.
    fn may_enter(&self, step: &Step) -> bool {
        self.state.fault.is_none()
            && !self.steps.iter().any(Done::holds_up)
            && self.is_due(step, &self.frame.inputs) == Ok(true)
    }

    fn use_flow<'a>(&'a mut self, step: &'a Step, call: &'a FlowStep, watched: bool) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            let project = self.runner.project().clone();
            let flow = project.flows().get(&call.name).map_err(|error| self.runner.context().unbuildable(&error));
            let (flow, frame) = match flow.and_then(|flow| Ok((flow, self.frame_for(flow, call)?))) {
                Ok(entered) => entered,
                Err(refusal) => return self.advance(step, Some(refusal), watched).await,
            };
            let (first, path) = (self.steps.len(), frame.names.join(" > "));
            let outer = std::mem::replace(&mut self.frame, frame);
            for inner in &flow.case.steps {
                self.take(&as_part_of(step, flow, inner), None, false).await;
            }
            self.frame = outer;
            for round in self.steps.iter_mut().skip(first).flat_map(|done| &mut done.rounds) {
                round.outcome.flow.get_or_insert_with(|| path.clone());
            }
            self.advance(&Step { when: None, ..step.clone() }, None, watched).await;
            if let Some(done) = self.steps.last_mut() {
                (done.ends_flow, done.changes) = (true, false);
            }
        })
    }

    /// Works out each input once: those of `with` where the flow is used, and then the defaults of the others.
    fn frame_for(&mut self, flow: &Flow, call: &FlowStep) -> Result<Frame, StepError> {
        let runner = self.runner.clone();
        let mut frame = self.frame.clone();
        frame.names.push(flow.name.clone());
        let is_open = |name: &String| !call.with.contains_key(name) && !runner.given_names().contains(name);
        for (name, written) in call.with.iter().chain(flow.case.vars.iter().filter(|(name, _)| is_open(name))) {
            frame.written.push_str(&format!("{name}={written}\n"));
            let key =
                template::is_volatile(written).then(|| format!("{}.{}.{name}", self.steps.len(), frame.names.len()));
            let known = if call.with.contains_key(name) { &self.frame.inputs } else { &frame.inputs };
            let recalled = key.as_ref().and_then(|key| self.trail.vars().get(key));
            let was_secret = recalled.is_some_and(Value::is_null);
            let value = match recalled {
                Some(Value::Null) => Err(TemplateError::Undefined(name.clone())),
                Some(used) => Ok(used.clone()),
                None => template::fill_value(written, &self.state.lookup(runner.project(), runner.redactor(), known)),
            };
            if let Some(key) = key {
                self.state.drawn.insert(key, value.clone().unwrap_or_default());
            }
            match value {
                Ok(value) => {
                    let secret = value.as_str().filter(|_| is_secret_name(name));
                    secret.into_iter().for_each(|secret| runner.redactor().learn_if_distinctive(secret));
                    frame.inputs.insert(name.clone(), value);
                }
                // The journal keeps no secret. The steps that were sent are recalled, and the next that needs it halts.
                Err(TemplateError::Undefined(cause)) if was_secret || self.lost.contains(&cause) => {
                    self.lost.insert(name.clone());
                }
                Err(why) => return Err(runner.context().unbuildable(&format!("`{name}`: {why}"))),
            }
        }
        Ok(frame)
    }
}

/// A step of the flow, with the sender that `user` gives it and on its line: reports name the case's file.
fn as_part_of(user: &Step, flow: &Flow, inner: &Step) -> Step {
    let mut step = flow.step_for(user, inner);
    let place = |step: &mut Step| {
        step.line = user.line;
        step.checks.iter_mut().for_each(|expectation| expectation.line = user.line);
    };
    place(&mut step);
    step.cleanup.as_deref_mut().into_iter().for_each(place);
    step
}
