//! Where a request may go, and whether it may be sent.

use std::borrow::Cow;

use indexmap::IndexSet;
use serde_json::Value;
use url::Url;

use super::context::Context;
use crate::case::on_service;
use crate::outcome::{ErrorKind, StepError};
use crate::project::{Access, below};
use crate::template::as_text;
use crate::tools::http::Outgoing;

/// Servers and frameworks act on these instead of the request's method.
const METHOD_OVERRIDES: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];

/// The URL of a filled target: a path below the service's base URL, or a URL that the server returned.
pub(super) fn locate(context: &Context, service: Option<&str>, target: &str, returned: bool) -> Result<Url, StepError> {
    let base = context.project().base_url(service).map_err(|error| context.unbuildable(&error))?;
    if !target.starts_with('/') || (returned && (target.starts_with("//") || below(base, target).is_some())) {
        return follow(context, base, target);
    }
    let (path, query) = target.split_once('?').map_or((target, None), |(path, query)| (path, Some(query)));
    let mut url = base.clone();
    url.set_path(&[base.path().trim_end_matches('/'), path].concat());
    url.set_query(query);
    Ok(url)
}

/// Where a link or a redirect from `page` leads, which must be the origin of one of the services.
pub(super) fn follow(context: &Context, page: &Url, link: &str) -> Result<Url, StepError> {
    let mut url = page.join(link.trim()).map_err(|error| context.unbuildable(&error))?;
    if context.project().service_at(&url, None).is_none() {
        let origins = context.project().base_urls().map(|(_, base)| base.origin().ascii_serialization());
        let origins = Vec::from_iter(origins.collect::<IndexSet<_>>());
        let key = if origins.len() == 1 { "other_origin" } else { "other_origins" };
        return Err(context.fault(ErrorKind::Refused, key, &[("url", &url), ("origin", &origins.join(", "))]));
    }
    url.set_fragment(None);
    Ok(url)
}

/// Points the request at a URL that a server gave, and so at the service which that URL is on.
pub(super) fn point_at(context: &Context, outgoing: &mut Outgoing, url: Url) {
    let service = context.project().service_at(&url, outgoing.service.as_deref()).flatten();
    (outgoing.service, outgoing.url) = (service.map(str::to_owned), url);
}

/// The path as cases and the catalogue write it.
pub(super) fn path_of<'a>(context: &Context, outgoing: &'a Outgoing) -> &'a str {
    context.project().path_on(outgoing.service.as_deref(), &outgoing.url)
}

/// Applies the project's policy, and says whether the request is a write.
pub(super) fn admit(context: &Context, outgoing: &Outgoing, writes_permitted: bool) -> Result<bool, StepError> {
    let (project, service, path) = (context.project(), outgoing.service.as_deref(), path_of(context, outgoing));
    // Behind a gateway, a path of one service can lie below the base URL of another, whose rules then hold too.
    let owner = project.service_at(&outgoing.url, service).filter(|owner| *owner != service);
    let by_header = METHOD_OVERRIDES.iter().filter_map(|name| outgoing.headers.get(*name)?.to_str().ok());
    let by_query = outgoing.url.query_pairs().filter(|(name, _)| name == "_method").map(|(_, value)| value);
    let overrides = by_header.map(Cow::from).chain(by_query).map(|method| method.to_uppercase());
    let mut write = false;
    for method in std::iter::once(Cow::from(outgoing.method.as_str())).chain(overrides.map(Cow::from)) {
        let refuse = |key, reason: &str| {
            let request = on_service(service, format!("{method} {path}"));
            context.fault(ErrorKind::Refused, key, &[("request", &request), ("reason", &context.translated(&reason))])
        };
        let by_owner = owner.map(|owner| project.access_on(owner, &method, project.path_on(owner, &outgoing.url)));
        let denial = by_owner.filter(|access| matches!(access, Access::Denied(_)));
        match denial.unwrap_or_else(|| project.access_on(service, &method, path)) {
            Access::Read => {}
            Access::Write => write = true,
            Access::NeedsPermission if writes_permitted => write = true,
            Access::NeedsPermission => return Err(refuse("needs_permission", "")),
            Access::Denied(reason) => return Err(refuse("denied", &reason)),
        }
    }
    Ok(write)
}

/// `METHOD /path`, for a message.
pub(super) fn label(context: &Context, outgoing: &Outgoing) -> String {
    let call = format!("{} {}", outgoing.method, path_of(context, outgoing));
    context.redactor().text(&on_service(outgoing.service.as_deref(), call))
}

/// The pairs of a query or a form. An array repeats its key, and `null` leaves it out.
pub(super) fn pairs(name: &str, value: Value) -> Vec<(String, String)> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.into_iter().map(|item| (name.to_owned(), as_text(item))).collect(),
        other => vec![(name.to_owned(), as_text(other))],
    }
}

/// For a query. Spaces become `%20`, which every server reads as a space; `+` is read so only by most.
pub(super) fn encode(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

pub(super) fn append_query(url: &mut Url, pairs: &[(String, String)]) {
    append_encoded(url, &pairs.iter().map(|(name, value)| (encode(name), encode(value))).collect::<Vec<_>>());
}

pub(super) fn append_encoded(url: &mut Url, pairs: &[(String, String)]) {
    if !pairs.is_empty() {
        let added = pairs.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("&");
        let query = url.query().filter(|old| !old.is_empty()).map(|old| format!("{old}&{added}"));
        url.set_query(Some(&query.unwrap_or(added)));
    }
}

/// Sets one query parameter, leaving the others as they were written.
pub(super) fn set_parameter(url: &mut Url, name: &str, value: String) {
    remove_parameter(url, name);
    append_query(url, &[(name.to_owned(), value)]);
}

pub(super) fn remove_parameter(url: &mut Url, name: &str) {
    let is_other = |pair: &&str| form_urlencoded::parse(pair.as_bytes()).all(|(key, _)| key != name);
    let others = url.query().unwrap_or_default().split('&').filter(is_other).collect::<Vec<_>>().join("&");
    url.set_query(Some(others.as_str()).filter(|others| !others.is_empty()));
}

pub(super) fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}
