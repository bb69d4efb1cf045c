//! The top level of a case.

use serde_json::{Map, Value};

use super::data::data;
use super::request::identity;
use super::step::step;
use super::values;
use crate::case::keys::{self, FORMAT};
use crate::case::model::Case;
use crate::yaml::{Content, Faults, Node};

pub(in crate::case) fn case(node: &Node, faults: &mut Faults) -> Option<Case> {
    if let Some(objection) = other_kind_of_file(node) {
        return faults.refuse(node.line, objection);
    }
    if let Some(written) = node.get("format") {
        // The rest of a newer file is not looked at: its new keys would only bury this message.
        match written.count("format", faults)? {
            FORMAT => {}
            0 => return written.mismatch("format", "1", faults),
            newer => {
                let fix = format!("this test-agent reads format {FORMAT}, so upgrade it");
                return faults.refuse(written.line, format!("the case is in format {newer}, which is newer; {fix}"));
            }
        }
    }
    let fields = node.fields_with_hints("a case", keys::CASE, keys::CASE_HINTS, faults)?;
    let mut case = Case {
        name: fields.read("name", faults, Node::label).unwrap_or_default(),
        flow: fields.read("flow", faults, Node::label),
        data: fields.read("data", faults, data),
        description: fields.read("description", faults, Node::label),
        tags: fields.read("tags", faults, labels).unwrap_or_default(),
        identity: fields.read("as", faults, identity),
        skip: fields.read("skip", faults, skip),
        serial: fields.read("serial", faults, Node::boolean).unwrap_or_default(),
        keep_going: fields.read("keep_going", faults, Node::boolean).unwrap_or_default(),
        vars: fields.read("vars", faults, variables).unwrap_or_default(),
        task: fields.read("task", faults, Node::label),
        background: fields.read("background", faults, labels).unwrap_or_default(),
        uncovered: fields.read("uncovered", faults, labels).unwrap_or_default(),
        covers: fields.read("covers", faults, labels).unwrap_or_default(),
        approved: fields.read("approved", faults, Node::label),
        line: node.place(),
        ..Case::default()
    };
    for key in keys::NOT_FOR_FLOWS.iter().filter(|_| case.flow.is_some()) {
        if let Some(node) = fields.get(key) {
            faults.add(node.line, format!("`{key}` would do nothing in a flow; put it in the case that uses the flow"));
        }
    }
    // A task that could not be planned is saved with no step, and replays as inconclusive.
    let may_be_empty = case.task.is_some() || case.skip.is_some() || !case.uncovered.is_empty();
    let Some(written) = (if may_be_empty { fields.get("steps") } else { fields.require("steps", faults) }) else {
        return Some(case);
    };
    let steps = written.list("steps", faults)?;
    if steps.is_empty() && !may_be_empty {
        faults.add(written.line, "`steps` is empty, so the case would test nothing; add a step");
    }
    case.steps.reserve_exact(steps.len());
    case.steps.extend(steps.iter().filter_map(|node| step(node, faults)));
    Some(case)
}

fn other_kind_of_file(node: &Node) -> Option<&'static str> {
    let steps = node.get("steps").map(Node::one_or_many).unwrap_or_default();
    if matches!(node.content, Content::List(_)) {
        Some("a case must be a mapping with `steps`, not a list; put `steps:` above its steps, and `---` between cases")
    } else if node.get("openapi").or_else(|| node.get("swagger")).is_some() {
        Some("this is an API spec and not a case; pass it with --spec, and keep it out of the folder of cases")
    } else if steps.iter().any(|step| step.get("user_input").is_some()) {
        Some("this is a scenario and not a case; run it with `test-agent scenario`")
    } else {
        None
    }
}

fn labels(node: &Node, what: &str, faults: &mut Faults) -> Option<Vec<String>> {
    Some(node.one_or_many().iter().filter_map(|item| item.label(what, faults)).collect())
}

/// A reason, or a switch.
pub(crate) fn skip(node: &Node, what: &str, faults: &mut Faults) -> Option<String> {
    match node.switch() {
        Some(skipped) => skipped.then(|| keys::NO_REASON.to_owned()),
        _ => node.label(what, faults),
    }
}

fn variables(node: &Node, what: &str, faults: &mut Faults) -> Option<Map<String, Value>> {
    node.entries(what, faults)?.iter().for_each(|entry| values::check_name(&entry.key, entry.line, faults));
    values::object(node, what, faults)
}
