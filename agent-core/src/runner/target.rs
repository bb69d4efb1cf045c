//! Where a request may go, and whether it may be sent.

use serde_json::Value;
use url::Url;

use super::context::Context;
use crate::outcome::{ErrorKind, StepError};
use crate::project::Access;
use crate::template::as_text;
use crate::tools::http::Outgoing;

/// Servers and frameworks act on these instead of the request's method.
const METHOD_OVERRIDES: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];

/// The URL of a filled target: a path below the base URL, or a URL that the server returned.
pub(super) fn locate(context: &Context, target: &str, returned: bool) -> Result<Url, StepError> {
    let base = &context.project().target.base_url;
    if !target.starts_with('/') || (returned && (target.starts_with("//") || below(base, target).is_some())) {
        return follow(context, base, target);
    }
    let (path, query) = target.split_once('?').map_or((target, None), |(path, query)| (path, Some(query)));
    let mut url = base.clone();
    url.set_path(&[base.path().trim_end_matches('/'), path].concat());
    url.set_query(query);
    Ok(url)
}

/// Where a link or a redirect from `page` leads.
pub(super) fn follow(context: &Context, page: &Url, link: &str) -> Result<Url, StepError> {
    let mut url = page.join(link.trim()).map_err(|error| context.unbuildable(&error))?;
    let base = &context.project().target.base_url;
    let same_user = url.username() == base.username() && url.password() == base.password();
    if url.scheme() != base.scheme() || url.host() != base.host() || url.port() != base.port() || !same_user {
        let origin = base.origin().ascii_serialization();
        return Err(context.fault(ErrorKind::Refused, "other_origin", &[("url", &url), ("origin", &origin)]));
    }
    url.set_fragment(None);
    Ok(url)
}

/// The path as cases and the catalogue write it.
pub(super) fn path_of<'a>(context: &Context, url: &'a Url) -> &'a str {
    let below = below(&context.project().target.base_url, url.path());
    below.map_or(url.path(), |path| if path.is_empty() { "/" } else { path })
}

/// Applies the project's policy, and says whether the request is a write.
pub(super) fn admit(context: &Context, outgoing: &Outgoing, writes_permitted: bool) -> Result<bool, StepError> {
    let path = path_of(context, &outgoing.url);
    let by_header = METHOD_OVERRIDES.iter().filter_map(|name| outgoing.headers.get(*name)?.to_str().ok());
    let by_query = outgoing.url.query_pairs().filter(|(name, _)| name == "_method").map(|(_, value)| value);
    let overrides = by_header.map(Into::into).chain(by_query).map(|method| method.to_uppercase());
    let mut write = false;
    for method in std::iter::once(outgoing.method.to_string()).chain(overrides) {
        let refuse = |key, reason: &str| {
            context.fault(ErrorKind::Refused, key, &[("request", &format!("{method} {path}")), ("reason", &reason)])
        };
        match context.project().access(&method, path) {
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
    context.redactor().text(&format!("{} {}", outgoing.method, path_of(context, &outgoing.url)))
}

/// What follows the base URL's own path in `path`, if it lies below it.
fn below<'a>(base: &Url, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(base.path().trim_end_matches('/')).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']))
}

/// The pairs of a query or a form. An array repeats its key, and `null` leaves it out.
pub(super) fn pairs(name: &str, value: Value) -> Vec<(String, String)> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.into_iter().map(|item| (name.to_owned(), as_text(item))).collect(),
        other => vec![(name.to_owned(), as_text(other))],
    }
}

/// Adds to the query. Spaces become `%20`, which every server reads as a space; `+` is read so only by most.
pub(super) fn append_query(url: &mut Url, pairs: &[(String, String)]) {
    if !pairs.is_empty() {
        let added = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish().replace('+', "%20");
        let query = url.query().filter(|old| !old.is_empty()).map(|old| format!("{old}&{added}"));
        url.set_query(Some(&query.unwrap_or(added)));
    }
}

/// Sets one query parameter, leaving the others as they were written.
pub(super) fn set_parameter(url: &mut Url, name: &str, value: String) {
    let is_other = |pair: &&str| form_urlencoded::parse(pair.as_bytes()).all(|(key, _)| key != name);
    let others = url.query().unwrap_or_default().split('&').filter(is_other).collect::<Vec<_>>().join("&");
    url.set_query(Some(&others));
    append_query(url, &[(name.to_owned(), value)]);
}

pub(super) fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}
