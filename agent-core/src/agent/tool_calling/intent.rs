//! What a valid tool call asks for.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};

use super::registry::{Kind, Registry};
use super::{PROMPTS, arguments, describe};
use crate::agent::session::Proposal;
use crate::agent::stop::Stop;
use crate::audit::{CheckProposal, Refusal, StepProposal};
use crate::case::{Capture, Problem, Step};
use crate::check::Check;
use crate::llm::ToolCall;
use crate::project::{Operation, Place, Project};
use crate::template;

const SEARCH_HITS: usize = 10;
const MOST_DESCRIBED: usize = 10;
const OUTSIDE_A_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

type Arguments = Map<String, Value>;

pub(super) enum Intent {
    Propose(Vec<Proposal>),
    /// A question about the catalogue, with its answer.
    Tell(String),
    End(Stop),
}

pub(super) fn of(call: &ToolCall, registry: &Registry, project: &Project) -> Result<Intent, Refusal> {
    let unknown = || Refusal::new("unknown_tool", &[("name", &call.name), ("known", &registry.names())]);
    let (kind, tool) = registry.get(&call.name).ok_or_else(unknown)?;
    let arguments = arguments::validate(call, tool);
    let one = |proposal: Proposal| Ok(Intent::Propose(vec![proposal]));
    match (kind, call.name.as_str()) {
        (Kind::Operation(id), _) => {
            let operation = project.catalogue.get(id).ok_or_else(unknown)?;
            Ok(step(call, arguments.map(|arguments| as_call(operation, arguments))))
        }
        (Kind::Rule(name), _) => {
            let (rule, arguments) = (project.rules.get(name).ok_or_else(unknown)?, arguments?);
            let expecting = rule.expecting.as_ref().zip(arguments.get("expected"));
            let check =
                expecting.map_or_else(|| rule.check.clone(), |(check, expected)| check.with("expected", expected));
            one(Proposal::Check(CheckProposal { from_rule: expecting.is_none(), ..placed(check, &arguments) }))
        }
        (_, "call") => Ok(step(call, arguments)),
        (_, "check") => one(Proposal::Check(check(&arguments?)?)),
        (_, "capture") => {
            let mut arguments = arguments?;
            let (step, name) =
                (take_text(&mut arguments, "step"), take_text(&mut arguments, "name").unwrap_or_default());
            one(Proposal::Capture(step, Capture::from_value(&name, &arguments.into()).map_err(invalid)?))
        }
        (_, "dismiss") => one(Proposal::Dismiss(arguments?.get("clause").map_or(usize::MAX, clause_index))),
        (_, "search_operations") => Ok(Intent::Tell(search(project, &text(&arguments?, "words")))),
        (_, "describe_operations") => Ok(Intent::Tell(descriptions(project, &arguments?))),
        (_, "ask_user") => Ok(Intent::End(Stop::Question(text(&arguments?, "question")))),
        (_, "decline") => Ok(Intent::End(Stop::Declined(text(&arguments?, "reason")))),
        _ => Err(unknown()),
    }
}

/// The arguments of an operation's own tool, as those of `call`.
fn as_call(operation: &Operation, mut arguments: Arguments) -> Arguments {
    let (mut path, mut query, mut headers) = (operation.path.clone(), Map::new(), Map::new());
    for parameter in &operation.parameters {
        let Some(value) = arguments.shift_remove(&parameter.name) else { continue };
        match parameter.place {
            Place::Path => path = path.replace(&format!("{{{}}}", parameter.name), &segment(&value)),
            Place::Query => drop(query.insert(parameter.name.clone(), value)),
            Place::Header | Place::Cookie => drop(headers.insert(parameter.name.clone(), value)),
        }
    }
    arguments.insert("request".to_owned(), format!("{} {path}", operation.method).into());
    let maps = [("query", query), ("headers", headers)].into_iter().filter(|(_, map)| !map.is_empty());
    arguments.extend(maps.map(|(key, map)| (key.to_owned(), map.into())));
    arguments
}

