//! What a client's case may hold. It is a model's work, so each part must be one that is known to be harmless.
//!
//! The patterns have no `..`: a key that is added to the case format cannot pass here without a decision.

use std::fmt::Display;

use serde_json::{Map, Value};

use super::variables::Variables;
use super::{PROMPTS, files};
use crate::case::{
    Action, As, Body, Capture, Case, Expectation, FlowStep, IdempotencyKey, NO_SIGNER, NextPage, Paginate, Part,
    PartContent, Poll, Problem, Repetition, Request, Source, Step, ToolStep,
};
use crate::check::{Check, Expr, Subject};
use crate::guard::{holds_anyway, is_forbidden_header};
use crate::outcome::Basis;
use crate::plan::flows::{spelt_out, steps_of};
use crate::project::Project;
use crate::template::{self, Piece};

pub(super) const MOST_PROBLEMS: usize = 20;

pub(super) fn with_cleanup(step: &Step) -> impl Iterator<Item = &Step> {
    std::iter::once(step).chain(step.cleanup.as_deref())
}

/// `typed` are the variables for the secrets that a task spelt out, which the client knows already.
pub(super) fn objections(project: &Project, case: &Case, typed: &[String]) -> Vec<Problem> {
    let steps: Vec<Step> = case.steps.iter().flat_map(|step| spelt_out(project, step)).collect();
    let captured = steps.iter().flat_map(|step| &step.captures).map(|capture| capture.name.clone()).collect();
    let variables = Variables::of(project, case, &steps, typed);
    let mut inspection = Inspection { project, variables, captured, line: case.line, found: Vec::new() };
    inspection.case(case);
    inspection.found
}

struct Inspection<'a> {
    project: &'a Project,
    variables: Variables,
    captured: Vec<String>,
    line: Option<usize>,
    found: Vec<Problem>,
}

