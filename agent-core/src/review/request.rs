//! What a reviewer is shown: the task, the API and the plan. None of the planner's names or quotes, and no value.

use serde_json::Value;

use super::PROMPTS;
use crate::case::{As, Repetition, Step};
use crate::check::Check;
use crate::plan::{Plan, Task, describe, flows, parts};
use crate::project::{Operation, Project};
use crate::secret::Redactor;
use crate::shape::Shape;
use crate::tools::sql;

/// Steps are called `s1`, `s2`… and checks `c1`, `c2`…
pub(crate) struct ReviewRequest<'a> {
    pub(super) task: &'a Task,
    about: String,
    lines: Vec<String>,
    pub(super) parts: Vec<Part>,
}

/// A step, a clean-up or a check, as the reviewer knows it.
pub(super) struct Part {
    pub id: String,
    /// As the planner and the user know it.
    pub name: String,
    pub kind: PartKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum PartKind {
    Read,
    Write,
    Check,
    /// What a poll or a stream waits for.
    Condition,
}

impl<'a> ReviewRequest<'a> {
    /// `shapes` are those of the first steps, as far as they have been sent.
    pub(crate) fn new(project: &Project, task: &'a Task, plan: &Plan, shapes: &[Option<&Shape>]) -> Self {
        let mut request = Self::about(task, about(project, plan));
        for (index, planned) in plan.steps.iter().enumerate() {
            let by_default = project.target.identity.clone().map(As::Named).filter(|_| planned.step.uses_identity());
            let step = Step { identity: planned.step.identity.clone().or(by_default), ..planned.step.clone() };
            let next_line = request.lines.len() + 1;
            request.add(&step, parts::writes(project, &step), shapes.get(index).copied().flatten());
            request.lines.splice(next_line..next_line, flow_lines(project, &step));
        }
        request
    }

    pub(super) fn about(task: &'a Task, about: String) -> Self {
        Self { task, about, lines: Vec::new(), parts: Vec::new() }
    }

    pub(super) fn add(&mut self, step: &Step, writes: bool, shape: Option<&Shape>) {
        let steps = self.parts.iter().filter(|part| part.id.starts_with('s') && !part.id.contains('-')).count();
        let (id, name) = (format!("s{}", steps + 1), format!("step `{}`", step.name.as_deref().unwrap_or_default()));
        let (kind, mark) = if writes { (PartKind::Write, " WRITE") } else { (PartKind::Read, "") };
        let bare = Step { name: None, checks: Vec::new(), cleanup: None, ..step.clone() };
        self.lines.push(format!("{id}{mark} {}", shown(&bare)));
        self.parts.push(Part { id: id.clone(), name: name.clone(), kind });
        self.lines.extend(shape.map(|shape| format!("  answers with the shape {shape}")));
        if let Some(Repetition::Poll(poll)) = &step.repetition {
            self.add_check(&poll.until, PartKind::Condition);
        }
        step.stream_until().into_iter().for_each(|until| self.add_check(until, PartKind::Condition));
        step.checks.iter().for_each(|expectation| self.add_check(&expectation.check, PartKind::Check));
        if let Some(cleanup) = &step.cleanup {
            let id = format!("{id}-cleanup");
            self.lines.push(format!("  {id} WRITE {}", shown(cleanup)));
            self.parts.push(Part { id, name: format!("the clean-up of {name}"), kind: PartKind::Write });
        }
    }

    fn add_check(&mut self, check: &Check, kind: PartKind) {
        let id = format!("c{}", self.parts.iter().filter(|part| part.id.starts_with('c')).count() + 1);
        let waits = if kind == PartKind::Condition { "(waits until) " } else { "" };
        self.lines.push(format!("  {id} {waits}{check}"));
        self.parts.push(Part { id, name: format!("`{check}`"), kind });
    }

    pub(super) fn part(&self, id: &str) -> Option<&Part> {
        self.parts.iter().find(|part| part.id == id)
    }

    pub(super) fn text(&self) -> String {
        let turns = &self.task.earlier.turns;
        let earlier =
            self.task.earlier.is_conversation.then(|| PROMPTS.text("earlier", &[("turns", &turns.join("\n"))]));
        let values: [(&str, &dyn std::fmt::Display); 3] =
            [("about", &self.about), ("task", &self.task.text.trim()), ("plan", &self.lines.join("\n"))];
        earlier.into_iter().chain([PROMPTS.text("request", &values)]).collect::<Vec<_>>().join("\n\n")
    }
}

/// What the flow of a step does. Its steps have no ids: they stand or fall together, and their checks earn nothing.
fn flow_lines(project: &Project, step: &Step) -> Vec<String> {
    let Some(flow) = step.flow().and_then(|call| project.flows().get(&call.name).ok()) else { return Vec::new() };
    let about = describe::brief(flow.case.description.as_deref().unwrap_or_default());
    let heading = PROMPTS.text("flow", &[("about", &about), ("captures", &flow.captures.join(", "))]);
    let line = |inner: Step| {
        let mark = if inner.flow().is_none() && parts::writes(project, &inner) { "(writes) " } else { "" };
        // A person wrote it, perhaps with credentials in it.
        let identity = inner.identity.clone().filter(|who| matches!(who, As::Named(_)));
        format!("    - {mark}{}", Redactor::default().value(&shown(&Step { name: None, identity, ..inner })))
    };
    std::iter::once(format!("  {heading}")).chain(flows::steps_of(project, step).into_iter().map(line)).collect()
}

fn shown(step: &Step) -> Value {
    parts::with_lengths(step.to_value())
}

/// The project, and each operation and query that the plan uses.
fn about(project: &Project, plan: &Plan) -> String {
    let steps: Vec<Step> = plan.steps.iter().flat_map(|planned| flows::spelt_out(project, &planned.step)).collect();
    let steps = steps.iter().flat_map(|step| std::iter::once(step).chain(step.cleanup.as_deref()));
    let used: Vec<&Operation> = steps.filter_map(|step| parts::operation(project, step)).collect();
    let operations = describe::best_of(&[used], usize::MAX).into_iter();
    let queries = project.queries.iter().map(|(name, query)| {
        format!("db {name}({}) {}", sql::parameters(&query.sql).join(", "), query.about.as_deref().unwrap_or_default())
    });
    let operations = operations.map(|operation| describe::in_full(&project.catalogue, operation));
    describe::project(project).into_iter().chain(queries).chain(operations).collect::<Vec<_>>().join("\n")
}
