//! The operations that an id alone can settle on: reading one thing, or doing one thing to it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};

use super::fields::{inflections, project_words, split_name};
use crate::project::{Operation, Parameter, Place, Project};
use crate::task::Call;
use crate::task::reader::words::lexicon::{LEXICON, key, name_key};

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// An operation whose only input is one id in its path.
pub(crate) struct ById<'a> {
    pub operation: &'a Operation,
    pub parameter: &'a Parameter,
    /// The words for the thing that the id names.
    pub things: Vec<String>,
    /// The words for what it does; none for a read.
    pub verbs: Vec<String>,
}

impl<'a> ById<'a> {
    pub(crate) fn of(operation: &'a Operation, project: &Project) -> Option<Self> {
        let mut inputs = operation.parameters.iter().filter(|p| p.required || p.place == Place::Path);
        let parameter = inputs.next().filter(|p| p.place == Place::Path && inputs.next().is_none())?;
        let (collection, action) = operation.path.split_once(&format!("/{{{}}}", parameter.name))?;
        let needs_body = operation.body.as_ref().is_some_and(|body| {
            let required = project.catalogue.resolve(&body.schema).get("required").cloned();
            body.required || required.is_some_and(|names| names.as_array().is_some_and(|names| !names.is_empty()))
        });
        let verbs = match (operation.method.as_str(), action.trim_matches(['/', ':'])) {
            _ if needs_body || action.contains('{') || collection.contains('{') => return None,
            ("GET", "") => Vec::new(),
            ("DELETE", "") => verbs("delete", project),
            ("POST" | "PUT" | "PATCH", action) if !action.is_empty() && !action.contains('/') => verbs(action, project),
            _ => return None,
        };
        Some(Self { operation, parameter, things: things(collection, Some(parameter), project), verbs })
    }

    pub(crate) fn reads(&self) -> bool {
        self.verbs.is_empty()
    }

    /// Whether `id` is of the parameter's type.
    pub(crate) fn takes(&self, id: &str) -> bool {
        let kind = self.parameter.schema.get("type").and_then(Value::as_str);
        !id.is_empty() && (!matches!(kind, Some("integer" | "number")) || id.parse::<i128>().is_ok())
    }

    /// Whether `id` looks like an id of this very thing: like its example, after its pattern, or with its name in front.
    pub(crate) fn recognises(&self, id: &str) -> bool {
        let schema = &self.parameter.schema;
        let example = self.parameter.example.as_ref().or_else(|| schema.get("example")).and_then(Value::as_str);
        let pattern = schema.get("pattern").and_then(Value::as_str).filter(|pattern| pattern.starts_with('^'));
        let by_prefix =
            prefix(id).is_some_and(|own| self.things.contains(&own) || example.and_then(prefix) == Some(own));
        let by_format =
            schema.get("format").is_some_and(|f| f == "uuid") && id.len() == 36 && id.matches('-').count() == 4;
        let by_pattern = || pattern.and_then(|pattern| regex::Regex::new(pattern).ok()).is_some_and(|p| p.is_match(id));
        by_prefix || by_format || example == Some(id) || by_pattern()
    }

    /// The id stays one segment whatever it holds, and `..` stays `..`, for the runner to refuse.
    pub(crate) fn call(&self, id: &str) -> Call {
        let placeholder = format!("{{{}}}", self.parameter.name);
        let is_number = !self.takes("text");
        let value = id.parse().ok().filter(|_| is_number).map_or_else(|| Value::from(id), Value::Number);
        Call {
            operation: Some(self.operation.id.clone()),
            method: self.operation.method.clone(),
            target: self.operation.path.replace(&placeholder, &segment(id)),
            arguments: Map::from_iter([(self.parameter.name.clone(), value)]),
            ..Call::default()
        }
    }
}

pub(crate) fn segment(id: &str) -> String {
    utf8_percent_encode(id, SEGMENT).to_string()
}

/// The letters that an id such as `ORDER1001` or `bk-7` starts with.
pub(crate) fn prefix(id: &str) -> Option<String> {
    let letters = id.get(..id.find(|c: char| c.is_ascii_digit())?)?.trim_end_matches(['-', '_']);
    (!letters.is_empty()).then(|| name_key(letters))
}

/// The words for what lives at `path`, from its last fixed segment and from a parameter such as `petId`.
pub(crate) fn things(path: &str, parameter: Option<&Parameter>, project: &Project) -> Vec<String> {
    let mut names: Vec<String> =
        path.rsplit('/').find(|s| !s.is_empty() && !s.contains('{')).map(inflections).unwrap_or_default();
    if let Some([thing, _]) = parameter.map(|parameter| split_name(&parameter.name)).as_deref() {
        names.extend(inflections(thing));
    }
    let others = names.iter().flat_map(|name| {
        // The glossary's English words for a name are mostly verbs about a field ("belongs to"), not names of things.
        let translated =
            LEXICON.names.words(name).iter().filter(|word| !word.is_ascii() || word.starts_with(name.as_str()));
        translated.cloned().chain(project_words(name, project))
    });
    [others.collect(), names].concat()
}

fn verbs(action: &str, project: &Project) -> Vec<String> {
    let verb = name_key(action);
    let forms = vec![format!("{}ing", verb.trim_end_matches('e')), key(action)];
    [forms, LEXICON.verbs.words(action).to_vec(), project_words(action, project), vec![verb]].concat()
}

/// The one of `candidates` that is meant: not a deprecated one, and the one nearest to the root.
pub(crate) fn plainest<'a, 'b>(candidates: impl Iterator<Item = &'a ById<'b>>) -> Option<&'a ById<'b>> {
    let order = |by_id: &ById<'_>| (by_id.operation.deprecated, by_id.operation.path.matches('/').count());
    let mut candidates: Vec<_> = candidates.collect();
    candidates.sort_by_key(|by_id| order(by_id));
    match candidates.as_slice() {
        [first, second, ..] if order(first) == order(second) => None,
        _ => candidates.first().copied(),
    }
}
