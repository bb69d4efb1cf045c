//! Which steps a clause is about: those of the reader's calls, or a read that the model chooses.

use serde_json::{Map, Value, json};

use super::PROMPTS;
use super::ask::{Asker, one_line};
use crate::agent::session::{Proposal, Session};
use crate::agent::stop::Stop;
use crate::audit::{Refusal, StepProposal};
use crate::case::{Action, As, Request, Step};
use crate::llm::{Model, Purpose};
use crate::project::{Operation, Place, Project, placeholders, schema_type};
use crate::task::Clause;
use crate::template;

const SEARCHED: usize = 40;
const MOST_READS: usize = 10;
const MOST_IDS: usize = 4;

/// Empty when nothing on offer fits.
pub(super) async fn steps(
    session: &mut Session,
    model: &Model,
    clause: usize,
    latest: &mut Option<usize>,
) -> Result<Vec<usize>, Stop> {
    let Some(read) = session.draft.reading().clauses.get(clause).cloned() else { return Ok(Vec::new()) };
    if !read.calls.is_empty() {
        let steps: Option<Vec<usize>> = read.calls.iter().map(|&call| session.draft.step_of_call(call)).collect();
        return Ok(steps.unwrap_or_default());
    }
    // After an action that nobody carried out, a read would show the wrong moment.
    let clauses = &session.draft.reading().clauses;
    let is_left_undone = |at: usize| clauses.get(at).is_some_and(|c| c.cues.acts) && !session.draft.is_covered(at);
    if (0..clause).any(is_left_undone) {
        return Ok(Vec::new());
    }
    let project = session.runner.project().clone();
    let reads = reads(&project, &read, &session.draft.reading().task);
    if reads.is_empty() {
        return Ok(latest.iter().copied().collect());
    }
    let mut options: Vec<String> = reads.iter().map(|(target, _)| format!("GET {target}")).collect();
    let lines: Vec<String> =
        reads.iter().map(|(target, operation)| format!("GET {target} ({})", one_line(&operation.summary))).collect();
    options.push(PROMPTS.text("none", &[]));
    let question = PROMPTS.text("request", &[("statement", &one_line(&read.text)), ("requests", &lines.join("\n"))]);
    let mut asker = Asker { model, budget: &mut session.budget, purpose: Purpose::Plan };
    let Some((target, _)) = asker.one(&question, "request", &options).await?.and_then(|at| reads.get(at)) else {
        *latest = None;
        return Ok(Vec::new());
    };
    *latest = step_for(session, target).await?;
    Ok(latest.iter().copied().collect())
}

/// A step that another planner made up, and that the server rejected, holds up all others: the reader's next read
/// takes its place.
pub(super) async fn replace_stray_step(session: &mut Session) -> Result<(), Stop> {
    let draft = &session.draft;
    let Some(stuck) = session.stuck().filter(|&stuck| draft.is_repairable(stuck)) else { return Ok(()) };
    let mut calls = draft.reading().calls.iter().enumerate();
    let Some((_, call)) = calls.find(|(at, _)| draft.step_of_call(*at).is_none()).filter(|(_, c)| c.method == "GET")
    else {
        return Ok(());
    };
    let step = Step { identity: call.identity.clone().map(As::Named), ..get(&call.target) };
    let replaced = draft.step_name(stuck).to_owned();
    let proposal = Proposal::Step(Box::new(StepProposal { step, clauses: Vec::new() }), Some(replaced));
    session.submit(vec![proposal]).await.map(drop)
}

/// Puts a choice in the journal, where `show` lists it like a tool call.
pub(super) fn note(session: &Session, name: &str, arguments: &Value, refusal: Option<Refusal>) {
    let result = match &refusal {
        Some(refusal) => json!({"ok": false, "error": {"code": refusal.code, "message": refusal.message}}),
        None => json!({"ok": true}),
    };
    let note = json!({"name": name, "arguments": arguments, "accepted": refusal.is_none(), "result": result});
    session.runner.journal().note("tool", note);
}

