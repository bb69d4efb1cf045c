//! A project and its operations in few words, for a prompt.

use serde_json::{Map, Value};

use crate::case::{Action, Flow, FlowStep, NO_SIGNER, Step};
use crate::check::{Check, Envelope};
use crate::json::JsonKind;
use crate::project::{Catalogue, Field, Operation, Parameter, Place, Project, Service, schema_type};
use crate::prompts::Prompts;
use crate::secret::Redactor;
use crate::text;
use crate::words::split_words;

static PROMPTS: Prompts = Prompts::new(include_str!("../../data/prompts/project.toml"));

/// Long enough for a legend such as `0-待支付,1-已支付,…`.
const LONGEST_DESCRIPTION: usize = 240;
const LONGEST_SUMMARY: usize = 100;
const MOST_FIELDS: usize = 70;
const MOST_VALUES: usize = 10;
const LIMITS: [&str; 6] = ["minimum", "maximum", "minLength", "maxLength", "maxItems", "default"];

/// The check language and the keys of a step, as planner and reviewer both learn them.
pub(crate) fn language(with_flows: bool) -> String {
    let more = with_flows.then(|| PROMPTS.text("more_checks", &[]));
    std::iter::once(PROMPTS.text("checks", &[])).chain(more).collect::<Vec<_>>().join("\n")
}

/// What the project file says of the API, its users and its words, a line for each.
pub(crate) fn project(project: &Project) -> Vec<String> {
    let title = Some(&project.catalogue.title).filter(|title| !title.is_empty());
    let identity = |name: &String| {
        if project.target.identity.as_ref() == Some(name) { format!("{name} (the default)") } else { name.clone() }
    };
    let signing = project.identities.iter().filter(|(_, own)| own.signer.as_ref().is_some_and(|it| it != NO_SIGNER));
    let rules = project.rules.values().map(|rule| format!("{} means {}", rule.about.join(" / "), rule.check));
    let words = project.words.iter().map(|(name, words)| format!("{name} = {}", words.join(" / ")));
    let lists = [
        ("api", project.about.iter().chain(title).cloned().collect()),
        ("envelope", project.envelope.iter().map(envelope).collect::<Vec<String>>()),
        ("identities", project.identities.keys().map(identity).collect()),
        ("signing", signing.map(|(name, _)| name.clone()).collect()),
        ("services", project.services.iter().map(|(name, own)| service(name, own)).collect()),
        ("variables", project.vars.keys().map(|name| format!("${{{name}}}")).collect()),
        ("rules", rules.collect()),
        ("words", words.collect()),
    ];
    let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
    lists.map(|(key, names)| PROMPTS.text(key, &[("names", &names.join("; "))])).collect()
}

/// `users (Accounts and log-in)`, with what success is there if that is not the project's rule.
fn service(name: &str, service: &Service) -> String {
    let about = Some(brief(service.about.as_deref().unwrap_or(service.title()))).filter(|about| !about.is_empty());
    let success = service.own_envelope.then(|| match &service.envelope {
        Some(own) => PROMPTS.text("service_envelope", &[("envelope", &envelope(own))]),
        None => PROMPTS.text("service_without_envelope", &[]),
    });
    let notes: Vec<String> = about.into_iter().chain(success).collect();
    if notes.is_empty() { name.to_owned() } else { format!("{name} ({})", notes.join("; ")) }
}

/// `$.code == 0; its message is $.msg`.
pub(crate) fn envelope(envelope: &Envelope) -> String {
    let joined = |checks: &[Check], word| checks.iter().map(Check::to_string).collect::<Vec<_>>().join(word);
    let parts = [
        ("envelope_ok", joined(&envelope.ok, " and ")),
        ("envelope_message", envelope.message.iter().map(ToString::to_string).collect()),
        ("envelope_expired", joined(&envelope.expired, " or ")),
        ("envelope_broken", joined(&envelope.broken, " or ")),
    ];
    let parts = parts.into_iter().filter(|(_, checks)| !checks.is_empty());
    parts.map(|(key, checks)| PROMPTS.text(key, &[("checks", &checks)])).collect::<Vec<_>>().join("; ")
}

/// The project's flows, each with its inputs, what it is for and what it captures.
pub(crate) fn flows(project: &Project) -> Vec<String> {
    let line = |flow: &Flow| {
        let defaults = Redactor::default().value(&flow.case.vars.clone().into());
        let defaults = defaults.as_object().into_iter().flatten().map(|(name, value)| format!("{name}={value}"));
        let needs = flow.needs.iter().filter(|name| !project.vars.contains_key(*name)).map(|name| format!("{name}*"));
        let inputs: Vec<String> = needs.chain(defaults).collect();
        let step = Step::new(Action::Flow(FlowStep { name: flow.name.clone(), with: Map::new() }));
        let values: [(&str, &dyn std::fmt::Display); 5] = [
            ("name", &flow.name),
            ("inputs", &inputs.join(", ")),
            ("mark", if super::parts::writes(project, &step) { &" WRITE" } else { &"" }),
            ("about", &brief(flow.case.description.as_ref().unwrap_or(&flow.case.name))),
            ("captures", &flow.captures.join(", ")),
        ];
        PROMPTS.text("flow", &values)
    };
    project.flows().usable().into_iter().map(line).collect()
}

pub(crate) fn in_a_line(operation: &Operation) -> String {
    let summary = if operation.summary.is_empty() { &operation.description } else { &operation.summary };
    let (summary, Operation { method, path, .. }) = (text::one_line(summary), operation);
    let service = operation.service.as_ref().map(|name| format!(" (service: {name})")).unwrap_or_default();
    format!("{method} {path}{service} - {}", text::shorten(&summary, LONGEST_SUMMARY))
}

