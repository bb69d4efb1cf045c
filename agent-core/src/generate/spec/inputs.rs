//! What a request sends, apart from its path.

use serde_json::{Map, Value};

use super::obstacle::Obstacle;
use super::parts::parts;
use super::sample::{FILE, Sampler, Slot};
use crate::case::Method;
use crate::case::{Body, Request};
use crate::project::{Operation, Parameter, Place, Project, Style};
use crate::template::as_text;

const JSON: &str = "application/json";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Json,
    Form,
    Multipart,
    Text,
}

impl Encoding {
    pub(super) fn of(operation: &Operation) -> Option<Self> {
        match operation.body.as_ref()?.content_type.as_str() {
            name if name.contains("json") => Some(Self::Json),
            name if name.contains("x-www-form-urlencoded") => Some(Self::Form),
            name if name.starts_with("multipart/form-data") => Some(Self::Multipart),
            name if name.starts_with("text/plain") => Some(Self::Text),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Inputs {
    pub query: Map<String, Value>,
    pub headers: Map<String, Value>,
    pub body: Option<Value>,
    /// Sent in place of `body`, as it is.
    pub raw: Option<String>,
}

impl Inputs {
    /// What the operation requires, and what its example of a body has.
    pub(super) fn sample(project: &Project, operation: &Operation, sampler: &Sampler<'_>) -> Result<Self, Obstacle> {
        let mut inputs = Self::default();
        let mut cookies = Vec::new();
        for parameter in operation.parameters.iter().filter(|p| p.required && is_ours_to_send(project, p)) {
            let Parameter { name, schema, example, style, .. } = parameter;
            let value = sampler.value(Slot { name, schema, example: example.as_ref(), depth: 1 })?;
            let value = if *style == Style::Json && value.is_string() { value.to_string().into() } else { value };
            let pairs = |value| style.plain_pairs(name, value).into_iter();
            match (parameter.place, value) {
                (Place::Query, Value::Object(fields)) if *style == Style::Exploded => inputs.query.extend(fields),
                // The runner writes it in its style.
                (Place::Query, value) => drop(inputs.query.insert(name.clone(), value)),
                (Place::Header, value) => inputs.headers.extend(pairs(value).map(|(name, text)| (name, text.into()))),
                (_, value) => cookies.extend(pairs(value).map(|(name, text)| format!("{name}={text}"))),
            }
        }
        if !cookies.is_empty() {
            inputs.headers.insert("Cookie".to_owned(), cookies.join("; ").into());
        }
        let Some(body) = &operation.body else { return Ok(inputs) };
        let slot = Slot { name: "", schema: &body.schema, example: body.example.as_ref(), depth: 0 };
        let value = match (Encoding::of(operation), sampler.value(slot)) {
            (Some(Encoding::Form | Encoding::Multipart), Ok(value)) if value.is_object() => Ok(value),
            (Some(Encoding::Json | Encoding::Text), value) | (Some(_), value @ Err(_)) => value,
            _ => Err(Obstacle::MediaType(body.content_type.clone())),
        };
        // Many specs forget `required` on a body, so a write is not tried without one that it describes.
        inputs.body = if body.required || ![Method::GET, Method::HEAD, Method::DELETE].contains(&operation.method) {
            Some(value?)
        } else {
            value.ok().filter(|_| operation.method == Method::DELETE)
        };
        Ok(inputs)
    }

    /// The JSON pointer of the object with the thing's own fields: the body, or the only field of `{"article": {…}}`.
    pub(super) fn own_pointer(&self) -> String {
        let fields = self.body.as_ref().and_then(Value::as_object).filter(|fields| fields.len() == 1);
        let wrapper = fields.into_iter().flatten().find(|(name, only)| only.is_object() && !name.contains(['/', '~']));
        wrapper.map(|(name, _)| format!("/{name}")).unwrap_or_default()
    }

    /// The fields of that object, and the query's.
    pub(super) fn own_fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        let fields = self.body.as_ref().and_then(|body| body.pointer(&self.own_pointer())?.as_object());
        fields.into_iter().flatten().chain(&self.query)
    }

    /// Sets the query's parameter of that name, or else the body's field.
    pub(super) fn set(&mut self, operation: &Operation, name: &str, value: Value) {
        if operation.parameters_in(Place::Query).any(|parameter| parameter.name == name) {
            self.query.insert(name.to_owned(), value);
        } else if let Some(fields) = self.body.get_or_insert_with(|| Map::new().into()).as_object_mut() {
            fields.insert(name.to_owned(), value);
        } else {
            self.body = Some(value);
        }
    }

    pub(super) fn uploads(&self) -> bool {
        self.body.as_ref().is_some_and(|body| body.to_string().contains(FILE))
    }

    pub(super) fn request(&self, operation: &Operation, target: &str, upload: &str) -> Request {
        let encoding = Encoding::of(operation);
        let body = match (&self.raw, self.body.as_ref().zip(encoding)) {
            (Some(text), _) => Some(Body::Text(text.clone())),
            (_, Some((value, Encoding::Json))) => Some(Body::Json(value.clone())),
            (_, Some((value, Encoding::Text))) => Some(Body::Text(as_text(value.clone()))),
            (_, Some((value, Encoding::Form))) => Some(Body::Form(value.as_object().cloned().unwrap_or_default())),
            (_, Some((value, Encoding::Multipart))) => {
                operation.body.as_ref().map(|body| Body::Multipart(parts(body, value, upload)))
            }
            (None, None) => None,
        };
        let mut headers = self.headers.clone();
        let stated = operation.body.as_ref().map(|body| body.content_type.as_str()).filter(|stated| match &body {
            Some(Body::Json(_)) => !stated.starts_with(JSON) || stated.contains("patch"),
            other => matches!(other, Some(Body::Text(_))),
        });
        headers.extend(stated.map(|stated| ("Content-Type".to_owned(), crate::template::escape(stated).into())));
        let body = body.filter(|body| match body {
            Body::Form(fields) => !fields.is_empty(),
            Body::Multipart(parts) => !parts.is_empty(),
            _ => true,
        });
        let (method, target) = (operation.method.clone(), target.to_owned());
        Request {
            service: operation.service.clone(),
            method,
            target,
            query: self.query.clone(),
            headers,
            body,
            ..Request::default()
        }
    }
}

/// Not the path's, the HTTP client's, or one that the environment or an identity supplies.
pub(super) fn is_ours_to_send(project: &Project, parameter: &Parameter) -> bool {
    let is_it = |name: &str| name.eq_ignore_ascii_case(&parameter.name);
    let identities = project.identities.values().flat_map(|one| [&one.headers, &one.query, &one.cookies]);
    let is_supplied =
        identities.chain([&project.target.headers]).flat_map(|fields| fields.keys()).any(|name| is_it(name));
    let is_the_clients = ["accept", "authorization", "content-type", "content-length", "host"].into_iter().any(is_it);
    let is_fit = hyper::header::HeaderName::from_bytes(parameter.name.as_bytes()).is_ok() && !is_the_clients;
    parameter.place != Place::Path && !is_supplied && (parameter.place != Place::Header || is_fit)
}
