//! What a step that says `use` would do, spelt out for the guards and the reviewer.

use percent_encoding::utf8_percent_encode;
use serde_json::{Map, Value};

use crate::case::{Action, Body, Step};
use crate::project::Project;
use crate::template::{self, IN_VALUE, Piece};

/// The steps of the flow that `step` uses, with its inputs written in, and those of the flows that it uses in their
/// places. Each carries a `when` if it may be skipped. Any other step has none.
pub(crate) fn steps_of(project: &Project, step: &Step) -> Vec<Step> {
    open(project, step, &Map::new())
}

/// `step` after the steps of its flow, in the order in which they run.
pub(crate) fn spelt_out(project: &Project, step: &Step) -> Vec<Step> {
    steps_of(project, step).into_iter().chain([step.clone()]).collect()
}

fn open(project: &Project, user: &Step, outer: &Map<String, Value>) -> Vec<Step> {
    let found = user.flow().and_then(|call| Some((call, project.flows().get(&call.name).ok()?)));
    let Some((call, flow)) = found else { return Vec::new() };
    let mut inputs = outer.clone();
    inputs.extend(call.with.iter().map(|(name, value)| (name.clone(), in_value(value, outer))));
    for (name, default) in flow.case.vars.iter().filter(|(name, _)| !call.with.contains_key(*name)) {
        inputs.insert(name.clone(), in_value(default, &inputs));
    }
    let mut steps = Vec::new();
    for inner in &flow.case.steps {
        let mut step = flow.step_for(user, inner);
        step.when = step.when.or_else(|| user.when.clone());
        steps.extend(open(project, &step, &inputs));
        in_step(&mut step, &inputs);
        steps.push(step);
    }
    steps
}

fn in_step(step: &mut Step, inputs: &Map<String, Value>) {
    let in_fields = |fields: &mut Map<String, Value>| fields.values_mut().for_each(|one| *one = in_value(one, inputs));
    match &mut step.action {
        Action::Request(request) => {
            let encoded = |text: String| match text.contains("${") {
                true => text,
                false => utf8_percent_encode(&text, IN_VALUE).to_string(),
            };
            request.target = in_text(&request.target, inputs, encoded);
            in_fields(&mut request.query);
            in_fields(&mut request.headers);
            match &mut request.body {
                Some(Body::Json(value)) => *value = in_value(value, inputs),
                Some(Body::Form(fields)) => in_fields(fields),
                _ => {}
            }
        }
        Action::Tool(tool) => in_fields(&mut tool.with),
        Action::Flow(call) => in_fields(&mut call.with),
    }
    step.cleanup.iter_mut().for_each(|cleanup| in_step(cleanup, inputs));
}

fn in_value(value: &Value, inputs: &Map<String, Value>) -> Value {
    match value {
        Value::String(text) => match template::pieces(text).as_deref() {
            Ok([Piece::Variable(name, _)]) => inputs.get(*name).unwrap_or(value).clone(),
            _ => in_text(text, inputs, |text| text).into(),
        },
        Value::Array(items) => items.iter().map(|item| in_value(item, inputs)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), in_value(field, inputs))).collect(),
        other => other.clone(),
    }
}

/// An expression stays as it is.
fn in_text(text: &str, inputs: &Map<String, Value>, encode: impl Fn(String) -> String) -> String {
    let Ok(pieces) = template::pieces(text) else { return text.to_owned() };
    let written = pieces.into_iter().map(|piece| match piece {
        Piece::Text(text) => template::escape(text),
        Piece::Variable(name, _) | Piece::Expression(name, _) => {
            inputs.get(name).map_or_else(|| format!("${{{name}}}"), |value| encode(template::as_text(value.clone())))
        }
    });
    written.collect()
}
