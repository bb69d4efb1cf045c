//! The HTTP client, for the target and for the model: hyper's connections, and a pool of them.
//!
//! It follows no redirect, repeats nothing that may have arrived and has no timeout; those are the caller's. A general
//! client parses each URL again and hands each request to another task, which took a quarter of a suite's time.

mod client;
mod link;
mod route;
mod tls;

use std::error::Error;
use std::io;

use url::{Host, Url};

pub(crate) use client::{Client, ClientPair, Request, Response, may_have_body};
pub(crate) use route::basic_credentials;

use crate::outcome::ErrorKind;

#[derive(Debug, thiserror::Error)]
pub(crate) enum NetError {
    /// The address is left out of the message because it may hold a password.
    #[error("the proxy is not a valid URL; write it as http://host:port")]
    Proxy,
    #[error(transparent)]
    Tls(#[from] tls::TlsError),
}

/// Why a request has no response, or no whole one. It prints as its innermost cause, which says what happened.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SendError {
    #[error("{0}")]
    Unbuildable(#[from] hyper::http::Error),
    /// No connection could be opened, so nothing was sent.
    #[error("{}", root_cause(&**.0))]
    Unreachable(Cause),
    #[error("{}", root_cause(.0))]
    Broken(#[from] hyper::Error),
}

type Cause = Box<dyn Error + Send + Sync>;

impl SendError {
    pub(crate) fn kind(&self) -> ErrorKind {
        let error: &(dyn Error + 'static) = match self {
            Self::Unbuildable(_) => return ErrorKind::InvalidRequest,
            Self::Unreachable(cause) => &**cause,
            Self::Broken(cause) => cause,
        };
        let is_refused = |cause: &(dyn Error + 'static)| {
            cause.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == io::ErrorKind::ConnectionRefused)
        };
        if causes(error).any(|cause| cause.is::<route::NoAddress>()) {
            ErrorKind::Dns
        } else if causes(error).any(|cause| cause.is::<rustls::Error>()) {
            ErrorKind::Tls
        } else if causes(error).any(is_refused) {
            ErrorKind::ConnectionRefused
        } else {
            ErrorKind::Connection
        }
    }

    /// Whether the server may have received the request.
    pub(crate) fn may_have_arrived(&self) -> bool {
        matches!(self, Self::Broken(_))
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    causes(error).last().unwrap_or(error).to_string()
}

/// `source` passes over the error that an `io::Error` wraps, and that is where rustls puts its own.
fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(inner) => Some(inner as &(dyn Error + 'static)),
        None => error.source(),
    })
}

#[cfg(test)]
mod tests {
    use hyper::{HeaderMap, Method};

    use super::*;
    use crate::project::Connection;

    #[test]
    fn loopback_is_known_by_name_and_by_address() {
        for url in ["http://localhost:1", "http://127.0.0.2", "http://[::1]:80", "http://api.localhost"] {
            assert!(is_loopback(&url.parse().unwrap()), "{url}");
        }
        assert!(!is_loopback(&"http://localhost.example.test".parse().unwrap()));
    }

    #[test]
    fn a_ca_file_without_a_certificate_is_named() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let connection = Connection { ca: Some(file.path().to_owned()), ..Connection::default() };
        let error = Client::new(&"https://localhost".parse().unwrap(), &connection).err().unwrap();
        assert!(error.to_string().contains("holds no certificate"), "{error}");
    }

    #[tokio::test]
    async fn a_name_that_does_not_resolve_is_a_dns_error_that_reached_nobody() {
        // No query can hold so long a label, so no name server is asked.
        let url: Url = format!("http://{}.invalid/", "a".repeat(70)).parse().unwrap();
        let client = Client::new(&url, &Connection::default()).unwrap();
        let request = Request { method: &Method::POST, url: &url, headers: &HeaderMap::new(), body: None };
        let error = client.send(request).await.err().unwrap();
        assert_eq!((error.kind(), error.may_have_arrived()), (ErrorKind::Dns, false));
    }
}