/// The step that sends this read, made now unless it is the latest of its kind already.
async fn step_for(session: &mut Session, target: &str) -> Result<Option<usize>, Stop> {
    let step = get(target);
    let steps = (0..session.draft.step_count()).rev().filter_map(|at| Some((at, session.draft.step(at)?)));
    let mut since_last_write =
        steps.take_while(|(_, old)| old.request().is_some_and(|request| request.method == "GET"));
    if let Some((at, _)) = since_last_write.find(|(_, old)| old.action == step.action && old.identity.is_none()) {
        return Ok(Some(at));
    }
    session.budget.spend_tool_call()?;
    // It cites no clause, so that it is never examined as if making it were all that the clause asks for.
    let proposal = Proposal::Step(Box::new(StepProposal { step, clauses: Vec::new() }), None);
    let answer = session.submit(vec![proposal]).await?.pop().unwrap_or(Ok(None));
    session.refused_calls += u64::from(answer.is_err());
    note(session, "choose_request", &json!({"request": format!("GET {target}")}), answer.clone().err());
    Ok(answer.ok().flatten())
}

fn get(target: &str) -> Step {
    Step::new(Action::Request(Box::new(Request {
        method: "GET".to_owned(),
        target: target.to_owned(),
        ..Request::default()
    })))
}

/// The reads that the clause's own words can fill in, the likeliest first.
fn reads<'a>(project: &'a Project, clause: &Clause, task: &str) -> Vec<(String, &'a Operation)> {
    let catalogue = &project.catalogue;
    let mut operations = catalogue.search(&format!("{} {task}", clause.text), SEARCHED);
    if operations.is_empty() && catalogue.operations.len() <= MOST_READS {
        operations.extend(&catalogue.operations);
    }
    operations.retain(|operation| {
        operation.method == "GET" && operation.parameters.iter().all(|p| !p.required || p.place == Place::Path)
    });
    let literals = clause.cues.literals.iter().map(|literal| &literal.value);
    let ids: Vec<&Value> = literals.filter(|value| value.is_string() || value.is_u64()).take(MOST_IDS).collect();
    let targets = operations
        .into_iter()
        .flat_map(|operation| targets(project, operation, &ids).into_iter().map(move |target| (target, operation)));
    targets.take(MOST_READS).collect()
}

/// The operation's path with each run of `ids`, in the order of the clause, that fits its parameters.
fn targets(project: &Project, operation: &Operation, ids: &[&Value]) -> Vec<String> {
    let names = placeholders(&operation.path);
    if names.is_empty() {
        return vec![operation.path.clone()];
    }
    let fits = |name: &str, id: &Value| {
        let parameter = operation.parameters_in(Place::Path).find(|parameter| parameter.name == name);
        let schema = parameter.map(|parameter| project.catalogue.resolve(&parameter.schema));
        match schema.as_deref().map(schema_type) {
            Some("integer" | "number") => id.is_number(),
            // A bare number is far likelier to be an expected value than an id that is text.
            Some("string") => id.is_string(),
            _ => true,
        }
    };
    let pattern = operation.path.replace('{', "${");
    // Of `TICKET7` and `AGENT4`, only the first is the id for `/tickets/{id}`.
    let is_namesake = |id: &Value| super::choose::is_named_after(id, &operation.path);
    let has_namesake = names.len() == 1 && ids.iter().any(|id| is_namesake(id));
    let runs = ids.windows(names.len()).filter(|run| !has_namesake || run.iter().all(|id| is_namesake(id)));
    let filled = runs.filter_map(|run| {
        let pairs = names.iter().zip(run).map(|(name, id)| fits(name, id).then(|| ((*name).to_owned(), (*id).clone())));
        template::fill_target(&pattern, &pairs.collect::<Option<Map<String, Value>>>()?).ok()
    });
    filled.collect()
}
