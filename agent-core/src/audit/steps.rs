//! The audit of a step's place in the plan: the task calls for it, there and then.

use super::draft::{Draft, Planned};
use super::parts;
use super::refusal::{Refusal, refuse};
use crate::case::{As, Body, Capture, Request, Step};
use crate::check::Subject;
use crate::json;
use crate::project::Access;
use crate::task::Call;

const MOST_STEPS: usize = 60;
const MOST_REPAIRS: usize = 3;

#[derive(Debug, Clone)]
pub(crate) struct StepProposal {
    /// Without checks: those are proposed one by one.
    pub step: Step,
    /// The clauses that it carries out.
    pub clauses: Vec<usize>,
}

impl Draft {
    /// Appends the step, and gives its index.
    pub(crate) fn propose_step(&mut self, proposal: StepProposal) -> Result<usize, Refusal> {
        let index = self.steps.len();
        if index >= MOST_STEPS {
            return refuse("too_many_steps", &[("most", &MOST_STEPS)]);
        }
        let planned = self.audit_step(proposal, index)?;
        self.want_steps(&planned.clauses, false);
        self.steps.push(planned);
        Ok(index)
    }

    /// Whether another step may take the place of step `index`: only a set-up step, and only so often.
    pub(crate) fn is_repairable(&self, index: usize) -> bool {
        self.repairs < MOST_REPAIRS
            && self.steps.get(index).is_some_and(|planned| planned.call.is_none())
            && !self.checks.iter().any(|entry| entry.step == index)
    }

    /// Puts a step in the place of one that the server rejected.
    pub(crate) fn repair_step(&mut self, index: usize, proposal: StepProposal) -> Result<usize, Refusal> {
        if !self.is_repairable(index) {
            return refuse("not_repairable", &[("step", &self.step_name(index))]);
        }
        let mut planned = self.audit_step(proposal, index)?;
        if let Some(old) = self.steps.get_mut(index) {
            planned.clauses.append(&mut old.clauses);
            *old = planned;
        }
        self.repairs += 1;
        // What was confirmed of the old step says nothing of the new one.
        let cited = self.steps.get(index).map(|planned| planned.clauses.clone()).unwrap_or_default();
        for clause in cited.into_iter().filter(|&clause| self.entries(clause).next().is_none()).collect::<Vec<_>>() {
            if let Some(progress) = self.progress.get_mut(clause) {
                progress.confirmed = false;
            }
        }
        Ok(index)
    }

    /// Marks clauses as waiting, or no longer waiting, for a step that was refused.
    pub(crate) fn want_steps(&mut self, clauses: &[usize], wanted: bool) {
        for &clause in clauses {
            if let Some(progress) = self.progress.get_mut(clause) {
                progress.wants_steps = wanted;
            }
        }
    }

    /// Adds a capture to a step. With `broken`, the step whose capture found nothing, it may replace one of its own.
    pub(crate) fn propose_capture(
        &mut self,
        step: Option<&str>,
        capture: Capture,
        broken: Option<usize>,
    ) -> Result<usize, Refusal> {
        let index = self.find_step(step)?;
        let replaces = broken == Some(index) && self.capture(&capture.name).is_some_and(|(at, _)| at == index);
        if !replaces {
            self.audit_capture(&capture, None)?;
        }
        let Some(mut step) = self.steps.get(index).map(|planned| planned.step.clone()) else { return Ok(index) };
        step.captures.retain(|old| old.name != capture.name);
        step.captures.push(capture);
        self.audit_cleanup(&step, index)?;
        if let Some(planned) = self.steps.get_mut(index) {
            planned.step = step;
        }
        Ok(index)
    }

    fn audit_step(&self, proposal: StepProposal, index: usize) -> Result<Planned, Refusal> {
        let StepProposal { mut step, clauses } = proposal;
        clauses.iter().try_for_each(|&clause| self.clause(clause).map(drop))?;
        step.checks.clear();
        step.name = Some(self.unused_name(&step, index)?);
        let call = (0..self.reading.calls.len()).find(|&call| {
            self.step_of_call(call).is_none()
                && self.reading.calls.get(call).is_some_and(|call| is_exactly(&step, call))
        });
        if let Some(call) = call {
            self.audit_order(call, &step)?;
        } else {
            self.audit_sending(&step, index)?;
            self.audit_purpose(&step, &clauses, index)?;
        }
        step.captures.iter().try_for_each(|capture| self.audit_capture(capture, Some(index)))?;
        self.audit_cleanup(&step, index)?;
        Ok(Planned { step, call, clauses, shape: None })
    }

    fn unused_name(&self, step: &Step, index: usize) -> Result<String, Refusal> {
        let taken = |name: &str| (0..self.steps.len()).any(|other| other != index && self.step_name(other) == name);
        match &step.name {
            Some(name) if taken(name) => refuse("step_name_taken", &[("step", name)]),
            Some(name) => Ok(name.clone()),
            // A repaired step keeps its name, which later proposals may use.
            None if index < self.steps.len() => Ok(self.step_name(index).to_owned()),
            None => Ok((index + 1..).map(|n| format!("step{n}")).find(|name| !taken(name)).unwrap_or_default()),
        }
    }

