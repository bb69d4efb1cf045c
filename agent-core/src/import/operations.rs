//! The operations that the calls show, as the keys of `[operation.NAME]`.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::secrets::Secrets;
use super::source::{Call, Source, Variable};
use super::{ascii_words, free_name};
use crate::case::{Body, Request};
use crate::check::{Check, Comparison, Expr, Subject, Test};
use crate::project::{Project, route};
use crate::secret::is_secret_name;
use crate::template::{self, Piece};
use crate::text::shorten;

const MOST_NAMES: usize = 3;
const LONGEST_EXAMPLE: usize = 4000;
const LONGEST_TEXT: usize = 80;

#[derive(Default)]
pub(super) struct Operations {
    pub declared: IndexMap<String, Map<String, Value>>,
    /// By service, method and route.
    ids: HashMap<(Option<String>, String), String>,
}

impl Operations {
    /// Adds those that `project` does not know.
    pub(super) fn add(&mut self, source: &Source, project: Option<&Project>, secrets: &Secrets) {
        // A request that is wrong on purpose makes a poor example, so the others come first.
        let mut calls: Vec<&Call> = source.calls.iter().collect();
        calls.sort_by_key(|call| expected_status(call).is_some_and(|status| status >= 400));
        for call in calls {
            let Some(request) = call.step.request().filter(|request| request.target.starts_with('/')) else { continue };
            let (path, mut params) = general_path(request, source);
            let key = (request.service.clone(), format!("{} {}", request.method, route(&path)));
            let is_refused = expected_status(call).is_some_and(|status| status >= 400);
            let is_known = project.is_some_and(|project| {
                project.catalogue.find_on(request.service.as_deref(), &request.method, &path).is_some()
            });
            let is_nowhere = matches!(expected_status(call), Some(404 | 405));
            if is_known || is_nowhere || (is_refused && self.ids.contains_key(&key)) {
                continue;
            }
            let id = self.ids.entry(key).or_insert_with(|| id_for(request, &path, &self.declared));
            let keys = self.declared.entry(id.clone()).or_default();
            if let Some(service) = &request.service {
                keys.insert("service".to_owned(), json!(service));
            }
            let is_first = !keys.contains_key("request");
            keys.entry("request").or_insert(format!("{} {path}", request.method).into());
            if let (Some(name), Value::Array(names)) = (&call.step.name, keys.entry("about").or_insert(json!([])))
                && names.len() < MOST_NAMES
                && !names.contains(&json!(name))
            {
                names.push(json!(name));
            }
            // Another call may give a parameter of the path another name.
            params.retain(|_, _| is_first);
            params.extend(request.query.iter().map(|(name, value)| (name.clone(), example(name, value, source))));
            if let Value::Object(known) = keys.entry("params").or_insert(json!({})) {
                params.into_iter().for_each(|(name, value)| _ = known.entry(name).or_insert(value));
            }
            let body = if let Some(Body::Json(body)) = &request.body { Some(body.clone()) } else { None };
            for (key, value) in [("json", body), ("returns", call.returns.as_ref().map(template::escape_value))] {
                let value = value.map(|value| example("", &value, source));
                if let Some(value) = value.filter(|value| value.to_string().len() <= LONGEST_EXAMPLE) {
                    keys.entry(key).or_insert(value);
                }
            }
            keys.retain(|_, value| *value != json!([]) && *value != json!({}));
            keys.values_mut().for_each(|value| secrets.replace_in(value));
        }
    }

    /// Takes out and counts those of a service whose spec is at a URL: an import sends nothing, so it has not read it.
    pub(super) fn remove_uncompared(&mut self, project: &Project) -> usize {
        let (before, unread) = (self.declared.len(), project.service_spec_urls());
        self.declared.retain(|_, keys| match keys.get("service") {
            Some(service) => unread.iter().all(|(name, _)| service != name),
            None => project.spec_url().is_none(),
        });
        before - self.declared.len()
    }
}

fn expected_status(call: &Call) -> Option<u64> {
    call.step.checks.iter().find_map(|expectation| match &*expectation.check {
        Check { left: Expr::Subject(Subject::HttpStatus), test: Test::Compare(Comparison::Eq, status), .. } => {
            match status {
                Expr::Literal(status) => status.as_u64(),
                Expr::StatusClass(class) => Some(u64::from(*class) * 100),
                _ => None,
            }
        }
        _ => None,
    })
}

/// The path with `{name}` for each variable and each id, and examples of them.
fn general_path(request: &Request, source: &Source) -> (String, Map<String, Value>) {
    let (mut names, mut params) = (Vec::<String>::new(), Map::new());
    let mut segments = Vec::new();
    for segment in request.path().split('/') {
        let pieces = template::pieces(segment).unwrap_or_default();
        let digits = segment.chars().filter(char::is_ascii_digit).count();
        let (wanted, value) = match pieces.as_slice() {
            [Piece::Variable(name, _)] => (name.replace('.', "_"), example(name, &segment.into(), source)),
            _ if segment.contains("${") => ("id".to_owned(), json!("")),
            _ if digits > 0 && digits == segment.len() => {
                ("id".to_owned(), crate::json::scalar(segment).map_or(json!(segment), |id| example("", &id, source)))
            }
            _ if digits >= 4 && segment.len() >= 6 => ("id".to_owned(), json!(segment)),
            _ => {
                segments.push(segment.to_owned());
                continue;
            }
        };
        let name = free_name(&wanted, '_', |name| names.iter().any(|taken| taken == name));
        if value != "" {
            params.insert(name.clone(), value);
        }
        segments.push(format!("{{{name}}}"));
        names.push(name);
    }
    (segments.join("/"), params)
}

/// A value that shows the type, holds no secret and can be written in TOML.
fn example(name: &str, value: &Value, source: &Source) -> Value {
    match value {
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (name.clone(), example(name, field, source))).collect()
        }
        Value::Array(items) => items.iter().take(1).map(|item| example(name, item, source)).collect(),
        Value::Null => json!(""),
        Value::String(_) | Value::Number(_) if is_secret_name(name) => json!(""),
        Value::String(text) => match template::pieces(text).as_deref() {
            Ok([Piece::Variable(name, _)]) => match source.variables.get(*name) {
                Some(Variable::Setting { value, .. }) if !value.to_string().contains("${") => {
                    example(name, value, source)
                }
                _ => json!(""),
            },
            _ if text.contains("${") => json!(""),
            _ => json!(shorten(text, LONGEST_TEXT)),
        },
        _ if super::project_file::inline(value).is_none() => json!(0),
        _ => value.clone(),
    }
}

/// `GET /api/orders/{id}` is `get_orders_by_id`.
fn id_for(request: &Request, path: &str, taken: &IndexMap<String, Map<String, Value>>) -> String {
    let is_version = |word: &str| word.strip_prefix('v').is_some_and(|rest| rest.parse::<u8>().is_ok());
    let mut words = vec![request.method.as_str().to_lowercase()];
    let (fixed, last) = (path.split('/').filter(|part| !part.starts_with('{')), path.rsplit('/').next());
    words.extend(fixed.flat_map(ascii_words).filter(|word| word != "api" && !is_version(word)));
    words.extend(last.filter(|last| last.starts_with('{')).map(|_| "by_id".to_owned()));
    let wanted: String = words.join("_").chars().take(56).collect();
    free_name(&wanted, '_', |id| taken.contains_key(id))
}
