//! `[signer.NAME]`.

use std::time::Duration;

use super::table::{Setting, reference};
use super::{identity, keys, sections};
use crate::case::NO_SIGNER;
use crate::project::{REQUEST_VARIABLES, Recipe, Signer};
use crate::template;

const COMMAND_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn read(name: &str, setting: &Setting<'_>) -> Option<Signer> {
    if name == NO_SIGNER {
        return setting.accept(Err("this name means that a request is not signed; choose another"));
    }
    let table = setting.table(keys::SIGNER)?;
    let has = |key: &&str| table.get(key).is_some();
    if let Some(command) = table.get("command") {
        if let Some(key) = ["vars", "headers", "query"].into_iter().find(has) {
            setting.fault(format!("[{}] has `command` and `{key}`; the program sets all, so keep one", setting.name));
        }
        let timeout = table.optional("timeout", Setting::duration).unwrap_or(COMMAND_TIMEOUT);
        return Some(Signer::Command { arguments: sections::arguments(command)?, timeout });
    }
    if let Some(timeout) = table.get("timeout") {
        timeout.fault("`timeout` limits a signer's `command`, and this one has none; remove it");
    }
    let recipe =
        Recipe { vars: table.templates("vars"), headers: identity::headers(&table), query: table.templates("query") };
    if !["headers", "query"].iter().any(has) {
        setting.fault(format!("[{}] would sign nothing; give it `headers`, `query` or `command`", setting.name));
    }
    for (key, fields) in [("vars", &recipe.vars), ("headers", &recipe.headers), ("query", &recipe.query)] {
        let mut used = fields.values().flat_map(|value| template::names_in(value).unwrap_or_default());
        let unknown = used.find(|name| name.starts_with("request.") && !REQUEST_VARIABLES.contains(&name.as_str()));
        if let Some((name, setting)) = unknown.zip(table.get(key)) {
            setting.fault(format!("a signer has no `{name}`; it has {}", REQUEST_VARIABLES.join(", ")));
        }
    }
    Some(Signer::Recipe(recipe))
}

/// `signer = "NAME"`, or `"none"`.
pub(super) fn chosen(setting: &Setting<'_>, signers: &[String]) -> Option<String> {
    match setting.text()? {
        name if name == NO_SIGNER => Some(name),
        _ => reference(setting, "signer", signers),
    }
}
