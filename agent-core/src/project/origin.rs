//! Base URLs, and when two of them are the same server.

use url::{Host, Url};

use super::ProjectError;

/// Starts the location of a spec that the target serves, whichever environment is selected.
pub(crate) const BASE_URL: &str = "${base_url}";

/// The message follows the name of the setting, and never repeats credentials or a query.
#[derive(Debug, thiserror::Error)]
pub(super) enum BaseUrlError {
    #[error("must start with http:// or https://, as in http://localhost:8080")]
    Scheme,
    #[error("is not a URL: {0}")]
    Malformed(#[from] url::ParseError),
    #[error("must not hold a user or a password; give them as `basic` in an [identity.NAME]")]
    Credentials,
    #[error("must not hold `?` or `#`; an API key goes in the `query` of an [identity.NAME]")]
    Query,
}

/// A base URL without its trailing slash.
pub(super) fn parse_base_url(text: &str) -> Result<Url, BaseUrlError> {
    let text = text.trim();
    if !is_web_url(text) {
        return Err(BaseUrlError::Scheme);
    }
    let mut url = Url::parse(text)?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(BaseUrlError::Credentials);
    }
    if url.query().is_some() || url.fragment().is_some() {
        return Err(BaseUrlError::Query);
    }
    let path = url.path().trim_end_matches('/').to_owned();
    url.set_path(&path);
    Ok(url)
}

pub(crate) fn is_web_url(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| ["http", "https"].contains(&scheme.to_lowercase().as_str()))
}

/// Whether the two could reach one server. Generous, because it decides what a restriction extends to: the names of
/// loopback are one host, and so are a host's two default ports.
pub(super) fn may_be_same_server(a: &Url, b: &Url) -> bool {
    let port = |url: &Url| url.port_or_known_default().filter(|port| ![80, 443].contains(port));
    host(a) == host(b) && port(a) == port(b)
}

fn host(url: &Url) -> String {
    let address = match url.host() {
        Some(Host::Ipv4(address)) => address.into(),
        Some(Host::Ipv6(address)) => address.to_canonical(),
        Some(Host::Domain(name)) => {
            let name = name.trim_end_matches('.');
            return if name.ends_with(".localhost") { "localhost" } else { name }.to_owned();
        }
        None => return String::new(),
    };
    if address.is_loopback() || address.is_unspecified() { "localhost".to_owned() } else { address.to_string() }
}

/// Whether a spec's place is a URL, and not a file.
pub(super) fn is_served(place: &str) -> bool {
    place.starts_with(BASE_URL) || is_web_url(place)
}

/// The URL of a spec on the target, or `None` for a file. A URL on one of the project's `known` environments moves
/// with the target.
pub(super) fn spec_url(place: &str, base_url: &Url, known: &[Url]) -> Result<Option<Url>, ProjectError> {
    let text = match place.strip_prefix(BASE_URL) {
        Some(path) => format!("{}/{}", base_url.as_str().trim_end_matches('/'), path.trim_start_matches('/')),
        None if is_web_url(place) => place.to_owned(),
        None => return Ok(None),
    };
    let url = Url::parse(&text).map_err(|error| ProjectError(format!("the spec's URL is not valid: {error}")))?;
    if !known.iter().chain([base_url]).any(|other| may_be_same_server(other, &url)) {
        return Err(ProjectError(format!(
            "the spec {} is not on the target, {}, and requests go nowhere else. Set the base URL to that server, or \
             download the spec and give the file",
            without_query(&url),
            base_url.origin().ascii_serialization()
        )));
    }
    let mut moved = base_url.clone();
    moved.set_path(url.path());
    moved.set_query(url.query());
    Ok(Some(moved))
}

/// A URL that is safe to show.
pub(crate) fn without_query(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}
