//! A person wrote the flow, so its steps are trusted. What a model gives it is held to the rules for any request.

use serde_json::Value;

use super::ids;
use super::refusal::{Code, Refusal, refuse};
use super::view::View;
use crate::case::{Action, FlowStep, Step};
use crate::plan::{Planned, flows, parts};
use crate::template;
use crate::words::is_id_name;

/// `opened` is `view.before`, and then the steps of the flow.
pub(super) fn guard(view: View<'_>, opened: &[Planned]) -> Result<(), Refusal> {
    let Some(call) = view.step.flow() else { return Ok(()) };
    let invalid = |problem: &dyn std::fmt::Display| Refusal::new(Code::Invalid, &[("problem", problem)]);
    let flow = view.project.flows().get(&call.name).map_err(|error| invalid(&error))?;
    if let Some(objection) = flow.objections(&call.with, |name| view.defines(name)).first() {
        return Err(invalid(objection));
    }
    // Its origin could no longer be told from that of the flow's own capture.
    let mut given = call.with.values().flat_map(|value| template::names_in(value).unwrap_or_default());
    if let Some(name) = given.find(|name| flow.captures.contains(name)) {
        return refuse(Code::CapturedAgain, &[("name", &name)]);
    }

    let inherited = flow.needs.iter().filter(|name| !view.project.vars.contains_key(*name));
    let mut chosen: Vec<String> = call.with.keys().chain(inherited).cloned().collect();
    let with = call.with.keys().map(|name| (name.clone(), format!("${{{name}}}").into())).collect();
    let unfilled = Step { action: Action::Flow(FlowStep { with, ..call.clone() }), ..view.step.clone() };
    for (at, written) in (view.before.len()..).zip(flows::steps_of(view.project, &unfilled)) {
        let Some((before, [planned, ..])) = opened.split_at_checked(at) else { break };
        step(View { before, step: &planned.step, ..view }, &written, &chosen, call)?;
        // A clean-up sees the captures of its own step too.
        if let (Some(cleanup), Some(written)) = (&planned.step.cleanup, &written.cleanup) {
            let before = opened.get(..=at).unwrap_or_default();
            step(View { before, step: cleanup, ..view }, written, &chosen, call)?;
        }
        // What is looked up by a value of the model's choice is of its choice too.
        if !parts::writes(view.project, &written) && is_chosen(&written.to_value(), &chosen) {
            chosen.extend(written.captures.iter().map(|capture| capture.name.clone()));
        }
    }
    Ok(())
}

/// `written` is the step of `view` before the model's values were put in. `chosen` names the variables that hold them.
fn step(view: View<'_>, written: &Step, chosen: &[String], call: &FlowStep) -> Result<(), Refusal> {
    let Some(request) = written.request() else { return Ok(()) };
    let sent = parts::request(written);
    let bodies = ["multipart", "body"].into_iter().filter_map(|key| sent.get(key));
    for file in bodies.flat_map(parts::nodes).filter_map(|part| part.get("file")).filter(|file| is_chosen(file, chosen))
    {
        let name = template::as_text(template::fill_value(file, &call.with).unwrap_or_else(|_| file.clone()));
        if !view.task.says(&name) {
            return refuse(Code::FileNotNamed, &[("file", &name)]);
        }
    }
    let in_path = ids::in_path(View { step: written, ..view }, request);
    let in_fields = ids::fields(request).into_iter().filter(|(name, _)| is_id_name(name)).map(|(_, text)| text);
    let texts = in_path.into_iter().map(|id| id.text).chain(in_fields);
    let (of_model, of_author): (Vec<_>, Vec<_>) = texts.partition(|text| is_chosen(&text.as_str().into(), chosen));
    if of_model.is_empty() {
        return Ok(());
    }
    // An id that stands in the flow is as good as one that stands in the task.
    let mut task = view.task.clone();
    task.earlier.turns.extend(of_author.into_iter().filter(|text| !text.contains("${")));
    ids::guard(View { task: &task, ..view })
}

fn is_chosen(value: &Value, chosen: &[String]) -> bool {
    let texts = parts::nodes(value).into_iter().filter_map(Value::as_str);
    texts.flat_map(|text| template::names(text).unwrap_or_default()).any(|name| chosen.contains(&name))
}
