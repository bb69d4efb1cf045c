//! The operations that an id alone can settle on: reading one thing, or doing one thing to it.

use percent_encoding::utf8_percent_encode;
use serde_json::{Map, Value, json};

use super::fields::{inflections, project_words};
use crate::case::{Body, Method};
use crate::project::{Access, Operation, Parameter, Place, Project};
use crate::task::Call;
use crate::task::reader::words::lexicon::{LEXICON, key, name_key};
use crate::template;
use crate::words::{Verb, is_id_name, split_words};

/// What the parameter of a look-up by name ends in.
const NAMING: [&str; 7] = ["name", "slug", "key", "email", "title", "alias", "code"];

/// An operation whose only input is one id: in its path, its query or its JSON body.
pub(crate) struct ById<'a> {
    pub operation: &'a Operation,
    pub parameter: IdInput,
    /// The words for the thing that the id names.
    pub things: Vec<String>,
    /// The words for what it does; none for a read.
    pub verbs: Vec<String>,
}

pub(crate) struct IdInput {
    pub name: String,
    /// `None` for the body.
    place: Option<Place>,
    schema: Value,
    example: Option<Value>,
}

impl IdInput {
    /// The one input that `operation` cannot do without.
    fn of(operation: &Operation, project: &Project) -> Option<Self> {
        let parameters = operation.parameters.iter().filter(|p| p.required || p.place == Place::Path);
        let own = |p: &Parameter| Self {
            name: p.name.clone(),
            place: Some(p.place),
            schema: p.schema.clone(),
            example: p.example.clone(),
        };
        let mut inputs: Vec<Self> = parameters.map(own).collect();
        if let Some(body) = &operation.body {
            let schema = project.catalogue.resolve(&body.schema);
            let required = schema.get("required").and_then(Value::as_array).map(Vec::as_slice).unwrap_or_default();
            match required {
                [] if !body.required => {}
                [Value::String(name)] if body.content_type.contains("json") => {
                    let schema = Value::clone(&project.catalogue.resolve(schema.get("properties")?.get(name)?));
                    inputs.push(Self { name: name.clone(), place: None, schema, example: None });
                }
                _ => return None,
            }
        }
        inputs.pop().filter(|_| inputs.is_empty())
    }
}

impl<'a> ById<'a> {
    pub(crate) fn of(operation: &'a Operation, project: &Project) -> Option<Self> {
        let parameter = IdInput::of(operation, project)?;
        let (collection, verbs) = match parameter.place {
            Some(Place::Path) => in_path(operation, &parameter.name, project)?,
            Some(Place::Query) | None => in_field(operation, &parameter.name, project)?,
            Some(Place::Header | Place::Cookie) => return None,
        };
        Some(Self { operation, things: things(collection, Some(&parameter.name), project), parameter, verbs })
    }

    pub(crate) fn reads(&self) -> bool {
        self.verbs.is_empty()
    }

    /// Whether `id` is of the parameter's type. A name that is sent in the place of an id is never found.
    pub(crate) fn takes(&self, id: &str) -> bool {
        !id.is_empty() && (!self.takes_numbers() || id.parse::<i128>().is_ok()) && (!self.takes_uuids() || is_uuid(id))
    }

    fn takes_numbers(&self) -> bool {
        matches!(self.parameter.schema.get("type").and_then(Value::as_str), Some("integer" | "number"))
    }

    fn takes_uuids(&self) -> bool {
        self.parameter.schema.get("format").and_then(Value::as_str).is_some_and(|format| format.starts_with("uuid"))
    }

    /// Whether `id` may be a name that `other` looks the same things up by, as `/tags/name/{name}` beside `/tags/{id}`.
    pub(crate) fn leaves_to(&self, other: &Self, id: &str) -> bool {
        let collection = self.operation.path.split('{').next().unwrap_or_default();
        is_id_name(&self.parameter.name)
            && NAMING.iter().any(|ending| other.parameter.name.to_lowercase().ends_with(ending))
            && other.operation.path.starts_with(collection)
            && !self.recognises(id)
            && id.parse::<i128>().is_err()
    }

    /// Whether `id` looks like an id of this very thing: like its example, after its pattern, or with its name in front.
    pub(crate) fn recognises(&self, id: &str) -> bool {
        let schema = &self.parameter.schema;
        let example = self.parameter.example.as_ref().or_else(|| schema.get("example")).and_then(Value::as_str);
        let pattern = schema.get("pattern").and_then(Value::as_str).filter(|pattern| pattern.starts_with('^'));
        let by_prefix =
            prefix(id).is_some_and(|own| self.things.contains(&own) || example.and_then(prefix) == Some(own));
        let by_format = self.takes_uuids() && is_uuid(id);
        let by_pattern = || pattern.and_then(|pattern| regex::Regex::new(pattern).ok()).is_some_and(|p| p.is_match(id));
        by_prefix || by_format || example == Some(id) || by_pattern()
    }

