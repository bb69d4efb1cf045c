//! What can be known to be wrong with a case before anything is sent.

use serde_json::{Map, Value};

use super::execution::variables_of;
use super::identity::{ANONYMOUS, INVALID, UNNAMED, name_of};
use super::payload::upload;
use super::variables::Lookup;
use crate::case::{Action, As, Body, Case, FlowStep, Part, PartContent, Problem, Repetition, Request, Step};
use crate::project::{Identity, Project, Signer};
use crate::secret::Redactor;
use crate::template::{self, Variables};
use crate::text::nearest;

/// Among the defined names, it stands for every name.
const ANYTHING: &str = "*";

/// What would stop the case before it sends anything: an undefined variable, an unknown identity or query.
pub(crate) fn problems(project: &Project, case: &Case) -> Vec<Problem> {
    let (who, redactor) = (case.identity.as_ref(), Redactor::default());
    let mut inspection = Inspection { project, case, who, defined: vec!["unique"], redactor, found: Vec::new() };
    inspection.vars(case.vars.iter());
    inspection.steps();
    inspection.found
}

struct Inspection<'a> {
    project: &'a Project,
    /// The case, or the flow that it has entered.
    case: &'a Case,
    /// Who sends a step that names nobody.
    who: Option<&'a As>,
    defined: Vec<&'a str>,
    /// A look-up needs one; nothing is shown through it.
    redactor: Redactor,
    found: Vec<Problem>,
}

impl<'a> Inspection<'a> {
    fn vars(&mut self, vars: impl Iterator<Item = (&'a String, &'a Value)>) {
        for (name, value) in vars {
            let used = template::names_in(value).unwrap_or_default();
            self.variables(&used, self.case.line);
            self.refuse_passwords(&used, self.case.line);
            self.defined.push(name);
        }
    }

    fn steps(&mut self) {
        let case = self.case;
        for step in &case.steps {
            if let Some(call) = step.flow() {
                self.flow(step, call);
            }
            self.step(step);
            self.defined.extend(step.captures.iter().map(|capture| capture.name.as_str()));
        }
        // Clean-up runs last, so it may use any capture, and the variables of its step's loop.
        for step in &case.steps {
            if let Some(cleanup) = &step.cleanup {
                let outer = self.enter(step);
                self.step(cleanup);
                self.defined.truncate(outer);
            }
        }
    }

    /// Inspects the flow in its own file, and defines its captures.
    fn flow(&mut self, step: &'a Step, call: &'a FlowStep) {
        let flow = match self.project.flows().get(&call.name) {
            Ok(flow) => flow,
            Err(error) => {
                self.report(step.line, error.to_string());
                // What it would have captured cannot be known, and messages about that would only bury this one.
                return self.defined.push(ANYTHING);
            }
        };
        self.variables(&step.inputs(), step.line);
        for objection in flow.objections(&call.with, |name| self.is_defined(name)) {
            self.report(step.line, objection.to_string());
        }
        let outer = (self.case, self.who, self.defined.len());
        (self.case, self.who) = (&flow.case, step.identity.as_ref().or(flow.case.identity.as_ref()).or(self.who));
        self.defined.extend(flow.needs.iter().chain(call.with.keys()).map(String::as_str));
        self.vars(flow.case.vars.iter().filter(|(name, _)| !call.with.contains_key(*name)));
        self.steps();
        (self.case, self.who) = (outer.0, outer.1);
        self.defined.truncate(outer.2);
        self.defined.extend(flow.captures.iter().map(String::as_str));
    }

    fn step(&mut self, step: &'a Step) {
        let line = step.line.or(self.case.line);
        // It is decided once, before any round of the step's loop.
        self.variables(&step.when.iter().flat_map(|when| when.variables()).collect::<Vec<_>>(), line);
        let outer = self.enter(step);
        let mut used = variables_of(step);
        if let Some(Repetition::Each(lists)) = &step.repetition {
            let values = lists.iter().flat_map(|(_, values)| values);
            used.extend(values.flat_map(|value| template::names_in(value).unwrap_or_default()));
        }
        if step.identity.is_none() && step.uses_identity() {
            used.extend(self.who.into_iter().flat_map(As::variables));
        }
        self.variables(&used, line);
        self.defined.truncate(outer);
        if let Some(problem) = used.iter().any(|name| is_password(name)).then(|| misplaced_password(step)).flatten() {
            self.report(line, problem);
        }

        let project = self.project;
        match &step.action {
            Action::Flow(_) => {}
            Action::Tool(tool) => {
                self.named(tool.kind.traits().table, &tool.name, project.tool_names(tool.kind).into_iter(), line)
            }
            Action::Request(request) => {
                let who = step.identity.as_ref().or(self.who);
                self.identity(who, line);
                self.service_and_signer(request, name_of(who, project), line);
                for file in request.files().into_iter().filter(|file| !file.contains("${")) {
                    if let Err(error) = upload(&project.root, file) {
                        self.report(line, error.to_string());
                    }
                }
            }
        }
    }

