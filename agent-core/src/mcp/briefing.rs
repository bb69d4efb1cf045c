//! What a client is told of the project and of its operations.

use serde_json::{Value, json};

use super::results::{ROOM, as_many_as_fit};
use super::{PROMPTS, variables};
use crate::case::ToolKind;
use crate::plan::describe;
use crate::project::{Access, Operation, Project};
use crate::template::as_text;
use crate::text::shorten;
use crate::tools::{command, sql};

const USUAL_HITS: usize = 15;
const LONGEST_VALUE: usize = 80;
const LONGEST_PART: usize = 4000;
const LONGEST_OPERATION: usize = 8000;

/// The server's instructions: how to work, and what this project has.
pub(crate) fn instructions(project: &Project) -> String {
    let writes = match (project.target.protected, project.target.writes) {
        (true, _) => "writes_protected",
        (false, true) => "writes_allowed",
        (false, false) => "writes_not_allowed",
    };
    let mut parts = vec![PROMPTS.text("how_to_work", &[]), PROMPTS.text(writes, &[])];
    // Its variables are listed below, without those that a client may not use.
    let mut bare = project.clone();
    bare.vars.clear();
    parts.extend(describe::project(&bare));
    parts.extend(project.identities.is_empty().then(|| PROMPTS.text("no_identities", &[])));
    parts.extend(project.envelope.is_none().then(|| PROMPTS.text("no_envelope", &[])));
    parts.extend(project.catalogue.operations.is_empty().then(|| PROMPTS.text("no_spec", &[])));
    let lists = [
        ("usable_variables", usable_variables(project)),
        ("usable_flows", describe::flows(project)),
        ("usable_steps", named_steps(project)),
    ];
    let lists = lists.into_iter().filter(|(_, lines)| !lines.is_empty());
    parts.extend(lists.map(|(key, lines)| PROMPTS.text(key, &[("lines", &lines.join("\n"))])));
    let redactor = project.environment_redactor();
    parts.iter().map(|part| shorten(&redactor.known(part), LONGEST_PART).into_owned()).collect::<Vec<_>>().join("\n")
}

fn usable_variables(project: &Project) -> Vec<String> {
    let withheld = variables::withheld(project);
    let users = project.identities.iter().filter_map(|(name, identity)| {
        Some((format!("identity.{name}.user"), project.fill(identity.user.as_deref()?).ok()?))
    });
    let all = project.vars.iter().map(|(name, value)| (name.clone(), as_text(value.clone()))).chain(users);
    let usable = all.filter(|(name, _)| !withheld.contains(name));
    usable.map(|(name, value)| format!("- ${{{name}}} = {}", shorten(&value, LONGEST_VALUE))).collect()
}

fn named_steps(project: &Project) -> Vec<String> {
    let line = |kind: ToolKind, name: &String, inputs: &str, about: &Option<String>| {
        let about = describe::brief(about.as_deref().unwrap_or_default());
        format!("- {}: {name}, with ({inputs}) {about}", kind.traits().key)
    };
    let queries = project.queries.iter();
    let commands = project.commands.iter();
    (queries.map(|(name, query)| line(ToolKind::Db, name, &sql::parameters(&query.sql).join(", "), &query.about)))
        .chain(
            commands.map(|(name, run)| line(ToolKind::Command, name, &command::parameters(run).join(", "), &run.about)),
        )
        .chain(project.logs.keys().map(|name| line(ToolKind::Logs, name, &PROMPTS.text("logs_inputs", &[]), &None)))
        .collect()
}

/// The best hits, or with no words the first operations.
pub(crate) fn search(project: &Project, words: &str, limit: Option<usize>) -> Value {
    let (catalogue, limit) = (&project.catalogue, limit.unwrap_or(USUAL_HITS));
    let hits = match words.trim() {
        "" => catalogue.operations.iter().take(limit).collect(),
        words => catalogue.search(words, limit.min(catalogue.operations.len())),
    };
    let (lines, _) = as_many_as_fit(hits.iter().map(|hit| marked(project, hit, describe::in_a_line(hit))), ROOM);
    let note =
        lines.is_empty().then(|| PROMPTS.text(if catalogue.operations.is_empty() { "no_spec" } else { "no_hit" }, &[]));
    let mut found = json!({ "operations": lines, "in_spec": catalogue.operations.len() });
    super::results::set(&mut found, "note", note);
    found
}

/// Each operation in full. It is named by its id, or by its method and path.
pub(crate) fn describe(project: &Project, names: &[String]) -> Value {
    let catalogue = &project.catalogue;
    let describe = |name: &String| match catalogue.named_exactly(name.trim()) {
        Some(operation) => marked(project, operation, describe::with_limits(catalogue, operation)),
        None => {
            let near: Vec<String> = catalogue.search(name, 3).into_iter().map(describe::in_a_line).collect();
            PROMPTS.text("no_such_operation", &[("name", &shorten(name, 200)), ("near", &near.join("; "))]).into()
        }
    };
    let (described, left_out) = as_many_as_fit(names.iter().map(describe), ROOM);
    let mut found = json!({ "operations": described });
    let note = (left_out > 0).then(|| PROMPTS.text("operations_left_out", &[("n", &left_out)]));
    super::results::set(&mut found, "note", note);
    found
}

fn marked(project: &Project, operation: &Operation, text: String) -> Value {
    let text = shorten(&project.environment_redactor().known(&text), LONGEST_OPERATION).into_owned();
    match project.access_to(operation) {
        Access::Read | Access::Write => text.into(),
        Access::NeedsPermission | Access::Denied(_) => PROMPTS.text("not_permitted", &[("operation", &text)]).into(),
    }
}
