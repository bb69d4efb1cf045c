//! Scripted models for the guided planner's questions.

use std::collections::HashMap;

use e2e::{Output, Sandbox, ScriptedModel, Value, json, model, repo_dir};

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

/// Passes the control questions, chooses whichever of `choices` are on offer, and is examined by `truth`.
pub fn answer(request: &Value, choices: &[&str], truth: Truth) -> Value {
    let (key, options) = asked(request);
    let mut chosen: Vec<&str> = choices.iter().copied().filter(|choice| options.contains(choice)).collect();
    if chosen.is_empty() {
        chosen.push("none");
    }
    let question = request["messages"][1]["content"].as_str().unwrap();
    match key {
        "checks" | "fields" => json!({ key: chosen }),
        "request" => json!({ key: chosen[0] }),
        "1" => controls(question),
        _ => sheet(question, truth),
    }
}

pub fn capable(choices: &'static [&'static str], truth: Truth) -> ScriptedModel {
    ScriptedModel::start(move |request| model::text(answer(request, choices, truth).to_string()))
}

/// Fails the control questions, and gives `said` to every other question that offers it.
pub fn weak(said: &'static [&'static str]) -> ScriptedModel {
    ScriptedModel::start(move |request| {
        let (key, options) = asked(request);
        model::text(
            json!({ key: options.iter().find(|option| said.contains(option)).unwrap_or(&options[0]) }).to_string(),
        )
    })
}

fn controls(question: &str) -> Value {
    let known = std::fs::read_to_string(repo_dir().join("agent-core/data/prompts/guided-controls.json")).unwrap();
    let known: Vec<Vec<HashMap<String, String>>> = serde_json::from_str(&known).unwrap();
    let asked = known.iter().flatten().filter(|control| question.contains(&control["statement"]));
    let right = asked.map(|control| format!("{} {} {}", control["subject"], control["sign"], control["value"]));
    (1..).map(|number: u32| number.to_string()).zip(right).collect()
}

/// An honest examiner's answers. With several steps, a fact's name starts with its step's: `step1.amount`.
fn sheet(sheet: &str, truth: Truth) -> Value {
    let lines = sheet.lines().filter_map(|line| line.split_once(": "));
    let situations = lines.filter(|(label, _)| label.starts_with(|c: char| c.is_ascii_digit()));
    let meets = |shown: &str| {
        let shown: Value = shown.parse().unwrap();
        let Some(responses) = shown["responses"].as_object() else { return false };
        let mut facts = Facts::new();
        for (step, response) in responses {
            let prefix = if responses.len() > 1 { format!("{step}.") } else { String::new() };
            let levels = [response, &response["body"], &response["body"]["data"]];
            let fields = levels.into_iter().filter_map(Value::as_object).flatten();
            facts.extend(fields.map(|(name, value)| (format!("{prefix}{name}"), value.clone())));
        }
        truth(&facts)
    };
    situations.map(|(label, shown)| (label, meets(shown))).collect()
}

/// The checks of a report that came from a clause, each with its basis.
pub fn checks(report: &Value) -> Vec<(&str, &str)> {
    let steps = report["cases"][0]["steps"].as_array().unwrap().iter();
    let checks = steps.flat_map(|step| step["checks"].as_array().unwrap()).filter(|check| check["clause"].is_string());
    checks.map(|check| (check["check"].as_str().unwrap(), check["basis"].as_str().unwrap())).collect()
}
