//! Which variables a client's case may read, and what it may do with a secret.
//!
//! A secret that a response gives, such as a new token, can be kept and sent on whole. It cannot be cut, matched or
//! ordered, since the results of such checks would spell it out.

use std::collections::HashSet;

use serde_json::Value;

use crate::case::{Capture, Case, Repetition, Source, Step};
use crate::check::{Check, Comparison, Expr, Function, Subject, Test};
use crate::project::Project;
use crate::runner::{is_secret_subject, project_redactor};
use crate::secret::{Redactor, is_distinctive, is_secret_name, is_secret_variable};
use crate::template::{self, Piece};

/// The project's variables and user names that are a secret, or may hold one.
pub(super) fn withheld(project: &Project) -> HashSet<String> {
    let redactor = project_redactor(project);
    let is_withheld = |name: &str, value: &Value| {
        is_secret_variable(name)
            || is_secret_variable(&name.to_uppercase())
            || !template::names_in(value).is_ok_and(|names| names.is_empty())
            || redactor.value(value) != *value
    };
    let vars = project.vars.iter().filter(|(name, value)| is_withheld(name, value));
    // Some services take an API key as the user of basic authentication.
    let is_key = |user: &str| {
        let names = template::names(user).unwrap_or_default();
        names.iter().any(|name| name.strip_prefix("env.").is_none_or(is_secret_variable))
            || project.fill(user).is_ok_and(|user| holds_a_secret(&user, &redactor))
    };
    let users = project.identities.iter().filter(|(_, identity)| identity.user.as_deref().is_some_and(is_key));
    vars.map(|(name, _)| name.clone()).chain(users.map(|(name, _)| format!("identity.{name}.user"))).collect()
}

/// A password that is also a word does not count: nearly any text would hold it.
pub(super) fn holds_a_secret(text: &str, redactor: &Redactor) -> bool {
    redactor.found_in(text).iter().any(|secret| is_distinctive(secret.expose()))
}

/// Where the variables of one case come from. The order of its steps is left aside, which can only refuse more.
#[derive(Default)]
pub(super) struct Variables {
    withheld: HashSet<String>,
    /// The client wrote their values.
    written: HashSet<String>,
    /// Captured from a response.
    returned: HashSet<String>,
    secret: HashSet<String>,
}

impl Variables {
    /// `steps` has those of the case's flows too. `typed` are the variables for the secrets that a task spelt out.
    pub(super) fn of(project: &Project, case: &Case, steps: &[Step], typed: &[String]) -> Self {
        let mut variables = Self { withheld: withheld(project), ..Self::default() };
        variables.withheld.retain(|name| !typed.contains(name));
        variables.written.extend(typed.iter().cloned());
        match case.data.as_ref().map(|data| &data.source) {
            // Any of the `vars` may be replaced by a column.
            Some(Source::File(_)) => {}
            Some(Source::Inline(rows)) => {
                variables.written.extend(rows.iter().chain([&case.vars]).flat_map(|row| row.keys().cloned()));
            }
            None => variables.written.extend(case.vars.keys().cloned()),
        }
        for step in steps.iter().flat_map(|step| std::iter::once(step).chain(step.cleanup.as_deref())) {
            if let Some(Repetition::Each(lists)) = &step.repetition {
                variables.written.extend(lists.iter().map(|(name, _)| name.clone()));
            }
            step.captures.iter().for_each(|capture| variables.note(capture));
        }
        variables
    }

    fn note(&mut self, Capture { name, from, secret, .. }: &Capture) {
        let is_secret = *secret
            || is_secret_name(name)
            || from.subjects().into_iter().any(|subject| self.is_secret_subject(subject))
            || from.variables().iter().any(|used| self.is_secret(used) || self.is_withheld(used));
        self.secret.extend(is_secret.then(|| name.clone()));
        match from.subject() {
            Some(Subject::File(_)) | None => self.written.insert(name.clone()),
            Some(_) => self.returned.insert(name.clone()),
        };
    }

