//! Lists and objects in a query, a form or a header, written as the spec says for the operation.

use std::cell::OnceCell;

use hyper::header::{HeaderMap, HeaderValue};
use serde_json::{Map, Value};
use url::Url;

use super::context::Context;
use super::target::{append_encoded, encode, pairs};
use crate::case::Method;
use crate::project::{Catalogue, Operation, Place, Style};
use crate::template::{self, TemplateError, Variables};

pub(super) struct Styles<'a> {
    catalogue: &'a Catalogue,
    service: Option<String>,
    method: &'a Method,
    path: String,
    /// Most requests hold no list and no object, and never look for it.
    operation: OnceCell<Option<&'a Operation>>,
}

impl<'a> Styles<'a> {
    pub(super) fn new(context: &'a Context, service: Option<String>, method: &'a Method, url: &Url) -> Self {
        let (catalogue, path) =
            (&context.project().catalogue, context.project().path_on(service.as_deref(), url).to_owned());
        Self { catalogue, service, method, path, operation: OnceCell::new() }
    }

    pub(super) fn add_query(
        &self,
        url: &mut Url,
        fields: &Map<String, Value>,
        variables: &dyn Variables,
    ) -> Result<(), TemplateError> {
        let style = |name: &str| self.catalogue.style(self.operation()?, Place::Query, name);
        append_encoded(url, &fill(fields, variables, &style, &encode)?);
        Ok(())
    }

    pub(super) fn form(
        &self,
        fields: &Map<String, Value>,
        variables: &dyn Variables,
    ) -> Result<Vec<(String, String)>, TemplateError> {
        let style = |name: &str| self.operation()?.body.as_ref()?.styles.get(name).copied();
        fill(fields, variables, &style, &str::to_owned)
    }

    /// A list gives a line for each item, which becomes one line where the spec describes the header.
    pub(super) fn join_headers(&self, headers: &mut HeaderMap) {
        let repeated = headers.keys().filter(|name| headers.get_all(*name).iter().nth(1).is_some());
        let joined = repeated.filter_map(|name| {
            let style = self.catalogue.style(self.operation()?, Place::Header, name.as_str())?;
            let items = headers.get_all(name).iter().map(|line| String::from_utf8_lossy(line.as_bytes()).into_owned());
            let [(_, line)] = <[_; 1]>::try_from(style.plain_pairs("", items.collect())).ok()?;
            Some((name.clone(), HeaderValue::from_bytes(line.as_bytes()).ok()?))
        });
        let joined: Vec<_> = joined.collect();
        for (name, line) in joined {
            headers.insert(name, line);
        }
    }

    fn operation(&self) -> Option<&'a Operation> {
        let find = || Some(self.catalogue.find_on(self.service.as_deref(), self.method, &self.path)?.0);
        *self.operation.get_or_init(find)
    }
}

fn fill(
    fields: &Map<String, Value>,
    variables: &dyn Variables,
    style_of: &dyn Fn(&str) -> Option<Style>,
    encode: &dyn Fn(&str) -> String,
) -> Result<Vec<(String, String)>, TemplateError> {
    let mut filled = Vec::new();
    for (name, value) in fields {
        let (name, value) = (template::fill_text(name, variables)?, template::fill_value(value, variables)?);
        match (value.is_array() || value.is_object()).then(|| style_of(&name)).flatten() {
            Some(style) => filled.extend(style.pairs(&name, value, encode)),
            None => filled.extend(pairs(&name, value).iter().map(|(name, text)| (encode(name), encode(text)))),
        }
    }
    Ok(filled)
}