fn segment(value: &Value) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let is_template = template::names(&text).is_ok_and(|names| !names.is_empty()) && !text.contains(['/', '?', '#']);
    if is_template { text } else { utf8_percent_encode(&text, OUTSIDE_A_SEGMENT).to_string() }
}

fn step(call: &ToolCall, arguments: Result<Arguments, Refusal>) -> Intent {
    let listed = call.arguments.as_ref().ok().and_then(|arguments| arguments.get("clauses")?.as_array());
    let clauses: Vec<usize> = listed.into_iter().flatten().map(clause_index).collect();
    let proposals = arguments.and_then(|mut arguments| {
        arguments.shift_remove("clauses");
        let replaces = take_text(&mut arguments, "replaces");
        let name = take_text(&mut arguments, "step").or(replaces.clone());
        let checks = arguments.shift_remove("checks").and_then(|checks| checks.as_array().cloned()).unwrap_or_default();
        // Some models can only write free-form JSON as a string.
        for key in ["json", "as", "cleanup"] {
            let spelt = arguments.get(key).and_then(Value::as_str).filter(|text| text.starts_with(['{', '[']));
            if let Some(value) = spelt.and_then(|text| crate::json::parse(text).ok()) {
                arguments.insert(key.to_owned(), value);
            }
        }
        let step = Step { name, ..Step::from_value(&arguments.into()).map_err(invalid)? };
        let mut proposals = vec![Proposal::Step(Box::new(StepProposal { step, clauses: clauses.clone() }), replaces)];
        for listed in checks.iter().filter_map(Value::as_object) {
            proposals.push(Proposal::OwnCheck(check(listed)?));
        }
        Ok(proposals)
    });
    Intent::Propose(proposals.unwrap_or_else(|refusal| vec![Proposal::BadStep(refusal, clauses)]))
}

fn check(arguments: &Arguments) -> Result<CheckProposal, Refusal> {
    let source = text(arguments, "check");
    let unreadable = |error| Refusal::new("invalid", &[("problem", &format!("`{source}`: {error}"))]);
    Ok(placed(Check::parse(&source).map_err(unreadable)?, arguments))
}

fn placed(check: Check, arguments: &Arguments) -> CheckProposal {
    let step = arguments.get("step").and_then(Value::as_str).filter(|name| !name.is_empty()).map(str::to_owned);
    CheckProposal { check, step, clause: arguments.get("clause").map(clause_index), from_rule: false }
}

/// Models count from 1.
fn clause_index(number: &Value) -> usize {
    number.as_u64().and_then(|number| usize::try_from(number).ok()).unwrap_or_default().wrapping_sub(1)
}

fn search(project: &Project, words: &str) -> String {
    let lines: Vec<String> =
        project.catalogue.search(words, SEARCH_HITS).into_iter().map(describe::in_a_line).collect();
    if lines.is_empty() { PROMPTS.text("nothing_found", &[("words", &words)]) } else { lines.join("\n") }
}

fn descriptions(project: &Project, arguments: &Arguments) -> String {
    let catalogue = &project.catalogue;
    let names = arguments.get("operations").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let describe = |name: &str| {
        let by_path = name.split_once(' ').and_then(|(method, path)| {
            let exact =
                catalogue.operations.iter().find(|operation| operation.method == method && operation.path == path);
            exact.or_else(|| Some(catalogue.find(method, path)?.0))
        });
        match by_path.or_else(|| catalogue.get(name)) {
            Some(operation) => describe::in_full(catalogue, operation),
            None => PROMPTS.text("no_such_operation", &[("name", &name), ("nearest", &search(project, name))]),
        }
    };
    names.take(MOST_DESCRIBED).map(describe).collect::<Vec<_>>().join("\n")
}

fn text(arguments: &Arguments, name: &str) -> String {
    arguments.get(name).and_then(Value::as_str).unwrap_or_default().to_owned()
}

fn take_text(arguments: &mut Arguments, name: &str) -> Option<String> {
    arguments.shift_remove(name)?.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

fn invalid(problems: Vec<Problem>) -> Refusal {
    let messages: Vec<String> = problems.into_iter().map(|problem| problem.message).collect();
    Refusal::new("invalid", &[("problem", &messages.join("; "))])
}
