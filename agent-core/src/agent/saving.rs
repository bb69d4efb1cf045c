//! Cases as they leave the process: saved, remembered or printed, always as valid YAML and with no secret.
//!
//! A secret of the user or of the project becomes `${env.NAME}`. A password that the planner made up for a new account
//! is nobody's secret, and stays, so that the case replays.

use indexmap::IndexMap;
use serde_json::Value;

use super::SAY;
use crate::case::Case;
use crate::phrases::Lang;
use crate::project::{Project, typed_variables};
use crate::runner::{Runner, project_redactor};
use crate::secret::{self, MASK, Redact, Redacted, Redactor, Secret};
use crate::yaml;

/// The keys of a case or a step that name something else, or say how to read it, and so never hold a secret.
const NAMING_KEYS: [&str; 8] = ["format", "tags", "covers", "capture", "db", "command", "logs", "use"];

/// The text of a case file.
pub(crate) struct CaseFile {
    /// Comment lines.
    heading: String,
    documents: Vec<Value>,
}

/// Writes planned cases.
pub(crate) struct Saving<'a> {
    runner: &'a Runner,
    /// What the user wrote. A secret that is neither in here nor in the project was made up by a model.
    words: &'a str,
    /// Knows the secrets that were not made up.
    redactor: Redactor,
    /// The environment variables that a replay needs, and that may not be set yet.
    needed: IndexMap<String, Secret>,
}

impl<'a> Saving<'a> {
    pub(crate) fn new(runner: &'a Runner, words: &'a str) -> Self {
        let saving = Self { runner, words, redactor: project_redactor(runner.project()), needed: IndexMap::new() };
        saving.learn_from(runner.redactor());
        saving
    }

    /// A file of these cases, which begins with a comment that says what to set for it.
    pub(crate) fn file<'c>(&mut self, cases: impl IntoIterator<Item = &'c Case>) -> Redacted<CaseFile> {
        let cases: Vec<Case> = cases.into_iter().map(|case| self.with_typed(case)).collect();
        let documents: Vec<Value> = cases.iter().map(|case| self.document(case)).collect();
        let text = Value::from(documents.clone()).to_string();
        let is_used = |name: &&String| ["}", ")"].iter().any(|end| text.contains(&format!("env.{name}{end}")));
        let heading = advice(self.runner.lang(), self.needed.keys().filter(is_used).cloned().collect())
            .map(|advice| format!("# {advice}\n"))
            .unwrap_or_default();
        self.redactor.redact(CaseFile { heading, documents })
    }

    /// The case just as it is, unless it holds a secret.
    pub(super) fn unchanged(mut self, case: &Case) -> Option<Redacted<CaseFile>> {
        let documents = vec![self.document(case)];
        let file = self.redactor.redact(CaseFile { heading: String::new(), documents });
        (file.documents == [case.to_value()]).then_some(file)
    }

    /// What to set before the files so far can be replayed.
    pub(crate) fn advice(&self) -> Option<String> {
        advice(self.runner.lang(), self.needed.keys().cloned().collect())
    }

    /// The user's words, fit to name a file or a folder after.
    pub(crate) fn without_secrets(&self, words: &str) -> String {
        let mask =
            |secret: Secret| if secret::is_ordinary(secret.expose()) { secret.expose() } else { MASK }.to_owned();
        self.redactor.replace_known(words, mask)
    }

    fn learn_from(&self, other: &Redactor) {
        other.found_in(self.words).iter().for_each(|secret| self.redactor.learn(secret.expose()));
    }

    /// The case, with a variable of its own for each typed secret that its steps use.
    fn with_typed(&mut self, case: &Case) -> Case {
        let mut case = case.clone();
        let steps: Value = case.steps.iter().map(|step| step.to_value()).collect();
        for variable in typed_variables(&steps.to_string()) {
            let name = variable.to_uppercase();
            if let Some(value) = self.runner.project().environment.get(&name) {
                let name = self.environment_name(Secret::new(value), name);
                case.vars.entry(variable).or_insert(format!("${{env.{name}}}").into());
            }
        }
        case
    }

    fn document(&mut self, case: &Case) -> Value {
        let mut document = case.to_value();
        // In a dry run nothing was sent, so the run's redactor has not met the request's fields.
        let by_name = Redactor::default();
        by_name.learn_fields(&document);
        self.learn_from(&by_name);
        let redactor = self.redactor.clone();
        each_value(&mut document, &mut |value| {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let replaced = redactor.replace_known(&text, |secret| match secret::is_ordinary(secret.expose()) {
                true => secret.expose().to_owned(),
                false => {
                    let name = self.environment_name(secret, self.unused_name());
                    if value.is_number() { format!("${{number(env.{name})}}") } else { format!("${{env.{name}}}") }
                }
            });
            if replaced != text {
                *value = replaced.into();
            }
        });
        document
    }

    /// A variable that the user has set to `secret` already, or else `fresh`.
    fn environment_name(&mut self, secret: Secret, fresh: String) -> String {
        let is_own = |name: &str| secret::is_secret_variable(name) && !name.starts_with("TYPED_");
        let mut environment = self.runner.project().environment.iter();
        if let Some((name, _)) = environment.find(|(name, value)| *value == secret.expose() && is_own(name)) {
            return name.clone();
        }
        let name = self.needed.iter().find(|(_, held)| **held == secret).map_or(fresh, |(name, _)| name.clone());
        self.needed.insert(name.clone(), secret);
        name
    }

    fn unused_name(&self) -> String {
        let environment = &self.runner.project().environment;
        let mut names = std::iter::once("CASE_SECRET".to_owned()).chain((2..).map(|n| format!("CASE_SECRET_{n}")));
        names.find(|name| !self.needed.contains_key(name) && !environment.contains_key(name)).unwrap_or_default()
    }
}

