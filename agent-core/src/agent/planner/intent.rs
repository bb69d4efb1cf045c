//! What a valid tool call asks for.

use percent_encoding::utf8_percent_encode;
use serde_json::{Map, Value};

use super::registry::{Kind, Registry};
use super::{PROMPTS, arguments, routing};
use crate::agent::stop::Stop;
use crate::case::{Capture, DEFAULT_SERVICE, Expectation, Problem, Step};
use crate::check::Check;
use crate::guard::{Code, Refusal};
use crate::llm::ToolCall;
use crate::outcome::Basis;
use crate::plan::{Edit, Planned, Task, describe};
use crate::project::{Operation, Place, Project};
use crate::template;

const SEARCH_HITS: usize = 10;
const MOST_DESCRIBED: usize = 10;

type Arguments = Map<String, Value>;

pub(super) enum Intent {
    Edit(Box<Edit>),
    /// A question about the catalogue, with its answer.
    Tell(String),
    Finish,
    End(Stop),
}

pub(super) fn of(call: &ToolCall, registry: &Registry, project: &Project, task: &Task) -> Result<Intent, Refusal> {
    let unknown = || Refusal::new(Code::UnknownTool, &[("name", &call.name), ("known", &registry.names())]);
    let (kind, tool) = registry.get(&call.name).ok_or_else(unknown)?;
    let mut arguments = arguments::validate(call, tool)?;
    let edit = match (kind, call.name.as_str()) {
        (Kind::Operation(id), _) => {
            step(as_call(project.catalogue.get(id).ok_or_else(unknown)?, arguments), project, task)?
        }
        (Kind::Rule(name), _) => {
            let rule = project.rules.get(name).ok_or_else(unknown)?;
            let expecting = rule.expecting.as_ref().zip(arguments.get("expected"));
            let check =
                expecting.map_or_else(|| rule.check.clone(), |(check, expected)| check.with("expected", expected));
            Edit::Check(take_text(&mut arguments, "step"), quoted(check, &arguments, task)?)
        }
        (_, "call") => step(arguments, project, task)?,
        (_, "check") => Edit::Check(take_text(&mut arguments, "step"), check(&arguments, task)?),
        (_, "capture") => {
            let (step, name) =
                (take_text(&mut arguments, "step"), take_text(&mut arguments, "name").unwrap_or_default());
            Edit::Capture(step, Capture::from_value(&name, &arguments.into()).map_err(invalid)?)
        }
        (_, "remove_step") => Edit::Remove(text(&arguments, "step")),
        (_, "finish") => return Ok(Intent::Finish),
        (_, "search_operations") => return Ok(Intent::Tell(search(project, &text(&arguments, "words")))),
        (_, "describe_operations") => return Ok(Intent::Tell(descriptions(project, &arguments))),
        (_, "ask_user") => return Ok(Intent::End(Stop::Question(text(&arguments, "question")))),
        (_, "decline") => return Ok(Intent::End(Stop::Declined(text(&arguments, "reason")))),
        _ => return Err(unknown()),
    };
    Ok(Intent::Edit(Box::new(edit)))
}

/// The arguments of an operation's own tool, as those of `call`.
fn as_call(operation: &Operation, mut arguments: Arguments) -> Arguments {
    let (mut path, mut query, mut headers) = (operation.path.clone(), Map::new(), Map::new());
    for parameter in &operation.parameters {
        let Some(value) = arguments.shift_remove(&parameter.name) else { continue };
        match parameter.place {
            Place::Path => path = path.replace(&format!("{{{}}}", parameter.name), &segment(value)),
            Place::Query => drop(query.insert(parameter.name.clone(), value)),
            Place::Header | Place::Cookie => drop(headers.insert(parameter.name.clone(), value)),
        }
    }
    arguments.insert("request".to_owned(), format!("{} {path}", operation.method).into());
    arguments.insert("service".to_owned(), operation.service.as_deref().unwrap_or(DEFAULT_SERVICE).into());
    let maps = [("query", query), ("headers", headers)].into_iter().filter(|(_, map)| !map.is_empty());
    arguments.extend(maps.map(|(key, map)| (key.to_owned(), map.into())));
    arguments
}

fn segment(value: Value) -> String {
    let text = template::as_text(value);
    let is_template = template::names(&text).is_ok_and(|names| !names.is_empty()) && !text.contains(['/', '?', '#']);
    if is_template { text } else { utf8_percent_encode(&text, template::IN_VALUE).to_string() }
}

fn step(mut arguments: Arguments, project: &Project, task: &Task) -> Result<Edit, Refusal> {
    let mut own_quote = |key: &str| {
        let quote = take_text(&mut arguments, key);
        quote.map(|quote| task.own_quote(&quote).ok_or_else(|| not_a_quote(&quote))).transpose()
    };
    let (quote, cleanup_quote) = (own_quote("quote")?, own_quote("cleanup_quote")?);
    // The next turn of a conversation may well be about what this one creates.
    if task.earlier.is_conversation && cleanup_quote.is_none() {
        arguments.shift_remove("cleanup");
    }
    let name = take_text(&mut arguments, "step");
    let listed = arguments.shift_remove("checks").and_then(|checks| checks.as_array().cloned()).unwrap_or_default();
    let checks = listed.iter().filter_map(Value::as_object).map(|one| check(one, task)).collect::<Result<_, _>>()?;
    // Some models can only write free-form JSON as a string.
    for key in ["json", "as", "cleanup"] {
        let spelt = arguments.get(key).and_then(Value::as_str).filter(|text| text.starts_with(['{', '[']));
        if let Some(value) = spelt.and_then(|text| crate::json::parse(text).ok()) {
            arguments.insert(key.to_owned(), value);
        }
    }
    let written = Value::Object(arguments);
    let mut step = Step { name, checks, ..Step::from_value(&written).map_err(invalid)? };
    routing::route(&mut step, &written, project)?;
    Ok(Edit::Step(Box::new(Planned { step, quote })))
}

fn check(arguments: &Arguments, task: &Task) -> Result<Expectation, Refusal> {
    let source = text(arguments, "check");
    let unreadable = |error| Refusal::new(Code::Invalid, &[("problem", &format!("`{source}`: {error}"))]);
    quoted(Check::parse(&source).map_err(unreadable)?, arguments, task)
}

fn quoted(check: Check, arguments: &Arguments, task: &Task) -> Result<Expectation, Refusal> {
    let quote = Some(text(arguments, "quote")).filter(|quote| !quote.is_empty());
    let clause = quote.map(|quote| task.quote(&quote).ok_or_else(|| not_a_quote(&quote))).transpose()?;
    Ok(Expectation { clause, basis: Basis::Model, ..Expectation::new(check) })
}

fn not_a_quote(quote: &str) -> Refusal {
    Refusal::new(Code::NotAQuote, &[("quote", &quote)])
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
        // Each service that has the path is described, whichever of them the name goes on to mention.
        let (method, path) = name.split(" (").next().and_then(|call| call.split_once(' ')).unwrap_or_default();
        let mut found: Vec<&Operation> = catalogue
            .operations
            .iter()
            .filter(|operation| operation.method == method && operation.path == path)
            .collect();
        if found.is_empty() {
            found.extend(catalogue.find_anywhere(method, path).into_iter().chain(catalogue.get(name)));
        }
        if found.is_empty() {
            return PROMPTS.text("no_such_operation", &[("name", &name), ("nearest", &search(project, name))]);
        }
        found.into_iter().map(|operation| describe::in_full(catalogue, operation)).collect::<Vec<_>>().join("\n")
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
    Refusal::new(Code::Invalid, &[("problem", &messages.join("; "))])
}
