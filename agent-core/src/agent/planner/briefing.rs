//! What the planner is told: the project, the task, and how things stand. Never a value from a response.

use serde_json::{Map, Value, json};

use super::PROMPTS;
use super::registry::Registry;
use crate::agent::session::{Session, Setback};
use crate::plan::describe;
use crate::project::{Operation, Project};
use crate::review::Finding;
use crate::tools::{command, sql};

/// A catalogue of up to this many operations is listed whole, a line for each.
const MOST_IN_LINES: usize = 60;
const HITS_A_CLAUSE: usize = 4;
const MOST_HITS: usize = 24;
/// The best hits are described in full for as long as they fit in this many bytes.
const ROOM_IN_FULL: usize = 9_000;

/// The same for every task of a project, so that providers can cache it.
pub(super) fn system(project: &Project, registry: &Registry) -> String {
    let has_flows = registry.get("call").is_some();
    let mut parts = vec![PROMPTS.text("system", &[("language", &describe::language(has_flows))])];
    parts.extend(has_flows.then(|| PROMPTS.text("flows", &[])));
    parts.extend(describe::project(project));
    let mut list = |key: &str, names: Vec<String>| {
        parts.extend((!names.is_empty()).then(|| PROMPTS.text(key, &[("names", &names.join("; "))])));
    };
    let described = |name: &String, about: &Option<String>, inputs: Vec<String>| {
        format!("{name}({}){}", inputs.join(", "), about.as_ref().map(|about| format!(" {about}")).unwrap_or_default())
    };
    let accounts = project.identities.iter().flat_map(|(name, identity)| {
        let known = [("user", identity.user.is_some()), ("password", identity.password.is_some())];
        known.into_iter().filter(|(_, is_known)| *is_known).map(move |(part, _)| format!("${{identity.{name}.{part}}}"))
    });
    list("accounts", accounts.collect());
    let queries =
        project.queries.iter().map(|(name, query)| described(name, &query.about, sql::parameters(&query.sql)));
    list("queries", queries.collect());
    let commands = project.commands.iter().map(|(name, run)| described(name, &run.about, command::parameters(run)));
    list("commands", commands.collect());
    list("logs", project.logs.keys().cloned().collect());
    let flows = describe::flows(project);
    parts.extend((!flows.is_empty()).then(|| PROMPTS.text("project_flows", &[("flows", &flows.join("\n"))])));
    let operations = &project.catalogue.operations;
    if registry.get("search_operations").is_some() && operations.len() <= MOST_IN_LINES {
        let lines: Vec<String> = operations.iter().map(describe::in_a_line).collect();
        parts.push(PROMPTS.text("all_operations", &[("operations", &lines.join("\n"))]));
    }
    parts.join("\n\n")
}

pub(super) fn task(session: &Session, registry: &Registry) -> String {
    let earlier = &session.task.earlier;
    let mut parts = Vec::new();
    parts.extend(earlier.is_conversation.then(|| PROMPTS.text("conversation", &[])));
    if !earlier.turns.is_empty() {
        parts.push(PROMPTS.text("earlier", &[("turns", &earlier.turns.join("\n"))]));
    }
    if !earlier.variables.is_empty() {
        let names: Vec<String> = earlier.variables.keys().map(|name| format!("${{{name}}}")).collect();
        parts.push(PROMPTS.text("earlier_variables", &[("names", &names.join("; "))]));
    }
    if registry.get("search_operations").is_some() {
        parts.push(PROMPTS.text("likely", &[("operations", &likely(session).join("\n"))]));
    }
    parts.push(PROMPTS.text("task", &[("task", &session.task.text.trim())]));
    parts.extend(session.progress.is_dry().then(|| PROMPTS.text("dry_run", &[])));
    let done =
        session.draft.steps.iter().map(|one| format!("{} -> {}", one.step.to_value(), step(session, one.name())));
    let done: Vec<String> = done.collect();
    if !done.is_empty() {
        parts.push(PROMPTS.text("taken_over", &[("steps", &done.join("\n"))]));
    }
    parts.join("\n\n")
}

/// The best hits for each clause, which usually saves a round of searching.
fn likely(session: &Session) -> Vec<String> {
    let catalogue = &session.runner.project().catalogue;
    let clauses = session.reading.clauses.iter().take(MOST_HITS);
    let hits: Vec<Vec<&Operation>> = clauses.map(|clause| catalogue.search(&clause.text, HITS_A_CLAUSE)).collect();
    let mut room = ROOM_IN_FULL;
    let described = |operation: &Operation| {
        let full = describe::in_full(catalogue, operation);
        let Some(left) = room.checked_sub(full.len()) else { return describe::in_a_line(operation) };
        room = left;
        full
    };
    describe::best_of(&hits, MOST_HITS).into_iter().map(described).collect()
}

/// Whether the draft's step has been sent, whether it worked, and its shape.
pub(super) fn step(session: &Session, name: &str) -> Value {
    let mut told = Map::from_iter([("ok".to_owned(), json!(true)), ("step".to_owned(), name.into())]);
    let mut tell = |key: &str, value: Value| told.insert(key.to_owned(), value);
    let sent = session.draft.position(name).and_then(|index| session.progress.shared_with(&session.draft).get(index));
    match sent.filter(|sent| !sent.view.skipped) {
        Some(sent) => {
            let view = &sent.view;
            tell("success", view.error.is_none().into());
            view.error.map(|kind| tell("failure", json!(kind)));
            // Before the checks are settled, the exact status would be an answer to copy.
            let is_settled = session.fixed.is_some();
            view.failed_status.map(|code| tell("http_status", if is_settled { json!(code) } else { json!("not 2xx") }));
            view.problem.as_ref().map(|problem| tell("problem", problem.as_str().into()));
            view.shape.as_ref().map(|shape| tell("shape", shape.to_string().into()));
        }
        None => drop(tell("sent", false.into())),
    }
    told.into()
}

pub(super) fn setback(session: &Session, setback: &Setback) -> String {
    let name = |index: &usize| session.draft.steps.get(*index).map_or("", |planned| planned.name());
    let about = |key: &str, index: &usize, checks: &[String]| {
        let checks = checks.join("\n");
        let values: [(&str, &dyn std::fmt::Display); 3] =
            [("step", &name(index)), ("result", &step(session, name(index))), ("checks", &checks)];
        format!("{}\n{}", PROMPTS.text(key, &values), PROMPTS.text("then_finish", &[]))
    };
    match setback {
        Setback::Refused(refusal) => refusal.message.clone(),
        Setback::Doubts(index, checks) => about("doubted", index, checks),
        Setback::BrokenCapture(index) => about("broken_capture", index, &[]),
        Setback::Rejected(index) => about("rejected", index, &[]),
        Setback::Findings(findings) => {
            let untested = PROMPTS.text("untested", &[]);
            let line = |one: &Finding| {
                if one.problem.is_empty() { format!("- {one}: {untested}") } else { format!("- {one}") }
            };
            let findings: Vec<String> = findings.iter().map(line).collect();
            let kept: Vec<&str> = session.draft.steps.iter().map(|planned| planned.name()).collect();
            let next = if kept.is_empty() { "start_again" } else { "start_again_after" };
            let findings = PROMPTS.text("findings", &[("findings", &findings.join("\n"))]);
            format!("{findings}\n{}", PROMPTS.text(next, &[("steps", &kept.join(", "))]))
        }
    }
}
