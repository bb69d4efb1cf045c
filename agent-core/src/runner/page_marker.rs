//! The page number, offset or cursor of a request: in its query, its form or its JSON body.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::target::{parameter, set_parameter};
use crate::case::MarkerPlace;
use crate::template::as_text;
use crate::tools::http::{Outgoing, Payload};

pub(super) struct Marker<'a> {
    pub place: MarkerPlace,
    /// In JSON, `page.number` is a field of `page`, and `pages.0` an element.
    pub name: &'a str,
}

impl Marker<'_> {
    pub(super) fn read(&self, request: &Outgoing) -> Option<Value> {
        match self.place {
            MarkerPlace::Query => parameter(&request.url, self.name).map(Value::from),
            MarkerPlace::Form => {
                form(request).into_iter().find(|(name, _)| name == self.name).map(|pair| pair.1.into())
            }
            MarkerPlace::Json => {
                let body = request.payload.as_ref()?.as_json()?;
                self.steps(body).into_iter().try_fold(body, child).cloned()
            }
        }
    }

    /// The same request with this value. `None` when the body has no place for it.
    pub(super) fn set(&self, request: &Outgoing, value: Value) -> Option<Outgoing> {
        let mut next = request.clone();
        match self.place {
            MarkerPlace::Query => set_parameter(&mut next.url, self.name, as_text(value)),
            MarkerPlace::Form => {
                let mut pairs = form(request);
                let at = pairs.iter().position(|(name, _)| name == self.name).unwrap_or(pairs.len());
                pairs.retain(|(name, _)| name != self.name);
                pairs.insert(at, (self.name.to_owned(), as_text(value)));
                next.payload = Some(Arc::new(Payload::form(&pairs)));
            }
            MarkerPlace::Json => {
                let mut body = request.payload.as_ref()?.as_json()?.clone();
                *self.steps(&body).into_iter().try_fold(&mut body, child_or_new)? = value;
                next.payload = Some(Arc::new(Payload::json(body)));
            }
        }
        Some(next)
    }

    /// A field whose own name has a dot comes first.
    fn steps(&self, body: &Value) -> Vec<&str> {
        let name = self.name.strip_prefix("$.").unwrap_or(self.name);
        if body.get(name).is_some() { vec![name] } else { name.split('.').collect() }
    }
}

fn child<'a>(parent: &'a Value, name: &str) -> Option<&'a Value> {
    parent.get(name).or_else(|| parent.get(name.parse::<usize>().ok()?))
}

fn child_or_new<'a>(parent: &'a mut Value, name: &str) -> Option<&'a mut Value> {
    if parent.is_null() {
        *parent = Map::new().into();
    }
    match parent {
        Value::Object(fields) => Some(fields.entry(name).or_insert(Value::Null)),
        Value::Array(items) => items.get_mut(name.parse::<usize>().ok()?),
        _ => None,
    }
}

fn form(request: &Outgoing) -> Vec<(String, String)> {
    request.payload.iter().flat_map(|payload| form_urlencoded::parse(&payload.bytes).into_owned()).collect()
}
