//! What the planner is told: the project, the task, and how things stand. Never a value from a response.

use serde_json::{Map, Value, json};

use super::registry::Registry;
use super::{PROMPTS, describe};
use crate::agent::session::Session;
use crate::outcome::ErrorKind;
use crate::project::{Operation, Project};
use crate::task::Meaning;
use crate::tools::{command, sql};

const HITS_A_CLAUSE: usize = 4;
const MOST_HITS: usize = 24;

/// The same for every task of a project, so that providers can cache it.
pub(super) fn system(project: &Project, registry: &Registry) -> String {
    let mut parts = vec![PROMPTS.text("system", &[])];
    if registry.get("call").is_some() {
        parts.push(PROMPTS.text("flows", &[]));
    }
    let mut list = |key: &str, names: Vec<String>| {
        parts.extend((!names.is_empty()).then(|| PROMPTS.text(key, &[("names", &names.join("; "))])));
    };
    let described = |name: &String, about: &Option<String>, inputs: Vec<String>| {
        format!("{name}({}){}", inputs.join(", "), about.as_ref().map(|about| format!(" {about}")).unwrap_or_default())
    };
    list(
        "api",
        project.about.iter().chain(Some(&project.catalogue.title).filter(|title| !title.is_empty())).cloned().collect(),
    );
    let identity = |name: &String| {
        if project.target.identity.as_ref() == Some(name) { format!("{name} (the default)") } else { name.clone() }
    };
    list("identities", project.identities.keys().map(identity).collect());
    let named = project.identities.iter().filter(|(_, identity)| identity.user.is_some());
    list("accounts", named.map(|(name, _)| format!("${{identity.{name}.user}}")).collect());
    list("variables", project.vars.keys().map(|name| format!("${{{name}}}")).collect());
    let queries =
        project.queries.iter().map(|(name, query)| described(name, &query.about, sql::parameters(&query.sql)));
    list("queries", queries.collect());
    let commands = project.commands.iter().map(|(name, run)| described(name, &run.about, command::parameters(run)));
    list("commands", commands.collect());
    list("logs", project.logs.keys().cloned().collect());
    parts.join("\n\n")
}

pub(super) fn task(session: &Session, registry: &Registry) -> String {
    let (reading, earlier) = (session.draft.reading(), session.draft.earlier());
    let mut parts = Vec::new();
    if !earlier.turns.is_empty() {
        parts.push(PROMPTS.text("earlier", &[("turns", &earlier.turns.join("\n"))]));
    }
    if !earlier.variables.is_empty() {
        parts.push(PROMPTS.text(
            "variables",
            &[("names", &earlier.variables.keys().map(|name| format!("${{{name}}}")).collect::<Vec<_>>().join("; "))],
        ));
    }
    let line = |(index, clause): (usize, &crate::task::Clause)| {
        let mark =
            if clause.meaning == Some(Meaning::Directive) { PROMPTS.text("needs_nothing", &[]) } else { String::new() };
        format!("{}. {}{mark}", index + 1, clause.text)
    };
    let clauses: Vec<String> = reading.clauses.iter().enumerate().map(line).collect();
    parts.push(PROMPTS.text("task", &[("task", &reading.task.trim()), ("clauses", &clauses.join("\n"))]));
    if registry.get("search_operations").is_some() {
        let lines: Vec<String> = likely(session).into_iter().map(describe::in_a_line).collect();
        parts.push(PROMPTS.text("likely", &[("operations", &lines.join("\n"))]));
    }
    if session.is_dry() {
        parts.push(PROMPTS.text("dry_run", &[]));
    }
    let done = (0..session.draft.step_count())
        .filter_map(|index| Some(format!("{} -> {}", session.draft.step(index)?.to_value(), step(session, index))));
    let done: Vec<String> = done.collect();
    if !done.is_empty() {
        parts.push(PROMPTS.text("taken_over", &[("steps", &done.join("\n"))]));
        parts.push(standing(session));
    }
    parts.join("\n\n")
}

/// The best hits for each clause, which usually saves a round of searching.
fn likely(session: &Session) -> Vec<&Operation> {
    let catalogue = &session.runner.project().catalogue;
    let clauses = session.draft.reading().clauses.iter().take(MOST_HITS);
    let hits: Vec<Vec<&Operation>> = clauses.map(|clause| catalogue.search(&clause.text, HITS_A_CLAUSE)).collect();
    describe::best_of(&hits, MOST_HITS)
}

/// Whether the step worked, and its shape.
pub(super) fn step(session: &Session, index: usize) -> Value {
    let mut told =
        Map::from_iter([("ok".to_owned(), json!(true)), ("step".to_owned(), session.draft.step_name(index).into())]);
    let mut tell = |key: &str, value: Value| told.insert(key.to_owned(), value);
    match session.view(index) {
        Some(view) if !view.skipped => {
            tell("success", view.error.is_none().into());
            view.error.map(|kind| tell("failure", json!(kind)));
            // While a clause may yet name a status, the exact one would be an answer to copy.
            let status = |code: u16| if session.draft.awaits_a_status() { json!("not 2xx") } else { json!(code) };
            view.failed_status.map(|code| tell("http_status", status(code)));
            view.problem.as_ref().map(|problem| tell("problem", problem.as_str().into()));
            view.shape.as_ref().map(|shape| tell("shape", shape.to_string().into()));
        }
        _ => drop(tell("sent", false.into())),
    }
    told.into()
}

/// What is still to be done.
pub(super) fn standing(session: &Session) -> String {
    let draft = &session.draft;
    let mut lines = Vec::new();
    if let Some(stuck) = session.stuck() {
        let key = match session.view(stuck).and_then(|view| view.error) {
            Some(ErrorKind::Capture) => "stuck_on_capture",
            _ if draft.is_repairable(stuck) => "stuck_repairable",
            _ => "stuck_on_status",
        };
        lines.push(PROMPTS.text(key, &[("step", &draft.step_name(stuck)), ("result", &step(session, stuck))]));
    }
    let open = draft.open_clauses();
    lines.extend((!open.is_empty()).then(|| PROMPTS.text("open", &[])));
    for (index, clause) in open.into_iter().filter_map(|index| Some((index, draft.reading().clauses.get(index)?))) {
        let lack = draft.lack(index).map(|lack| format!(" <- {lack}")).unwrap_or_default();
        lines.push(format!("{}. {}{lack}", index + 1, clause.text));
    }
    lines.join("\n")
}
