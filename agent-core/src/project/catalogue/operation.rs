//! One operation of the API, whichever kind of document described it.

use indexmap::IndexMap;
use serde_json::Value;

use super::Style;
use super::unused::Unused;
use crate::case::Method;
use crate::check::Check;
use crate::json::JsonKind;

#[derive(Debug, Clone, Default)]
pub(crate) struct Operation {
    /// Unique, and fit to be a tool's name (`^[a-zA-Z][a-zA-Z0-9_-]{2,63}$`): the `operationId` where that fits.
    pub id: String,
    /// `None` for the default service.
    pub service: Option<String>,
    pub method: Method,
    /// Below the base URL, as a case writes it, so with the spec's base path unless the base URL already ends in it.
    pub path: String,
    pub summary: String,
    pub description: String,
    pub tags: Vec<String>,
    pub deprecated: bool,
    pub parameters: Vec<Parameter>,
    /// Swagger's `body` and `formData` parameters become this.
    pub body: Option<RequestBody>,
    pub responses: Vec<Response>,
    /// It cannot be called without credentials.
    pub secured: bool,
    /// Path parameters are variables here.
    pub always: Vec<Check>,
    /// The base path at the start of `path`, where `servers` of its own give it one.
    pub own_prefix: Option<String>,
    /// What could not be used of it, apart from its schemas.
    pub unused: Vec<Unused>,
}

#[derive(Debug, Clone)]
pub(crate) struct Parameter {
    pub name: String,
    pub place: Place,
    pub required: bool,
    pub description: String,
    pub schema: Value,
    pub example: Option<Value>,
    pub style: Style,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Path,
    Query,
    Header,
    Cookie,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct RequestBody {
    pub content_type: String,
    pub required: bool,
    pub schema: Value,
    pub example: Option<Value>,
    /// For the fields of a form that have one stated.
    pub styles: IndexMap<String, Style>,
    /// The media types of parts, likewise.
    pub part_types: IndexMap<String, String>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Response {
    /// `200`, `4XX` or `default`.
    pub status: String,
    pub description: String,
    /// That of the most usual JSON media type.
    pub schema: Option<Value>,
    /// Each JSON media type with its schema, where there are several.
    pub media_types: Vec<(String, Option<Value>)>,
    pub required_headers: Vec<String>,
    /// The ids of the operations that its `links` say can follow.
    pub links: Vec<String>,
    pub handovers: Vec<super::Handover>,
}

/// One node of a schema, flattened.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Field {
    /// As in `ShapeField`: `$.data.items[*].id`.
    pub path: String,
    /// The last name of the path.
    pub name: String,
    /// The kind of its values, so an integer is a `Number`.
    pub kind: JsonKind,
    /// Its `description`, or else its `title`.
    pub description: String,
    /// A `title` beside a description. One that only spells the name, as frameworks write them, is never kept.
    pub title: String,
    pub required: bool,
    /// It is sent, and never returned.
    pub write_only: bool,
    /// Its `enum`.
    pub values: Vec<Value>,
}

impl Field {
    /// All that the spec says of it in words.
    pub(crate) fn about(&self) -> String {
        format!("{} {}", self.description, self.title).trim_end().to_owned()
    }
}

impl Operation {
    /// `GET /api/items/{id}`, or `[users] GET /me` on a service beside the default one.
    pub(crate) fn request(&self) -> String {
        crate::case::on_service(self.service.as_deref(), format!("{} {}", self.method, self.path))
    }

    /// Services have GETs that end a session or delete a record, so a request that nobody asked for by name goes by
    /// more than its method.
    pub(crate) fn sounds_like_a_write(&self) -> bool {
        crate::words::sounds_like_a_write(&self.path)
    }

    /// What the method alone says that the operation does, in the words that a tester would search for.
    pub(super) fn verbs(&self) -> &'static str {
        match self.method {
            Method::GET if self.path.ends_with('}') => "get",
            Method::GET => "get list",
            Method::POST => "create",
            Method::PUT | Method::PATCH => "update edit",
            Method::DELETE => "delete",
            _ => "",
        }
    }

    pub(crate) fn parameters_in(&self, place: Place) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(move |parameter| parameter.place == place)
    }

    /// What the spec says of `status`: by its number, else its class, else `default`.
    pub(crate) fn response(&self, status: u16) -> Option<&Response> {
        [status.to_string(), format!("{}XX", status / 100), "default".to_owned()]
            .iter()
            .find_map(|key| self.responses.iter().find(|response| response.status == *key))
    }

    /// Gives each `{name}` of the path one parameter, and drops path parameters that the path does not have.
    pub(super) fn settle_path_parameters(&mut self) {
        let names = placeholders(&self.path);
        self.parameters.retain(|parameter| parameter.place != Place::Path || names.contains(&parameter.name.as_str()));
        for name in names {
            if !self.parameters.iter().any(|parameter| parameter.place == Place::Path && parameter.name == name) {
                self.parameters.push(Parameter::new(name, Place::Path));
            }
        }
    }
}

impl Parameter {
    pub(super) fn new(name: &str, place: Place) -> Self {
        Self {
            name: name.to_owned(),
            place,
            required: place == Place::Path,
            description: String::new(),
            schema: serde_json::json!({}),
            example: None,
            style: Style::default(),
        }
    }
}

/// The names between braces in a path, in order.
pub(crate) fn placeholders(path: &str) -> Vec<&str> {
    path.split('{').skip(1).filter_map(|piece| Some(piece.split_once('}')?.0)).collect()
}

/// A path without the names of its parameters.
pub(crate) fn route(path: &str) -> String {
    let path = path.trim_end_matches('/');
    placeholders(path).iter().fold(path.to_owned(), |route, name| route.replace(&format!("{{{name}}}"), "{}"))
}

/// Whether providers accept `id` as the name of a tool.
pub(crate) fn is_fit_id(id: &str) -> bool {
    (3..=64).contains(&id.len())
        && id.starts_with(|c: char| c.is_ascii_alphabetic())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}
