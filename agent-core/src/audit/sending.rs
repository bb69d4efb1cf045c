//! The audit of what a step sends: the thing that the task names, and nothing that a model may not supply.

use serde_json::Value;

use super::draft::Draft;
use super::parts;
use super::refusal::{Refusal, refuse};
use crate::case::{Action, As, Body, Part, Repetition, Request, Step};
use crate::check::{Check, Subject};
use crate::project::Place;
use crate::{secret, template};

const MOST_ROUNDS: usize = 200;
/// These choose the host or dodge the policy on methods.
const FORBIDDEN_HEADERS: [&str; 5] =
    ["host", "x-forwarded-host", "x-http-method-override", "x-http-method", "x-method-override"];

impl Draft {
    /// What step `index` sends: its variables, identity, files, headers and ids.
    pub(super) fn audit_sending(&self, step: &Step, index: usize) -> Result<(), Refusal> {
        let mut own: Vec<String> = Vec::new();
        match &step.repetition {
            Some(Repetition::Repeat(rounds)) if *rounds > MOST_ROUNDS => {
                return refuse("too_many_rounds", &[("most", &MOST_ROUNDS)]);
            }
            Some(Repetition::Repeat(_)) => own.push("index".to_owned()),
            Some(Repetition::Each(lists)) => {
                own.extend(lists.iter().map(|list| list.0.clone()).chain(["index".into()]))
            }
            Some(Repetition::Poll(poll)) => {
                let mut conditions = std::iter::once(&poll.until).chain(&poll.fail_if);
                conditions.try_for_each(|check| self.audit_reach(check, index))?;
            }
            _ => {}
        }
        audit_secrets(&parts::sent(&Step { cleanup: None, ..step.clone() }), "")?;
        let mut inputs = step.inputs().into_iter().filter(|name| !own.contains(name) && !self.is_account(name));
        inputs.try_for_each(|name| self.audit_variable(&name, index))?;
        if let Some(As::Named(name)) = &step.identity
            && !self.project.identities.contains_key(name)
            && !["anonymous", "invalid"].contains(&name.as_str())
        {
            let known: Vec<&str> = self.project.identities.keys().map(String::as_str).collect();
            return refuse("unknown_identity", &[("name", name), ("known", &known.join(", "))]);
        }
        match &step.action {
            Action::Request(request) => self.audit_request(request, index),
            Action::Db(named) => known_name(&named.name, self.project.queries.keys()),
            Action::Command(named) => known_name(&named.name, self.project.commands.keys()),
            Action::Logs(named) => known_name(&named.name, self.project.logs.keys()),
        }
    }

    fn audit_request(&self, request: &Request, index: usize) -> Result<(), Refusal> {
        if let Some(header) = request.headers.keys().find(|name| FORBIDDEN_HEADERS.contains(&&*name.to_lowercase())) {
            return refuse("forbidden_header", &[("header", header)]);
        }
        if let Some(Body::Multipart(fields)) = &request.body {
            for (_, part) in fields {
                if let Part::File { file, .. } = part {
                    self.audit_file(file)?;
                }
            }
        }
        let returned_url = request.target.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        if returned_url.is_some_and(|name| self.capture(name).is_some() || self.earlier.variables.contains_key(name)) {
            return Ok(());
        }
        if !request.target.starts_with('/') || request.target.starts_with("//") {
            return refuse("not_a_path", &[("target", &request.target)]);
        }
        self.audit_ids(request, index)
    }

    /// An id comes from the task, the project or an earlier step.
    fn audit_ids(&self, request: &Request, index: usize) -> Result<(), Refusal> {
        let path = request.target.split('?').next().unwrap_or_default();
        let reads = !self.is_write(&request.method, path);
        let has_source = |id: &str| {
            let sent_before =
                self.steps.iter().take(index).filter(|planned| self.writes(&planned.step)).any(|planned| {
                    parts::nodes(&parts::sent(&planned.step)).into_iter().any(|value| parts::scalar_text(value) == id)
                });
            // A run of nines is how a read asks for a number that does not exist.
            let absent = reads && id.len() >= 6 && id.bytes().all(|digit| digit == b'9');
            id.contains("${") || absent || sent_before || self.user_said(id) || self.is_project_word(id)
        };
        let ids: Vec<(String, String)> = match self.project.catalogue.find(&request.method, path) {
            Some((operation, values)) => {
                let required = operation.parameters.iter().filter(|p| p.place == Place::Query && p.required);
                let query_ids = required.filter(|p| p.name.to_lowercase().ends_with("id")).filter_map(|parameter| {
                    Some((parameter.name.clone(), request.query.get(&parameter.name)?.clone()))
                });
                let is_choice = |name: &str, value: &Value| {
                    let parameter = operation.parameters.iter().find(|parameter| parameter.name == name);
                    let schema = parameter.map(|parameter| self.project.catalogue.resolve(&parameter.schema));
                    schema.is_some_and(|schema| {
                        schema.get("enum").and_then(Value::as_array).is_some_and(|all| all.contains(value))
                    })
                };
                let ids = values.into_iter().chain(query_ids).filter(|(name, value)| !is_choice(name, value));
                ids.map(|(name, value)| (name, parts::scalar_text(&value))).collect()
            }
            None if self.user_said(path) => Vec::new(),
            None if self.project.builtin => return refuse("unknown_operation", &[("target", &path)]),
            None => {
                let segments = parts::segments(path);
                let changes_existing = !reads && request.method != "POST";
                if changes_existing && !segments.iter().skip(1).any(|segment| has_source(segment)) {
                    return refuse("blind_write", &[("method", &request.method), ("target", &path)]);
                }
                segments.into_iter().filter(|s| looks_like_id(s)).map(|id| ("the path".to_owned(), id)).collect()
            }
        };
        match ids.into_iter().find(|(_, id)| !has_source(id)) {
            Some((name, id)) => refuse("made_up_id", &[("id", &id), ("name", &name)]),
            None => Ok(()),
        }
    }

