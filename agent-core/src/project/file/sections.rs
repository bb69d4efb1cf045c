//! The smaller tables: the envelope, operations, rules, logs, queries and commands.

use std::time::Duration;

use super::keys;
use super::table::{Setting, reference};
use crate::case::Method;
use crate::check::{Envelope, Subject};
use crate::project::catalogue::{Declared, is_fit_id};
use crate::project::{Command, LogSource, Query, Rule};

const DEFAULT_ROWS: usize = 100;
const MOST_ROWS: usize = 100_000;
const QUERY_TIMEOUT: Duration = Duration::from_secs(10);
const COMMAND_TIMEOUT: Duration = Duration::from_secs(600);
const TOOL_NAME: &str = "the name must be 3 to 64 of a-z, A-Z, 0-9, `_` and `-`, starting with a letter, because a \
                         model calls it as a tool; other names go in `about`";

pub(super) fn envelope(setting: &Setting<'_>) -> Option<Envelope> {
    let table = setting.table(keys::ENVELOPE)?;
    let check = |setting: &Setting<'_>| {
        let check = setting.check()?;
        let reads_field = check.subjects().iter().any(|read| matches!(read, Subject::Path(_) | Subject::Header(_)));
        setting.accept(match (check.names_outcome(), reads_field) {
            (true, _) => {
                Err("the envelope decides `outcome`, so it cannot read it; check a field, as in `$.code == 0`")
            }
            (_, false) => Err("it must read a field of the response, as in `$.code == 0`"),
            _ => Ok(check),
        })
    };
    let ok = |setting: &Setting<'_>| match setting.json()?.as_array() {
        Some(checks) if checks.is_empty() => {
            setting.accept(Err("the list is empty; give a check, as in `$.code == 0`"))
        }
        _ => Some(setting.list(check)),
    };
    Some(Envelope {
        message: table.optional("message", |setting| setting.accept(Subject::parse(&setting.text()?))),
        expired: table.list("expired", check),
        broken: table.list("broken", check),
        ok: table.required("ok", ok)?,
    })
}

pub(super) fn operation(name: &str, setting: &Setting<'_>, services: &[String]) -> Option<Declared> {
    let table = setting.table(keys::OPERATION)?;
    Some(Declared {
        request: table.optional("request", request),
        service: table.optional("service", |setting| reference(setting, "service", services)),
        about: table.list("about", phrase),
        always: table.list("always", Setting::check),
        params: table.get("params").map(|params| params.map(Setting::json)).unwrap_or_default(),
        json: table.optional("json", Setting::json),
        returns: table.optional("returns", Setting::json),
        line: setting.line,
        id: tool_name(name, setting)?,
    })
}

fn tool_name(name: &str, setting: &Setting<'_>) -> Option<String> {
    setting.accept(if is_fit_id(name) { Ok(name.to_owned()) } else { Err(TOOL_NAME) })
}

fn request(setting: &Setting<'_>) -> Option<(Method, String)> {
    let text = setting.text()?;
    let parts = text.trim().split_once(char::is_whitespace).map(|(method, path)| (method, path.trim()));
    setting.accept(match parts {
        Some((_, path)) if path.contains("${") => Err("write a path parameter as {name}, without `$`"),
        Some((_, path)) if path.contains('?') => Err("leave the query out of the path, and list it in `params`"),
        Some((method, path)) if path.starts_with('/') && method.chars().all(|c| c.is_ascii_alphabetic()) => {
            Ok((method.to_uppercase().parse().ok()?, path.to_owned()))
        }
        _ => Err("write a method and a path, as in \"GET /items/{id}\""),
    })
}

/// Words that a task may use. An empty one would be found in every task.
pub(super) fn phrase(setting: &Setting<'_>) -> Option<String> {
    let text = setting.text()?.trim().to_owned();
    setting.accept(if text.is_empty() { Err("must not be empty") } else { Ok(text) })
}

pub(super) fn rule(name: &str, setting: &Setting<'_>) -> Option<Rule> {
    let table = setting.table(keys::RULE)?;
    let check_using = |setting: &Setting<'_>, wanted: bool, otherwise: &str| {
        let check = setting.check()?;
        let uses = check.variables().iter().any(|name| name == "expected");
        setting.accept(if uses == wanted { Ok(check) } else { Err(otherwise) })
    };
    tool_name(name, setting);
    Some(Rule {
        about: table.list("about", phrase),
        expecting: table.optional("expecting", |setting| check_using(setting, true, "must use `${expected}`")),
        check: table
            .required("check", |setting| check_using(setting, false, "`${expected}` belongs in `expecting`"))?,
    })
}

pub(super) fn logs(setting: &Setting<'_>) -> Option<LogSource> {
    let table = setting.table(keys::LOGS)?;
    match (table.get("path"), table.get("command")) {
        (Some(paths), None) => Some(LogSource::Files(paths.list(Setting::template))),
        (None, Some(command)) => arguments(command).map(LogSource::Command),
        _ => setting.accept(Err("give either `path` or `command`")),
    }
}

pub(super) fn query(setting: &Setting<'_>, databases: &[String]) -> Option<Query> {
    let table = setting.table(keys::QUERY)?;
    let database = match (table.get("database"), databases) {
        (None, [only]) => Some(only.clone()),
        _ => table.required("database", |setting| reference(setting, "database", databases)),
    };
    Some(Query {
        about: table.optional("about", Setting::text),
        max_rows: table.optional("max_rows", |setting| setting.count(1..=MOST_ROWS)).unwrap_or(DEFAULT_ROWS),
        timeout: table.optional("timeout", Setting::duration).unwrap_or(QUERY_TIMEOUT),
        sql: table.required("sql", Setting::text)?,
        database: database?,
    })
}

pub(super) fn command(setting: &Setting<'_>) -> Option<Command> {
    let table = setting.table(keys::COMMAND)?;
    Some(Command {
        about: table.optional("about", Setting::text),
        junit: table.optional("junit", Setting::text),
        timeout: table.optional("timeout", Setting::duration).unwrap_or(COMMAND_TIMEOUT),
        run: table.required("run", arguments)?,
    })
}

pub(super) fn arguments(setting: &Setting<'_>) -> Option<Vec<String>> {
    let words = setting.list(Setting::template);
    let hint = "no shell is used, so list the program and each argument, as in [\"pytest\", \"-q\"]";
    setting.accept(if setting.is_list() && !words.is_empty() { Ok(words) } else { Err(hint) })
}