impl Inspection<'_> {
    fn case(&mut self, case: &Case) {
        #[rustfmt::skip]
        let Case {
            name, identity, vars, data, steps,
            flow, approved, skip, task, background, covers,
            description: _, tags: _, serial: _, keep_going: _, uncovered: _, columns: _, file: _, line: _,
        } = case;
        let marks = [
            ("flow", flow.is_some()),
            ("approved", approved.is_some()),
            ("skip", skip.is_some()),
            ("task", task.is_some()),
            ("background", !background.is_empty()),
            ("covers", !covers.is_empty()),
        ];
        for (key, _) in marks.into_iter().filter(|(_, is_there)| *is_there) {
            self.object("key_not_for_clients", &[("key", &key)]);
        }
        self.kept(&name.as_str().into());
        self.kept(&vars.clone().into());
        identity.iter().for_each(|identity| self.identity(identity));
        match data.as_ref().map(|data| &data.source) {
            Some(Source::File(name)) => self.file(name),
            Some(Source::Inline(rows)) => self.kept(&rows.clone().into()),
            None => {}
        }
        steps.iter().for_each(|step| self.step(step));
    }

    fn step(&mut self, step: &Step) {
        let Step { when, action, identity, checks, captures, cleanup, repetition, line, name: _ } = step;
        self.line = line.or(self.line);
        when.iter().for_each(|when| self.check(when));
        identity.iter().for_each(|identity| self.identity(identity));
        match action {
            Action::Request(request) => self.request(request),
            // The SQL, the command line and the log's place are the project's, and `with` fills in only values.
            Action::Tool(ToolStep { with, kind: _, name: _ }) => self.fields(with),
            Action::Flow(FlowStep { with, name: _ }) => {
                self.fields(with);
                self.files_of_flow(step);
            }
        }
        repetition.iter().for_each(|repetition| self.repetition(repetition));
        captures.iter().for_each(|capture| self.capture(capture));
        for Expectation { check, basis, line, clause: _, weight: _ } in checks {
            self.line = line.or(self.line);
            self.expectation(check);
            // A planner's checks have no line, and their basis is the planner's to give.
            if line.is_some() && !matches!(basis, Basis::File | Basis::Model) {
                self.object("key_not_for_clients", &[("key", &"basis")]);
            }
        }
        cleanup.iter().for_each(|cleanup| self.step(cleanup));
    }

    /// A flow is the project's own work, but its inputs are the client's, and one of them could name a file.
    fn files_of_flow(&mut self, user: &Step) {
        for step in steps_of(self.project, user).iter().flat_map(with_cleanup) {
            step.request().into_iter().flat_map(Request::files).for_each(|name| self.file(name));
            let poll = if let Some(Repetition::Poll(poll)) = &step.repetition { Some(poll) } else { None };
            let checks = (step.checks.iter().map(|expectation| &*expectation.check))
                .chain(poll.into_iter().flat_map(|poll| std::iter::once(&poll.until).chain(&poll.fail_if)))
                .chain(step.stream_until())
                .chain(step.captures.iter().flat_map(|capture| &capture.when));
            let captured = step.captures.iter().flat_map(|capture| capture.from.subjects());
            self.subjects(checks.flat_map(Check::subjects).chain(captured).collect());
        }
    }

    fn request(&mut self, request: &Request) {
        #[rustfmt::skip]
        let Request {
            signer, target, query, headers, body, idempotency_key, stream,
            // The runner holds these to the project's services and its policy.
            service: _, method: _, follow_redirects: _, timeout: _, retry_on: _,
        } = request;
        if signer.as_ref().is_some_and(|name| name != NO_SIGNER) {
            self.object("signer_chosen", &[]);
        }
        self.sent(target);
        let is_path = target.starts_with('/') && !target.starts_with("//");
        let pieces = template::pieces(target).unwrap_or_default();
        if !is_path && !matches!(pieces.first(), Some(Piece::Variable(name, _)) if self.variables.is_returned(name)) {
            self.object("target_not_a_path", &[("target", target)]);
        }
        self.fields(query);
        self.headers(headers);
        match body {
            Some(Body::Json(Value::Object(fields)) | Body::Form(fields)) => {
                let passwords = self.passwords_of_login(request);
                let is_password = |value: &Value| passwords.iter().any(|password| value == password.as_str());
                self.fields(&fields.clone().into_iter().filter(|(_, value)| !is_password(value)).collect());
            }
            Some(Body::Json(value)) => self.value(value),
            Some(Body::Text(text)) => self.sent(text),
            Some(Body::File(name)) => self.file(name),
            Some(Body::Multipart(parts)) => parts.iter().for_each(|(name, part)| self.part(name, part)),
            None => {}
        }
        if let Some(IdempotencyKey::Written(key)) = idempotency_key {
            self.sent(key);
        }
        stream.iter().flat_map(|stream| &stream.until).for_each(|until| self.expectation(until));
    }

    /// An identity's password may go to that identity's own log-in. Any other operation might store it and give it back.
    fn passwords_of_login(&self, request: &Request) -> Vec<String> {
        let is_login = |login: &Request| login.goes_where(request);
        let identities = self.project.identities.iter();
        let own =
            identities.filter(|(_, identity)| identity.login.as_ref().and_then(Step::request).is_some_and(is_login));
        own.map(|(name, _)| format!("${{identity.{name}.password}}")).collect()
    }

    fn part(&mut self, name: &str, part: &Part) {
        self.sent(name);
        let labels = match part {
            Part::Text(text) => return self.sent(text),
            Part::File { file, content_type, filename } => {
                self.file(file);
                [content_type, filename]
            }
            Part::Typed { content, content_type, filename } => {
                match content {
                    PartContent::Json(value) => self.value(value),
                    PartContent::Text(text) => self.sent(text),
                }
                [content_type, filename]
            }
        };
        labels.into_iter().flatten().for_each(|label| self.sent(label));
    }

    fn identity(&mut self, identity: &As) {
        match identity {
            As::Named(_) => {}
            As::Bearer(token) => self.sent(token),
            As::Basic { user, password } => [user, password].into_iter().for_each(|text| self.sent(text)),
            As::Headers(headers) => self.headers(headers),
        }
    }

    fn headers(&mut self, headers: &Map<String, Value>) {
        for name in headers.keys().filter(|name| is_forbidden_header(name)) {
            self.object("header_forbidden", &[("name", name)]);
        }
        self.fields(headers);
    }

    fn repetition(&mut self, repetition: &Repetition) {
        match repetition {
            Repetition::Repeat(_) => {}
            Repetition::Each(lists) => lists.iter().flat_map(|(_, values)| values).for_each(|value| self.kept(value)),
            Repetition::Poll(poll) => {
                let Poll { until, fail_if, every: _, timeout: _ } = &**poll;
                self.expectation(until);
                fail_if.iter().for_each(|check| self.check(check));
            }
            Repetition::Paginate(Paginate { next, items, place: _, max: _ }) => {
                // The name of a parameter is no template.
                let next = match next {
                    NextPage::Url(from) | NextPage::Cursor { from, param: _ } => Some(from.clone()),
                    NextPage::Page(_) | NextPage::Offset(_) => None,
                };
                for from in next.into_iter().chain([Subject::Path(items.clone())]).map(Expr::Subject) {
                    let (name, when) = (from.to_string(), Vec::new());
                    self.capture(&Capture { name, from, when, regex: None, secret: false, optional: false });
                }
            }
        }
    }

    fn capture(&mut self, capture: &Capture) {
        let Capture { from, when, name: _, regex: _, secret: _, optional: _ } = capture;
        self.names(from.variables());
        self.subjects(from.subjects());
        if self.variables.cuts_secret(capture) {
            self.object("secret_examined", &[("what", from)]);
        }
        when.iter().for_each(|check| self.check(check));
    }

    /// A check that can earn a pass.
    fn expectation(&mut self, check: &Check) {
        self.check(check);
        if holds_anyway(check, &|name| self.captured.iter().any(|captured| captured == name)) {
            self.object("check_cannot_fail", &[("check", check)]);
        }
    }

    fn check(&mut self, check: &Check) {
        self.names(check.variables());
        self.subjects(check.subjects());
        if self.variables.probes_secret(check) {
            self.object("secret_examined", &[("what", check)]);
        }
    }

    fn subjects(&mut self, subjects: Vec<&Subject>) {
        for subject in subjects {
            match subject {
                Subject::File(name) => self.file(name),
                Subject::HttpStatus | Subject::Outcome | Subject::Duration | Subject::Body | Subject::Path(_) => {}
                Subject::Header(_) | Subject::Cookie { name: _, attribute: _ } | Subject::Form(_) => {}
            }
        }
    }

    fn fields(&mut self, fields: &Map<String, Value>) {
        for (name, value) in fields {
            self.sent(name);
            self.value(value);
        }
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.sent(text),
            Value::Array(items) => items.iter().for_each(|item| self.value(item)),
            Value::Object(fields) => self.fields(fields),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// A template of a request.
    fn sent(&mut self, text: &str) {
        self.names(template::names(text).unwrap_or_default());
        if self.variables.computes_with_secret(text) {
            self.object("secret_examined", &[("what", &text)]);
        }
    }

    /// A template whose value becomes a variable, under whose name a secret would no longer be known for one.
    fn kept(&mut self, value: &Value) {
        self.value(value);
        let names = template::names_in(value).unwrap_or_default();
        if let Some(name) =
            names.iter().find(|name| self.variables.is_secret(name) && !self.variables.is_withheld(name))
        {
            self.object("secret_examined", &[("what", &format!("${{{name}}}"))]);
        }
    }

    fn names(&mut self, names: Vec<String>) {
        for name in names {
            if self.variables.is_withheld(&name) {
                let key = if name.starts_with("identity.") { "password_withheld" } else { "variable_withheld" };
                self.object(key, &[("name", &name)]);
            }
        }
    }

    fn file(&mut self, name: &str) {
        if let Err(objection) = files::may_read(self.project, name) {
            self.add(objection.about(name));
        }
    }

    fn object(&mut self, key: &str, values: &[(&str, &dyn Display)]) {
        self.add(PROMPTS.text(key, values));
    }

    fn add(&mut self, message: String) {
        let problem = Problem { file: None, line: self.line, message };
        if self.found.len() < MOST_PROBLEMS && !self.found.contains(&problem) {
            self.found.push(problem);
        }
    }
}
