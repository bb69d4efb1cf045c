//! One step.

use super::request::{identity, request, request_line};
use super::{checks, repetition, values};
use crate::case::keys;
use crate::case::model::{Action, Step};
use crate::case::{FlowStep, ToolKind, ToolStep};
use crate::check::Subject;
use crate::text::shorten;
use crate::yaml::{Content, Faults, Fields, Node};

pub(in crate::case) fn step(node: &Node, faults: &mut Faults) -> Option<Step> {
    if let Content::Scalar(scalar) = &node.content {
        let written = shorten(&scalar.text, 60);
        let fix = if written.starts_with('$') {
            "put checks under `expect:`".into()
        } else {
            format!("write `- request: {written}`")
        };
        return faults.refuse(node.line, format!("a step must be a mapping; {fix}"));
    }
    let fields = node.fields_with_hints("a step", keys::STEP, keys::STEP_HINTS, faults)?;
    let action = action(node, &fields, faults);
    let status = fields.read("http_status", faults, checks::status);
    let mut step = Step {
        name: fields.read("name", faults, Node::label),
        when: fields.read("when", faults, checks::condition),
        identity: fields.read("as", faults, identity),
        checks: status
            .into_iter()
            .chain(fields.read("expect", faults, checks::expectations).into_iter().flatten())
            .collect(),
        captures: fields.read("capture", faults, checks::captures).unwrap_or_default(),
        cleanup: fields.read("cleanup", faults, cleanup).map(Box::new),
        repetition: repetition::repetition(&fields, faults),
        line: node.place(),
        action: action?,
    };
    // What a step made on one service is not to be removed from another by an oversight.
    let service = step.service().map(str::to_owned);
    if let Some(cleanup) = &mut step.cleanup
        && fields.get("cleanup").is_some_and(|written| written.get("service").is_none())
    {
        cleanup.send_to(service.as_deref());
    }
    match step.action {
        Action::Request(_) => {}
        Action::Tool(_) | Action::Flow(_) => refuse_http_subjects(&step, faults),
    }
    Some(step)
}

fn action(node: &Node, fields: &Fields<'_>, faults: &mut Faults) -> Option<Action> {
    let Some((kind, written)) = values::one_of(fields, keys::ACTIONS, faults) else {
        if !keys::ACTIONS.iter().any(|key| fields.mentions(key)) {
            let fix = "if it belongs to the step above, remove its `-`";
            faults.add(node.line, format!("a step needs `request`, `db`, `command`, `logs` or `use`; {fix}"));
        }
        return None;
    };
    if kind == "request" {
        if let Some(with) = fields.get("with") {
            faults.add(with.line, "`with` is for `db`, `command`, `logs` and `use`; a request takes `query` or `json`");
        }
        return request(written, fields, faults).map(|request| Action::Request(Box::new(request)));
    }
    if kind == "use" {
        return flow(written, fields, faults).map(Action::Flow);
    }
    for (key, node) in keys::ONLY_FOR_REQUESTS.iter().filter_map(|key| Some((key, fields.get(key)?))) {
        faults.add(node.line, format!("`{key}` is for a `request` and would do nothing in a `{kind}` step; remove it"));
    }
    let with = fields.read("with", faults, values::object).unwrap_or_default();
    Some(Action::Tool(ToolStep { kind: ToolKind::of_key(kind)?, name: written.label(kind, faults)?, with }))
}

fn flow(name: &Node, fields: &Fields<'_>, faults: &mut Faults) -> Option<FlowStep> {
    let others = keys::STEP.iter().filter(|key| !keys::WITH_USE.contains(key) && !keys::ACTIONS.contains(key));
    for (key, node) in others.filter_map(|key| Some((key, fields.get(key)?))) {
        faults.add(node.line, format!("`{key}` cannot go with `use`; put it on a step of the flow"));
    }
    let with = fields.read("with", faults, values::object).unwrap_or_default();
    Some(FlowStep { name: name.label("use", faults)?, with })
}

fn cleanup(node: &Node, what: &str, faults: &mut Faults) -> Option<Step> {
    if let Some(nested) = node.get("cleanup") {
        return faults.refuse(nested.line, "a clean-up cannot have a `cleanup` of its own; give it to another step");
    }
    if let Some(flow) = node.get("use") {
        return faults.refuse(flow.line, "a clean-up cannot `use` a flow; write its request out");
    }
    match node.content {
        Content::Map(_) => step(node, faults),
        Content::List(_) => {
            faults.refuse(node.line, "a step has one clean-up; give the one that must run after it to an earlier step")
        }
        _ => {
            let request = request_line(node, what, faults)?;
            Some(Step { line: node.place(), ..Step::new(Action::Request(Box::new(request))) })
        }
    }
}

fn refuse_http_subjects(step: &Step, faults: &mut Faults) {
    let mut refuse = |subject: &Subject, line: Option<usize>| {
        if subject.needs_http() {
            let message = format!("only a `request` has `{subject}`; this step's result is JSON, so use a path");
            faults.add(line.unwrap_or_default(), message);
        }
    };
    for expectation in &step.checks {
        expectation.check.subjects().into_iter().for_each(|subject| refuse(subject, expectation.line));
    }
    step.captures.iter().flat_map(|capture| capture.from.subjects()).for_each(|subject| refuse(subject, step.line));
}