    /// Defines the variables of the step's loop, and gives the number of those from before.
    fn enter(&mut self, step: &'a Step) -> usize {
        let outer = self.defined.len();
        match &step.repetition {
            Some(Repetition::Repeat(_)) => self.defined.push("index"),
            Some(Repetition::Each(lists)) => {
                self.defined.extend(lists.iter().map(|list| list.0.as_str()).chain(["index"]))
            }
            _ => {}
        }
        outer
    }

    fn variables(&mut self, used: &[String], line: Option<usize>) {
        for name in used {
            if !self.is_defined(name) {
                self.report(line, self.undefined(name));
            }
        }
    }

    fn is_defined(&self, name: &str) -> bool {
        self.defined.contains(&name) || self.is_configured(name) || self.defined.contains(&ANYTHING)
    }

    fn is_configured(&self, name: &str) -> bool {
        match name.strip_prefix("env.") {
            Some(variable) => self.project.environment.contains_key(variable),
            None => Lookup::of_project(self.project, &self.redactor).get(name).is_some(),
        }
    }

    fn undefined(&self, name: &str) -> String {
        if let Some(variable) = name.strip_prefix("env.") {
            return format!("the environment variable {variable} is not set; set it in your shell, or put it in .env");
        }
        if name.starts_with("identity.") {
            return format!(
                "`${{{name}}}` has no value; the identity must exist and have that `user` or `password`, with the \
                 environment variable behind it set"
            );
        }
        if let Some(written) = self.project.vars.get(name) {
            return format!("the variable `{name}` is {written}, which needs an environment variable that is not set");
        }
        match nearest(name, self.defined.iter().copied().chain(self.project.vars.keys().map(String::as_str))) {
            Some(meant) => format!("the variable `{name}` is not defined; did you mean `{meant}`?"),
            None if !self.case.columns.is_empty() => {
                format!(
                    "the variable `{name}` is not defined; the columns of `data` are {}",
                    self.case.columns.join(", ")
                )
            }
            None => {
                format!("the variable `{name}` is not defined; capture it in an earlier step, or give --var {name}=…")
            }
        }
    }

    fn identity(&mut self, who: Option<&As>, line: Option<usize>) {
        let project = self.project;
        let Some(name) = name_of(who, project) else { return };
        let identity = project.identities.get(name);
        if identity.is_none() && ![ANONYMOUS, INVALID, UNNAMED].contains(&name) {
            let names = project.identities.keys().map(String::as_str).chain([ANONYMOUS, INVALID]);
            return self.named("identity", name, names, line);
        }
        let is_stranger = identity.is_none() && name != UNNAMED;
        let shared = project
            .target
            .headers
            .expose()
            .iter()
            .filter(|(name, _)| !is_stranger || !crate::secret::is_secret_name(name));
        let shared = shared.flat_map(|(_, value)| template::names_in(value).unwrap_or_default());
        for variable in identity.map(variables_of_identity).unwrap_or_default().into_iter().chain(shared) {
            if variable.starts_with("env.") && !self.is_configured(&variable) {
                let user = if identity.is_some() { format!("the identity `{name}`") } else { "`headers`".to_owned() };
                let message = format!("{user} cannot be used: {}", self.undefined(&variable));
                self.add(Problem { file: project.file.clone(), line: None, message });
            }
        }
    }

    /// Those of the request, and of the log-in of the identity that it is sent as.
    fn service_and_signer(&mut self, request: &Request, identity_name: Option<&str>, line: Option<usize>) {
        let project = self.project;
        if let Err(error) = project.base_url(request.service.as_deref()) {
            self.report(line, error.to_string());
        }
        let identity = identity_name.and_then(|name| project.identities.get(name));
        let login = identity.and_then(|identity| identity.login.as_ref());
        if let Some((name, Err(error))) = identity_name.zip(login.map(|login| project.base_url(login.service()))) {
            let message = format!("the identity `{name}` cannot log in: {error}");
            self.add(Problem { file: project.file.clone(), line: None, message });
        }
        let is_granted = |variable: &String| match login {
            Some(login) => login.captures.iter().any(|capture| capture.name == *variable),
            None => identity.is_some_and(|it| it.oauth2.is_some()) && ["token", "access_token"].contains(&&**variable),
        };
        let of_login = identity.and_then(|identity| project.login_signer_name(identity));
        for name in project.signer_name(request, identity).into_iter().chain(of_login) {
            self.named("signer", name, project.signers.keys(), line);
            let Some(signer) = project.signers.get(name) else { continue };
            for variable in signer.inputs() {
                let is_of_run = self.defined.contains(&variable.as_str()) || is_granted(&variable);
                let cause = match signer {
                    _ if self.is_configured(&variable) => continue,
                    Signer::Recipe(_) if is_of_run => continue,
                    Signer::Command { .. } if !variable.starts_with("env.") => {
                        format!("its `command` takes only `env.NAME` and the project's `vars`, and not `{variable}`")
                    }
                    _ => self.undefined(&variable),
                };
                self.report(line, format!("the signer `{name}` cannot be used: {cause}"));
            }
        }
    }

