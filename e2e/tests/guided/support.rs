//! Scripted models for the guided planner's questions.

use std::collections::HashMap;

use e2e::{Output, Sandbox, ScriptedModel, Value, json, model};

/// What a made-up situation holds, by name; an absent field is not there.
pub type Facts = HashMap<String, Value>;
/// What a statement really means.
pub type Truth = fn(&Facts) -> bool;

pub fn number(facts: &Facts, name: &str) -> f64 {
    facts.get(name).and_then(Value::as_f64).unwrap_or(f64::NAN)
}

pub fn text<'a>(facts: &'a Facts, name: &str) -> &'a str {
    facts.get(name).and_then(Value::as_str).unwrap_or_default()
}

pub fn guided(sandbox: &Sandbox, url: &str, llm: &ScriptedModel, task: &str, flags: &[&str]) -> Output {
    let args =
        ["run", task, "--base-url", url, "--planner", "guided", "--no-explain", "--no-cache", "--format", "json"];
    sandbox.command(args).args(flags).envs(llm.env()).run()
}

/// The key that a request asks for, and the options for it.
pub fn asked(request: &Value) -> (&str, Vec<&str>) {
    let properties = request["response_format"]["json_schema"]["schema"]["properties"].as_object().unwrap();
    let (key, schema) = properties.iter().next().unwrap();
    let options = schema.get("items").unwrap_or(schema)["enum"].as_array();
    (key, options.into_iter().flatten().filter_map(Value::as_str).collect())
}

/// Chooses whichever of `choices` are on offer, and answers cross-examination by `truth`.
pub fn answer(request: &Value, choices: &[&str], truth: Truth) -> Value {
    let (key, options) = asked(request);
    let mut chosen: Vec<&str> = choices.iter().copied().filter(|choice| options.contains(choice)).collect();
    if chosen.is_empty() {
        chosen.push("none");
    }
    match key {
        "checks" | "fields" => json!({ key: chosen }),
        "request" => json!({ key: chosen[0] }),
        _ => examine(request, truth),
    }
}

pub fn capable(choices: &'static [&'static str], truth: Truth) -> ScriptedModel {
    ScriptedModel::start(move |request| model::text(answer(request, choices, truth).to_string()))
}

/// An honest examiner's answer.
pub fn examine(request: &Value, truth: Truth) -> Value {
    let question = request["messages"][1]["content"].as_str().unwrap();
    let Some(told) = question.lines().find_map(|line| line.strip_prefix("Facts: ")) else { return json!({}) };
    let fact = |told: &str| {
        let (name, value) = told.split_once(" is ").filter(|(name, _)| *name != "there")?;
        Some((name.to_owned(), value.replace('\'', "\"").parse().unwrap()))
    };
    json!({"met": if truth(&told.split(", ").filter_map(fact).collect()) { "yes" } else { "no" }})
}

/// The checks of a report that came from a clause, each with its basis.
pub fn checks(report: &Value) -> Vec<(&str, &str)> {
    let steps = report["cases"][0]["steps"].as_array().unwrap().iter();
    let checks = steps.flat_map(|step| step["checks"].as_array().unwrap()).filter(|check| check["clause"].is_string());
    checks.map(|check| (check["check"].as_str().unwrap(), check["basis"].as_str().unwrap())).collect()
}