    /// A check on step `index` reaches no secret, no undefined variable and no file that the task does not name.
    pub(super) fn audit_reach(&self, check: &Check, index: usize) -> Result<(), Refusal> {
        let loops = match self.steps.get(index).and_then(|planned| planned.step.repetition.as_ref()) {
            Some(Repetition::Repeat(_)) => vec!["index"],
            Some(Repetition::Each(lists)) => lists.iter().map(|list| list.0.as_str()).chain(["index"]).collect(),
            _ => Vec::new(),
        };
        for name in check.variables().iter().filter(|name| !loops.contains(&name.as_str())) {
            if !(self.is_account(name) && name.ends_with(".user")) {
                self.audit_variable(name, index)?;
            }
        }
        parts::subjects(check).try_for_each(|subject| match subject {
            Subject::File(file) => self.audit_file(file),
            _ => Ok(()),
        })
    }

    fn audit_variable(&self, name: &str, index: usize) -> Result<(), Refusal> {
        let defined = name == "unique"
            || self.project.vars.contains_key(name)
            || self.earlier.variables.contains_key(name)
            || self.capture(name).is_some_and(|(at, _)| at < index);
        let code = if name.starts_with("identity.") { "no_such_account" } else { "undefined_variable" };
        if defined { Ok(()) } else { refuse(code, &[("name", &name)]) }
    }

    pub(super) fn audit_file(&self, file: &str) -> Result<(), Refusal> {
        if self.user_said(file) { Ok(()) } else { refuse("file_not_named", &[("file", &file)]) }
    }

    /// `identity.NAME.user` or `identity.NAME.password`, of an identity that has one.
    fn is_account(&self, variable: &str) -> bool {
        let parts = variable.strip_prefix("identity.").and_then(|rest| rest.rsplit_once('.'));
        parts.and_then(|(name, part)| Some((self.project.identities.get(name)?, part))).is_some_and(|found| match found
        {
            (identity, "user") => identity.user.is_some(),
            (identity, "password") => identity.password.is_some(),
            _ => false,
        })
    }

    pub(super) fn is_project_word(&self, word: &str) -> bool {
        let project = &self.project;
        project.identities.iter().any(|(name, identity)| name == word || identity.user.as_deref() == Some(word))
            || project.vars.values().any(|value| parts::scalar_text(value) == word)
    }
}

/// A model names a stored password only as the whole value of a password field, and the environment never.
fn audit_secrets(value: &Value, key: &str) -> Result<(), Refusal> {
    match value {
        Value::Object(map) => map.iter().try_for_each(|(name, value)| {
            audit_secrets(&Value::from(name.as_str()), "")?;
            audit_secrets(value, if ["query", "headers", "each"].contains(&key) { key } else { name })
        }),
        Value::Array(items) => items.iter().try_for_each(|item| audit_secrets(item, key)),
        Value::String(text) => {
            let names = template::names(text).map_err(|error| Refusal::new("invalid", &[("problem", &error)]))?;
            let in_password_field =
                secret::is_secret_name(key) && ["pass", "pwd"].iter().any(|word| key.to_lowercase().contains(word));
            names.iter().try_for_each(|name| {
                let misplaced = name.ends_with(".password") && !(in_password_field && *text == format!("${{{name}}}"));
                if name.starts_with("env.") || misplaced { refuse("stored_secret", &[("name", name)]) } else { Ok(()) }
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
        refuse("unknown_name", &[("name", &name), ("known", &known.join(", "))])
    }
}

fn looks_like_id(segment: &str) -> bool {
    let is_version = segment.len() <= 8 && segment.starts_with('v');
    let is_protocol = ["oauth2", "2fa", "s3"].contains(&segment);
    segment.contains(|c: char| c.is_ascii_digit()) && !is_version && !is_protocol
}