    fn named<'n, N: AsRef<str> + ?Sized + 'n>(
        &mut self,
        table: &str,
        name: &str,
        known: impl Iterator<Item = &'n N>,
        line: Option<usize>,
    ) {
        let known: Vec<&str> = known.map(AsRef::as_ref).collect();
        if !known.contains(&name) {
            let hint = match nearest(name, known.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None if known.is_empty() => "add it to test-agent.toml".to_owned(),
                None => format!("it has {}", known.join(", ")),
            };
            self.report(line, format!("the project has no [{table}.{name}]; {hint}"));
        }
    }

    fn refuse_passwords(&mut self, used: &[String], line: Option<usize>) {
        if let Some(name) = used.iter().find(|name| is_password(name)) {
            self.report(line, misplaced(name));
        }
    }

    fn report(&mut self, line: Option<usize>, message: String) {
        self.add(Problem { file: self.case.file.clone(), line, message });
    }

    fn add(&mut self, problem: Problem) {
        if !self.found.contains(&problem) {
            self.found.push(problem);
        }
    }
}

fn variables_of_identity(identity: &Identity) -> Vec<String> {
    let fields = identity.fields().map(|(_, value)| value);
    let texts = (identity.basic.iter().flat_map(|(user, password)| [user.as_str(), password.expose()])).chain(
        identity
            .oauth2
            .iter()
            .flat_map(|oauth2| [oauth2.token_url.as_str(), &oauth2.client_id, oauth2.client_secret.expose()]),
    );
    (fields.flat_map(|value| template::names_in(value).unwrap_or_default()))
        .chain(texts.flat_map(|text| template::names(text).unwrap_or_default()))
        .chain(identity.login.iter().flat_map(Step::inputs))
        .collect()
}

fn is_password(variable: &str) -> bool {
    variable.starts_with("identity.") && variable.ends_with(".password")
}

fn misplaced(variable: &str) -> String {
    format!("`${{{variable}}}` may stand only in a password field of a request's body, or in `as: {{basic: …}}`")
}

/// An identity's password that stands where it could be stored, shown or compared, and so found out.
pub(super) fn misplaced_password(step: &Step) -> Option<String> {
    let mut rest = Step { cleanup: None, ..step.clone() };
    if let Some(As::Basic { password, .. }) = &mut rest.identity {
        password.clear();
    }
    if let Action::Request(request) = &mut rest.action {
        match &mut request.body {
            Some(Body::Json(value)) => blank_passwords(value),
            Some(Body::Form(fields)) => blank_fields(fields),
            Some(Body::Multipart(parts)) => {
                parts.retain(|(name, _)| !is_password_field(name));
                for (_, part) in parts {
                    if let Part::Typed { content: PartContent::Json(value), .. } = part {
                        blank_passwords(value);
                    }
                }
            }
            Some(Body::Text(_) | Body::File(_)) | None => {}
        }
    }
    let mut used = variables_of(&rest);
    if let Some(Repetition::Each(lists)) = &step.repetition {
        let values = lists.iter().flat_map(|(_, values)| values);
        used.extend(values.flat_map(|value| template::names_in(value).unwrap_or_default()));
    }
    let own = used.iter().find(|name| is_password(name)).map(|name| misplaced(name));
    own.or_else(|| step.cleanup.as_deref().and_then(misplaced_password))
}

fn is_password_field(name: &str) -> bool {
    let name = name.to_lowercase();
    ["password", "passwd", "passphrase", "pwd", "密码", "口令"].iter().any(|word| name.contains(word))
        || name.ends_with("pass")
}

fn blank_passwords(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(blank_passwords),
        Value::Object(fields) => blank_fields(fields),
        _ => {}
    }
}

fn blank_fields(fields: &mut Map<String, Value>) {
    fields.retain(|name, value| !(is_password_field(name) && value.is_string()));
    fields.values_mut().for_each(blank_passwords);
}
