//! The smaller tables: the envelope, operations, rules, logs, queries and commands.

use std::time::Duration;

use super::keys;
use super::table::{Entry, reference};
use crate::check::{Envelope, Subject};
use crate::project::catalogue::{Declared, is_fit_id};
use crate::project::{Command, LogSource, Query, Rule};

const DEFAULT_ROWS: usize = 100;
const MOST_ROWS: usize = 100_000;
const QUERY_TIMEOUT: Duration = Duration::from_secs(10);
const COMMAND_TIMEOUT: Duration = Duration::from_secs(600);
const TOOL_NAME: &str = "the name must be 3 to 64 of a-z, A-Z, 0-9, `_` and `-`, starting with a letter, because a \
                         model calls it as a tool; other names go in `about`";

pub(super) fn envelope(entry: &Entry<'_>) -> Option<Envelope> {
    let table = entry.table(keys::ENVELOPE)?;
    let check = |entry: &Entry<'_>| {
        let check = entry.check()?;
        let reads_field = check.subjects().iter().any(|read| matches!(read, Subject::Path(_) | Subject::Header(_)));
        entry.accept(match (check.names_outcome(), reads_field) {
            (true, _) => {
                Err("the envelope decides `outcome`, so it cannot read it; check a field, as in `$.code == 0`")
            }
            (_, false) => Err("it must read a field of the response, as in `$.code == 0`"),
            _ => Ok(check),
        })
    };
    let ok = |entry: &Entry<'_>| match entry.json()?.as_array() {
        Some(checks) if checks.is_empty() => entry.accept(Err("the list is empty; give a check, as in `$.code == 0`")),
        _ => Some(entry.list(check)),
    };
    Some(Envelope {
        message: table.optional("message", |entry| entry.accept(Subject::parse(&entry.text()?))),
        expired: table.list("expired", check),
        broken: table.list("broken", check),
        ok: table.required("ok", ok)?,
    })
}

pub(super) fn operation(name: &str, entry: &Entry<'_>) -> Option<Declared> {
    let table = entry.table(keys::OPERATION)?;
    Some(Declared {
        request: table.optional("request", request),
        about: table.list("about", phrase),
        always: table.list("always", Entry::check),
        params: table.get("params").map(|params| params.map(Entry::json)).unwrap_or_default(),
        json: table.optional("json", Entry::json),
        returns: table.optional("returns", Entry::json),
        line: entry.line,
        id: tool_name(name, entry)?,
    })
}

fn tool_name(name: &str, entry: &Entry<'_>) -> Option<String> {
    entry.accept(if is_fit_id(name) { Ok(name.to_owned()) } else { Err(TOOL_NAME) })
}

fn request(entry: &Entry<'_>) -> Option<(String, String)> {
    let text = entry.text()?;
    let parts = text.trim().split_once(char::is_whitespace).map(|(method, path)| (method, path.trim()));
    entry.accept(match parts {
        Some((_, path)) if path.contains("${") => Err("write a path parameter as {name}, without `$`"),
        Some((_, path)) if path.contains('?') => Err("leave the query out of the path, and list it in `params`"),
        Some((method, path)) if path.starts_with('/') && method.chars().all(|c| c.is_ascii_alphabetic()) => {
            Ok((method.to_uppercase(), path.to_owned()))
        }
        _ => Err("write a method and a path, as in \"GET /items/{id}\""),
    })
}

/// Words that a task may use. An empty one would be found in every task.
pub(super) fn phrase(entry: &Entry<'_>) -> Option<String> {
    let text = entry.text()?.trim().to_owned();
    entry.accept(if text.is_empty() { Err("must not be empty") } else { Ok(text) })
}

pub(super) fn rule(name: &str, entry: &Entry<'_>) -> Option<Rule> {
    let table = entry.table(keys::RULE)?;
    let check_using = |entry: &Entry<'_>, wanted: bool, otherwise: &str| {
        let check = entry.check()?;
        let uses = check.variables().iter().any(|name| name == "expected");
        entry.accept(if uses == wanted { Ok(check) } else { Err(otherwise) })
    };
    tool_name(name, entry);
    Some(Rule {
        about: table.list("about", phrase),
        expecting: table.optional("expecting", |entry| check_using(entry, true, "must use `${expected}`")),
        check: table.required("check", |entry| check_using(entry, false, "`${expected}` belongs in `expecting`"))?,
    })
}

pub(super) fn logs(entry: &Entry<'_>) -> Option<LogSource> {
    let table = entry.table(keys::LOGS)?;
    match (table.get("path"), table.get("command")) {
        (Some(paths), None) => Some(LogSource::Files(paths.list(Entry::template))),
        (None, Some(command)) => arguments(command).map(LogSource::Command),
        _ => entry.accept(Err("give either `path` or `command`")),
    }
}

pub(super) fn query(entry: &Entry<'_>, databases: &[String]) -> Option<Query> {
    let table = entry.table(keys::QUERY)?;
    let database = match (table.get("database"), databases) {
        (None, [only]) => Some(only.clone()),
        _ => table.required("database", |entry| reference(entry, "database", databases)),
    };
    Some(Query {
        about: table.optional("about", Entry::text),
        max_rows: table.optional("max_rows", |entry| entry.count(1..=MOST_ROWS)).unwrap_or(DEFAULT_ROWS),
        timeout: table.optional("timeout", Entry::duration).unwrap_or(QUERY_TIMEOUT),
        sql: table.required("sql", Entry::text)?,
        database: database?,
    })
}

pub(super) fn command(entry: &Entry<'_>) -> Option<Command> {
    let table = entry.table(keys::COMMAND)?;
    Some(Command {
        about: table.optional("about", Entry::text),
        junit: table.optional("junit", Entry::text),
        timeout: table.optional("timeout", Entry::duration).unwrap_or(COMMAND_TIMEOUT),
        run: table.required("run", arguments)?,
    })
}

fn arguments(entry: &Entry<'_>) -> Option<Vec<String>> {
    let words = entry.list(Entry::template);
    let hint = "no shell is used, so list the program and each argument, as in [\"pytest\", \"-q\"]";
    entry.accept(if entry.is_list() && !words.is_empty() { Ok(words) } else { Err(hint) })
}