    /// Reads may come in any order, but not across a write.
    fn audit_order(&self, call: usize, step: &Step) -> Result<(), Refusal> {
        let skipped = self.reading.calls.iter().take(call).enumerate().find(|(before, earlier)| {
            self.step_of_call(*before).is_none()
                && (self.writes(step) || self.is_write(&earlier.method, &earlier.target))
        });
        match skipped {
            Some((_, earlier)) => refuse("out_of_order", &[("method", &earlier.method), ("target", &earlier.target)]),
            None => Ok(()),
        }
    }

    /// A step that the task does not call for could make a check true, or try until it is.
    fn audit_purpose(&self, step: &Step, clauses: &[usize], index: usize) -> Result<(), Refusal> {
        let before = self.steps.iter().take(index).enumerate().rev();
        let mut since_last_write = before.take_while(|(_, planned)| !self.writes(&planned.step));
        if let Some((same, _)) = since_last_write.find(|(_, planned)| parts::sent(&planned.step) == parts::sent(step)) {
            return refuse("repeated_step", &[("step", &self.step_name(same))]);
        }
        if (0..self.reading.clauses.len()).all(|clause| self.is_understood(clause)) {
            let calls: Vec<String> = self.reading.calls.iter().map(describe_call).collect();
            return refuse("step_not_asked", &[("calls", &calls.join("; "))]);
        }
        let asked = clauses.iter().any(|&clause| {
            !self.is_understood(clause)
                && self.clause(clause).is_ok_and(|clause| clause.cues.acts || clause.cues.status)
        });
        if !asked && self.changes_a_subject(step) {
            return refuse("write_not_asked", &[]);
        }
        Ok(())
    }

    /// `index` is the step being audited, whose own old captures do not count as taken.
    fn audit_capture(&self, capture: &Capture, index: Option<usize>) -> Result<(), Refusal> {
        let name = &capture.name;
        let taken = self.capture(name).is_some_and(|(at, _)| Some(at) != index);
        if taken || self.project.vars.contains_key(name) || ["unique", "index"].contains(&name.as_str()) {
            return refuse("variable_taken", &[("name", name)]);
        }
        capture.from.subjects().into_iter().try_for_each(|subject| match subject {
            Subject::File(file) => self.audit_file(file),
            _ => Ok(()),
        })
    }

    /// Whether the step writes to something that the task names.
    pub(super) fn changes_a_subject(&self, step: &Step) -> bool {
        let path = step.request().map(|request| parts::segments(&request.target)).unwrap_or_default();
        let mut subjects = self.reading.calls.iter().flat_map(|call| call.arguments.values());
        self.writes(step) && subjects.any(|subject| path.contains(&parts::scalar_text(subject)))
    }

    pub(super) fn writes(&self, step: &Step) -> bool {
        step.request().is_some_and(|request| self.is_write(&request.method, &request.target))
    }

    pub(super) fn is_write(&self, method: &str, target: &str) -> bool {
        !["GET", "HEAD", "OPTIONS"].contains(&method)
            && self.project.access(method, target.split('?').next().unwrap_or_default()) != Access::Read
    }
}

pub(super) fn describe_call(call: &Call) -> String {
    let body = call.json.as_ref().map(|json| format!(" with the JSON {json}")).unwrap_or_default();
    let identity = call.identity.as_ref().map(|name| format!(" as {name}")).unwrap_or_default();
    format!("{} {}{body}{identity}", call.method, call.target)
}

/// Whether the step has the call's method and path.
pub(super) fn is_about(step: &Step, call: &Call) -> bool {
    step.request().is_some_and(|request| {
        request.method == call.method && parts::segments(&request.target) == parts::segments(&call.target)
    })
}

/// Whether the step is the call and nothing more: a filter, a header or a poll could change the answer.
fn is_exactly(step: &Step, call: &Call) -> bool {
    if parts::sent(step) == parts::sent(&call.step()) {
        return true;
    }
    let Some(request) = step.request() else { return false };
    let same_body = match (&request.body, &call.json) {
        (Some(Body::Json(sent)), Some(asked)) => json::same(sent, asked),
        (sent, asked) => sent.is_none() && asked.is_none(),
    };
    let plain = Request {
        method: request.method.clone(),
        target: request.target.clone(),
        query: request.query.clone(),
        body: request.body.clone(),
        ..Request::default()
    };
    let asked = Request { target: call.target.clone(), ..Request::default() };
    is_about(step, call)
        && same_body
        && *request == plain
        && (request.target.starts_with('/') && !request.target.starts_with("//") || request.target == call.target)
        && query_pairs(request) == query_pairs(&asked)
        && step.repetition.is_none()
        && step.identity == call.identity.clone().map(As::Named)
}

fn query_pairs(request: &Request) -> Vec<(String, String)> {
    let inline = request.target.split_once('?').map_or("", |(_, query)| query);
    let listed = request.query.iter().map(|(name, value)| (name.clone(), parts::scalar_text(value)));
    let mut pairs: Vec<_> = form_urlencoded::parse(inline.as_bytes()).into_owned().chain(listed).collect();
    pairs.sort();
    pairs
}