/// With its parameters, body and response.
pub(crate) fn in_full(catalogue: &Catalogue, operation: &Operation) -> String {
    let mut lines = vec![in_a_line(operation)];
    let description = brief(&operation.description);
    if !lines.iter().any(|line| line.ends_with(&description)) {
        lines.push(format!("  {description}"));
    }
    for (label, place) in [("query", Place::Query), ("headers", Place::Header)] {
        let listed = operation.parameters_in(place).take(MOST_FIELDS).map(|one| parameter(catalogue, one));
        let listed: Vec<String> = listed.collect();
        if !listed.is_empty() {
            lines.push(format!("  {label}: {}", listed.join(", ")));
        }
    }
    if let Some(body) = &operation.body {
        lines.push(format!("  body ({}): {}", body.content_type, fields(&catalogue.fields(&body.schema), true)));
    }
    let statuses: Vec<&str> = operation.responses.iter().map(|response| response.status.as_str()).collect();
    let returns = fields(&catalogue.response_fields(operation), false);
    if !statuses.is_empty() {
        lines.push(format!("  answers {}: {returns}", statuses.join("/")));
    }
    lines.join("\n")
}

/// With the limits that the spec sets on what is sent, for comparing it with requirements.
pub(crate) fn with_limits(catalogue: &Catalogue, operation: &Operation) -> String {
    let body = operation.body.as_ref().map(|body| catalogue.resolve(&body.schema));
    let properties = body.iter().filter_map(|body| body.get("properties")?.as_object()).flatten();
    let inputs = operation.parameters.iter().map(|parameter| (&parameter.name, &parameter.schema)).chain(properties);
    let limits = inputs.filter_map(|(name, schema)| {
        let schema = catalogue.resolve(schema);
        let set: Vec<String> = LIMITS.iter().filter_map(|key| Some(format!("{key} {}", schema.get(key)?))).collect();
        (!set.is_empty()).then(|| format!("{name} ({})", set.join(", ")))
    });
    let limits: Vec<String> = limits.take(MOST_FIELDS).collect();
    let described = in_full(catalogue, operation);
    if limits.is_empty() { described } else { format!("{described}\n  limits: {}", limits.join(", ")) }
}

/// The first hit of each search, then the second, and so on, without repeats.
pub(crate) fn best_of<'a>(searches: &[Vec<&'a Operation>], most: usize) -> Vec<&'a Operation> {
    let deepest = searches.iter().map(Vec::len).max().unwrap_or_default();
    let mut best: Vec<&Operation> = Vec::new();
    for operation in (0..deepest).flat_map(|rank| searches.iter().filter_map(move |hits| hits.get(rank))) {
        if best.len() < most && !best.iter().any(|known| known.id == operation.id) {
            best.push(operation);
        }
    }
    best
}

pub(crate) fn brief(words: &str) -> String {
    text::shorten(&text::one_line(words), LONGEST_DESCRIPTION).into_owned()
}

fn parameter(catalogue: &Catalogue, parameter: &Parameter) -> String {
    let schema = catalogue.resolve(&parameter.schema);
    let values = schema.get("enum").and_then(Value::as_array).map(Vec::as_slice).unwrap_or_default();
    let (mark, note) = (if parameter.required { "*" } else { "" }, note(&parameter.name, &parameter.description));
    let inside = (schema_type(&schema) == JsonKind::Object)
        .then(|| format!(" {{{}}}", fields(&catalogue.fields(&schema), true)));
    format!("{}{mark} {}{}{note}", parameter.name, kind(schema_type(&schema), values), inside.unwrap_or_default())
}

/// A description in brackets, with its units and legends. One that only spells the name again says nothing.
fn note(name: &str, description: &str) -> String {
    let own = split_words(name);
    if split_words(description).iter().all(|word| own.contains(word)) {
        String::new()
    } else {
        format!(" ({})", brief(description))
    }
}

fn kind(kind: JsonKind, values: &[Value]) -> String {
    let listed: Vec<String> = values.iter().take(MOST_VALUES).map(Value::to_string).collect();
    if listed.is_empty() { kind.name().to_owned() } else { listed.join("|") }
}

/// The shallowest fields; a container is left out where its content is shown.
fn fields(all: &[Field], is_input: bool) -> String {
    let depth = |field: &Field| field.path.matches('.').count();
    let fits = |limit: &usize| all.iter().filter(|field| depth(field) <= *limit).count() <= MOST_FIELDS;
    let limit = (2..=6).take_while(fits).last().unwrap_or(1);
    let shown: Vec<&Field> = all.iter().filter(|field| depth(field) <= limit).take(MOST_FIELDS * 2).collect();
    let is_opened = |field: &Field| {
        shown.iter().any(|other| other.path.strip_prefix(&field.path).is_some_and(|rest| rest.starts_with(['.', '['])))
    };
    let line = |field: &&Field| {
        let mark = match is_input {
            true if field.required => "*",
            false if field.write_only => " (never returned)",
            _ => "",
        };
        format!("{}{mark} {}{}", field.path, kind(field.kind, &field.values), note(&field.name, &field.about()))
    };
    shown
        .iter()
        .filter(|field| !is_opened(field) || (field.kind == JsonKind::Array && !field.description.is_empty()))
        .map(line)
        .collect::<Vec<_>>()
        .join(", ")
}