    /// The id stays one segment whatever it holds, and `..` stays `..`, for the runner to refuse.
    pub(crate) fn call(&self, id: &str) -> Call {
        let (name, path) = (&self.parameter.name, &self.operation.path);
        let value = id.parse().ok().filter(|_| self.takes_numbers()).map_or_else(|| Value::from(id), Value::Number);
        let (target, body) = match self.parameter.place {
            Some(Place::Path) => (path.replace(&format!("{{{name}}}"), &segment(id)), None),
            Some(_) => (format!("{path}?{}={}", segment(name), segment(id)), None),
            None => {
                let sent = value.as_str().map_or_else(|| value.clone(), |text| template::escape(text).into());
                (path.clone(), Some(Body::Json(json!({ name: sent }))))
            }
        };
        Call {
            service: self.operation.service.clone(),
            operation: Some(self.operation.id.clone()),
            method: self.operation.method.clone(),
            target,
            body,
            arguments: Map::from_iter([(name.clone(), value)]),
            ..Call::default()
        }
    }
}

/// The collection and the verbs of `/books/{id}` or `/books/{id}/lend`.
fn in_path<'a>(operation: &'a Operation, name: &str, project: &Project) -> Option<(&'a str, Vec<String>)> {
    let (collection, action) = operation.path.split_once(&format!("/{{{name}}}"))?;
    let verbs = match (operation.method.as_str(), action.trim_matches(['/', ':'])) {
        _ if action.contains('{') || collection.contains('{') => return None,
        ("GET", "") if !operation.sounds_like_a_write() => Vec::new(),
        ("DELETE", "") => verbs("delete", project),
        ("POST" | "PUT" | "PATCH", action) if !action.is_empty() && !action.contains('/') => verbs(action, project),
        _ => return None,
    };
    Some((collection, verbs))
}

/// The same for `/book?id=`, `/book/detail?bookId=` and `/book/lend {"bookId": …}`.
fn in_field<'a>(operation: &'a Operation, name: &str, project: &Project) -> Option<(&'a str, Vec<String>)> {
    let path = operation.path.trim_end_matches('/');
    let (parent, last) = path.rsplit_once('/')?;
    let words = split_words(name);
    let (_, whose) = words.split_last().filter(|(last, _)| *last == "id")?;
    // The id in `/comments?postId=` is not a comment's.
    let is_about = |path: &str| {
        path.rsplit('/')
            .next()
            .is_some_and(|own| !own.is_empty() && (whose.is_empty() || inflections(own).contains(&whose.concat())))
    };
    let reads = project.access_to(operation) == Access::Read && !operation.sounds_like_a_write();
    match operation.method.as_str() {
        // The spec may call the thing otherwise than its path does, as in `/product/detail?skuId=`.
        _ if Verb::Show.has(last) => {
            (reads && !parent.is_empty() && (is_about(parent) || is_its_own(operation, name, project)))
                .then(|| (parent, Vec::new()))
        }
        "GET" => (reads && !whose.is_empty() && is_about(path)).then(|| (path, Vec::new())),
        "DELETE" if !whose.is_empty() && is_about(path) => Some((path, verbs("delete", project))),
        "POST" | "PUT" | "PATCH" | "DELETE" => (!reads && is_about(parent)).then(|| (parent, verbs(last, project))),
        _ => None,
    }
}

/// Whether the answer is one record, and `name` is the first id in it.
fn is_its_own(operation: &Operation, name: &str, project: &Project) -> bool {
    let fields = project.catalogue.response_fields(operation);
    let first = fields.iter().find(|field| split_words(&field.name).last().is_some_and(|last| last == "id"));
    first.is_some_and(|field| field.name == name && !field.path.contains('['))
}

fn is_uuid(id: &str) -> bool {
    let digits = id.replace('-', "");
    digits.len() == 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(crate) fn segment(id: &str) -> String {
    utf8_percent_encode(id, template::IN_VALUE).to_string()
}

/// The letters that an id such as `ORDER1001` or `bk-7` starts with.
pub(crate) fn prefix(id: &str) -> Option<String> {
    let letters = id.get(..id.find(|c: char| c.is_ascii_digit())?)?.trim_end_matches(['-', '_']);
    (!letters.is_empty()).then(|| name_key(letters))
}

/// The words for what lives at `path`, from its last fixed segment and from a parameter such as `petId`.
pub(crate) fn things(path: &str, parameter: Option<&str>, project: &Project) -> Vec<String> {
    let mut names: Vec<String> =
        path.rsplit('/').find(|s| !s.is_empty() && !s.contains('{')).map(inflections).unwrap_or_default();
    if let Some([thing, _]) = parameter.map(split_words).as_deref() {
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

/// The one of `candidates` that is meant: not a deprecated one, a GET before a POST that reads, and the one nearest to the root.
pub(crate) fn plainest<'a, 'b>(candidates: impl Iterator<Item = &'a ById<'b>>) -> Option<&'a ById<'b>> {
    let order = |ById { operation, .. }: &ById<'_>| {
        (operation.deprecated, operation.method != Method::GET, operation.path.matches('/').count())
    };
    let mut candidates: Vec<_> = candidates.collect();
    candidates.sort_by_key(|by_id| order(by_id));
    match candidates.as_slice() {
        [first, second, ..] if order(first) == order(second) => None,
        _ => candidates.first().copied(),
    }
}