    /// Defining the name does not help: `--var` beats a case's `vars`, and a skipped capture leaves the project's value.
    pub(super) fn is_withheld(&self, name: &str) -> bool {
        let is_password = name.starts_with("identity.") && !name.ends_with(".user");
        name.starts_with("env.") || is_password || self.withheld.contains(name)
    }

    pub(super) fn is_returned(&self, name: &str) -> bool {
        self.returned.contains(name) && !self.written.contains(name)
    }

    pub(super) fn is_secret(&self, name: &str) -> bool {
        self.secret.contains(name) || (is_secret_name(name) && !self.written.contains(name))
    }

    /// The result of a `use` step has the flow's captures as its fields.
    fn is_secret_subject(&self, subject: &Subject) -> bool {
        is_secret_subject(subject)
            || matches!(subject, Subject::Path(path) if words(&path.to_string()).any(|word| self.secret.contains(word)))
    }

    /// Whether the template computes something from a secret.
    pub(super) fn computes_with_secret(&self, text: &str) -> bool {
        template::pieces(text).unwrap_or_default().into_iter().any(|piece| match piece {
            Piece::Expression(source, _) => Expr::parse_embedded(source).is_ok_and(|expr| self.touches_secret(&expr)),
            Piece::Text(_) | Piece::Variable(..) => false,
        })
    }

    /// Whether the check could tell more of a secret than its type, its length, and whether it equals something.
    pub(super) fn probes_secret(&self, check: &Check) -> bool {
        let is_whole = |expr: &Expr| self.is_used_whole(expr);
        !check.sides().iter().all(|side| match &side.test {
            Test::Exists | Test::Missing | Test::Is(_) | Test::IsNot(_) | Test::Holds => is_whole(&side.left),
            Test::Compare(Comparison::Eq | Comparison::Ne, right) | Test::In { list: right, .. } => {
                is_whole(&side.left) && is_whole(right)
            }
            Test::Contains { part, .. } => !self.touches_secret(&side.left) && is_whole(part),
            test => std::iter::once(&side.left).chain(test.right()).all(|expr| !self.touches_secret(expr)),
        })
    }

    /// Whether the capture keeps a part of a secret, or something that is computed from one.
    pub(super) fn cuts_secret(&self, capture: &Capture) -> bool {
        let is_plain = capture.regex.is_none() && capture.from.subject().is_some();
        self.touches_secret(&capture.from) && !(is_plain && self.is_used_whole(&capture.from))
    }

    fn is_used_whole(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Variable(_) => true,
            Expr::Subject(subject) => !self.selects_by_secret(subject),
            Expr::Literal(Value::String(text)) => !self.computes_with_secret(text),
            _ => !self.touches_secret(expr),
        }
    }

    fn touches_secret(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Call(Function::Length | Function::Count, measured) => !self.is_used_whole(measured),
            _ => {
                let is_secret = |subject| self.is_secret_subject(subject) || self.selects_by_secret(subject);
                expr.subjects().into_iter().any(is_secret) || expr.variables().iter().any(|name| self.is_secret(name))
            }
        }
    }

    /// As `$.users[?match(@.token, "a.*")]` does.
    fn selects_by_secret(&self, subject: &Subject) -> bool {
        let written = if let Subject::Path(path) = subject { path.to_string() } else { String::new() };
        let filter = written.split_once("[?").and_then(|(_, rest)| rest.rsplit_once(']')).unwrap_or_default().0;
        let mut fields = filter.split(['@', '$']).skip(1).filter_map(|rest| rest.split([' ', ',', ')']).next());
        fields.any(|field| !field.starts_with('{') && words(field).any(is_secret_name))
            || subject.variables().iter().any(|name| self.is_secret(name))
    }
}

fn words(path: &str) -> impl Iterator<Item = &str> {
    path.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-')
}
