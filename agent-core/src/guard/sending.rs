//! What a model may not put in a step: a host, a stored secret, a file or a variable that it was not given.

use serde_json::Value;

use super::refusal::{Code, Refusal, refuse};
use super::view::View;
use crate::case::{Action, As, NextPage, Repetition, Request};
use crate::check::{Expr, Subject};
use crate::plan::parts;
use crate::{secret, template};

const MOST_ROUNDS: usize = 200;
/// These choose the host, or dodge the policy on methods and paths.
const FORBIDDEN_HEADERS: &str = "host x-forwarded-host forwarded x-original-url x-rewrite-url x-http-method-override x-http-method x-method-override";

pub(crate) fn is_forbidden_header(name: &str) -> bool {
    name.contains("${") || FORBIDDEN_HEADERS.split(' ').any(|forbidden| name.trim().eq_ignore_ascii_case(forbidden))
}

pub(super) fn guard(view: View<'_>) -> Result<(), Refusal> {
    let (project, step) = (view.project, view.step);
    if matches!(step.repetition, Some(Repetition::Repeat(rounds)) if rounds > MOST_ROUNDS) {
        return refuse(Code::TooManyRounds, &[("most", &MOST_ROUNDS)]);
    }
    secrets(&parts::request(step), "")?;
    step.inputs().iter().filter(|name| !is_account(view, name)).try_for_each(|name| variable(view, name))?;
    if let Some(As::Named(name)) = &step.identity
        && !project.identities.contains_key(name)
        && !["anonymous", "invalid"].contains(&name.as_str())
    {
        let known: Vec<&str> = project.identities.keys().map(String::as_str).collect();
        return refuse(Code::UnknownIdentity, &[("name", name), ("known", &known.join(", "))]);
    }
    match &step.action {
        Action::Flow(_) => Ok(()),
        Action::Request(sent) => request(view, sent),
        Action::Tool(tool) => known_name(&tool.name, project.tool_names(tool.kind).into_iter()),
    }
}

pub(super) fn guard_captures(view: View<'_>) -> Result<(), Refusal> {
    for capture in &view.step.captures {
        let name = &capture.name;
        if view.capture(name).is_some()
            || view.project.vars.contains_key(name)
            || ["unique", "index"].contains(&&**name)
        {
            return refuse(Code::VariableTaken, &[("name", name)]);
        }
        reach(view, &capture.from.variables(), capture.from.subjects())?;
    }
    Ok(())
}

/// A check or a capture reads no secret, no undefined variable and no file that the task does not name.
pub(super) fn reach<'a>(
    view: View<'_>,
    variables: &[String],
    subjects: impl IntoIterator<Item = &'a Subject>,
) -> Result<(), Refusal> {
    let is_user = |name: &&String| is_account(view, name) && name.ends_with(".user");
    variables.iter().filter(|name| !is_user(name)).try_for_each(|name| variable(view, name))?;
    subjects.into_iter().try_for_each(|subject| match subject {
        Subject::File(name) => file(view, name),
        _ => Ok(()),
    })
}

fn request(view: View<'_>, request: &Request) -> Result<(), Refusal> {
    view.project
        .base_url(request.service.as_deref())
        .map_err(|why| Refusal::new(Code::Invalid, &[("problem", &why)]))?;
    if request.signer.is_some() {
        return refuse(Code::SignerNamed, &[]);
    }
    if let Some(header) = request.headers.keys().find(|name| is_forbidden_header(name)) {
        return refuse(Code::ForbiddenHeader, &[("header", header)]);
    }
    request.files().into_iter().try_for_each(|name| file(view, name))?;
    if let Some(until) = view.step.stream_until() {
        reach(view, &until.variables(), until.subjects())?;
    }
    if let Some(Repetition::Paginate(pages)) = &view.step.repetition
        && let NextPage::Url(from) | NextPage::Cursor { from, .. } = &pages.next
    {
        reach(view, &Expr::Subject(from.clone()).variables(), [from])?;
    }
    let returned_url = request.target.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    let is_returned = |name: &str| view.capture(name).is_some() || view.task.earlier.variables.contains_key(name);
    let is_path = request.target.starts_with('/') && !request.target.starts_with("//");
    if is_path || returned_url.is_some_and(is_returned) {
        Ok(())
    } else {
        refuse(Code::NotAPath, &[("target", &request.target)])
    }
}

fn variable(view: View<'_>, name: &str) -> Result<(), Refusal> {
    let defined = name == "unique" || view.loop_variables().contains(&name) || view.defines(name);
    let code = if name.starts_with("identity.") { Code::NoSuchAccount } else { Code::UndefinedVariable };
    if defined { Ok(()) } else { refuse(code, &[("name", &name)]) }
}

/// A variable could stand for any file, even one that the task writes as `${name}`.
fn file(view: View<'_>, name: &str) -> Result<(), Refusal> {
    if !name.contains("${") && view.task.names_file(name) {
        Ok(())
    } else {
        refuse(Code::FileNotNamed, &[("file", &name)])
    }
}

/// `identity.NAME.user` or `identity.NAME.password`, of an identity that has one.
fn is_account(view: View<'_>, variable: &str) -> bool {
    let parts = variable.strip_prefix("identity.").and_then(|rest| rest.rsplit_once('.'));
    match parts.and_then(|(name, part)| Some((view.project.identities.get(name)?, part))) {
        Some((identity, "user")) => identity.user.is_some(),
        Some((identity, "password")) => identity.password.is_some(),
        _ => false,
    }
}

/// A model names a stored password only as the whole value of a password field, and the environment never.
fn secrets(value: &Value, key: &str) -> Result<(), Refusal> {
    match value {
        Value::Object(map) => map.iter().try_for_each(|(name, value)| {
            secrets(&Value::from(name.as_str()), "")?;
            secrets(value, if ["query", "headers", "each"].contains(&key) { key } else { name })
        }),
        Value::Array(items) => items.iter().try_for_each(|item| secrets(item, key)),
        Value::String(text) => {
            let names = template::names(text).map_err(|error| Refusal::new(Code::Invalid, &[("problem", &error)]))?;
            let in_password_field =
                secret::is_secret_name(key) && ["pass", "pwd"].iter().any(|word| key.to_lowercase().contains(word));
            names.iter().try_for_each(|name| {
                let misplaced = name.ends_with(".password") && !(in_password_field && *text == format!("${{{name}}}"));
                if name.starts_with("env.") || misplaced {
                    refuse(Code::StoredSecret, &[("name", name)])
                } else {
                    Ok(())
                }
            })
        }
        _ => Ok(()),
    }
}

fn known_name<'a>(name: &str, known: impl Iterator<Item = &'a String>) -> Result<(), Refusal> {
    let known: Vec<&str> = known.map(String::as_str).collect();
    if known.contains(&name) {
        Ok(())
    } else {
        refuse(Code::UnknownName, &[("name", &name), ("known", &known.join(", "))])
    }
}