/// Tells the user to set these environment variables, if there are any.
pub(super) fn advice(lang: Lang, names: Vec<String>) -> Option<String> {
    (!names.is_empty()).then(|| SAY.say(lang, "set_secrets", &[("names", &names.join(", "))]))
}

/// Cases that the user wrote, to be read and not replayed: each secret in them is `***`.
pub(crate) fn shown(project: &Project, cases: &[Case]) -> Redacted<CaseFile> {
    let redactor = project_redactor(project);
    let mut documents: Vec<Value> = cases.iter().map(Case::to_value).collect();
    for document in &mut documents {
        mask_by_name(document, &redactor);
    }
    redactor.redact(CaseFile { heading: String::new(), documents })
}

/// Cases that were made from a spec. Where an example or a `--var` is a secret of the environment, they name its variable.
pub(crate) fn generated(project: &Project, heading: String, cases: &[Case]) -> Redacted<CaseFile> {
    let redactor = project.environment_redactor();
    let variable = |secret: Secret| {
        let holder = project.environment_secrets().find(|(_, value)| value.trim() == secret.expose());
        holder.map_or(MASK.to_owned(), |(name, _)| format!("${{env.{name}}}"))
    };
    let mut documents: Vec<Value> = cases.iter().map(Case::to_value).collect();
    for document in &mut documents {
        each_value(document, &mut |value| {
            if let Value::String(text) = value {
                *text = redactor.replace_known(text, variable);
            }
        });
    }
    redactor.redact(CaseFile { heading, documents })
}

/// Masks what stands under a secret name, and has `redactor` learn it.
fn mask_by_name(value: &mut Value, redactor: &Redactor) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mask_by_name(item, redactor)),
        Value::Object(fields) => {
            for (name, field) in fields.iter_mut().filter(|(name, _)| *name != "capture") {
                if secret::is_secret_variable(name) || name == "bearer" {
                    let credential = field.as_str().and_then(|text| text.rsplit(' ').next());
                    credential.into_iter().for_each(|text| redactor.learn_if_distinctive(text));
                    *field = Redactor::masked(field);
                    continue;
                }
                // Whatever headers an `as` sets are its credentials.
                if let Some(headers) = field.get_mut("headers").filter(|_| name == "as") {
                    *headers = Redactor::masked(headers);
                }
                mask_by_name(field, redactor);
            }
        }
        Value::String(text) => {
            for typed in secret::find_typed(text).into_iter().rev() {
                redactor.learn_if_distinctive(typed.value.expose());
                text.replace_range(typed.range, MASK);
            }
        }
        _ => {}
    }
}

/// Visits each string and number of a case or a step that could hold a secret.
fn each_value(part: &mut Value, visit: &mut dyn FnMut(&mut Value)) {
    let Value::Object(fields) = part else { return each_leaf(part, visit) };
    for (key, field) in fields.iter_mut().filter(|(key, _)| !NAMING_KEYS.contains(&key.as_str())) {
        match (key.as_str(), field) {
            ("as", Value::String(_)) => {}
            ("steps", Value::Array(steps)) => steps.iter_mut().for_each(|step| each_value(step, visit)),
            ("cleanup", step) => each_value(step, visit),
            (_, field) => each_leaf(field, visit),
        }
    }
}

fn each_leaf(value: &mut Value, visit: &mut dyn FnMut(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_leaf(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_leaf(field, visit)),
        Value::String(_) | Value::Number(_) => visit(value),
        Value::Bool(_) | Value::Null => {}
    }
}

impl CaseFile {
    pub(crate) fn text(&self) -> String {
        self.heading.clone() + &self.documents.iter().map(yaml::print).collect::<Vec<_>>().join("---\n")
    }
}

/// Secrets are hidden in the values, before they are printed, so that the printer quotes `***`.
impl Redact for CaseFile {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        let mask =
            |secret: Secret| if secret::is_ordinary(secret.expose()) { secret.expose() } else { MASK }.to_owned();
        for document in &mut self.documents {
            each_value(document, &mut |value| match value {
                Value::String(text) => *text = redactor.replace_known(text, mask),
                number if redactor.is_secret_number(number) => *number = MASK.into(),
                _ => {}
            });
        }
    }
}
