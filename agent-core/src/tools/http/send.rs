//! One attempt, under one deadline, and what went wrong with it.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::header::{CONTENT_LENGTH, HeaderMap};
use reqwest::{Client, Method};
use url::Url;

use super::body::{self, Inflater};
use super::payload::Payload;
use crate::check::Observation;
use crate::outcome::ErrorKind;
use crate::tools::net::root_cause;

/// A request, ready to send. It holds secrets.
#[derive(Clone)]
pub(crate) struct Outgoing {
    /// The service that `url` is on; `None` for the default one.
    pub service: Option<String>,
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub payload: Option<Arc<Payload>>,
    /// For connecting, sending and reading the whole body.
    pub timeout: Duration,
}

/// An attempt that brought back no whole response.
#[derive(Debug)]
pub(crate) struct Broken {
    pub kind: ErrorKind,
    /// In the words of the library or the system.
    pub detail: String,
    /// When it broke in the body.
    pub status: Option<u16>,
    /// The server may have received the request.
    pub reached: bool,
}

pub(crate) async fn send(client: &Client, outgoing: &Outgoing) -> Result<Observation, Broken> {
    let mut status = None;
    let result = tokio::time::timeout(outgoing.timeout, attempt(client, outgoing, &mut status)).await;
    let timed_out = || Broken { kind: ErrorKind::Timeout, detail: String::new(), status, reached: true };
    result.unwrap_or_else(|_| Err(timed_out()))
}

/// The first header of that name, which is given in lower case.
pub(crate) fn header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}

async fn attempt(client: &Client, outgoing: &Outgoing, status: &mut Option<u16>) -> Result<Observation, Broken> {
    let started = Instant::now();
    let mut request = reqwest::Request::new(outgoing.method.clone(), outgoing.url.clone());
    *request.headers_mut() = outgoing.headers.clone();
    *request.body_mut() = outgoing.payload.as_ref().map(|payload| payload.bytes.clone().into());
    // Some servers answer 411 to a request that could have a body and does not say that it has none.
    if outgoing.payload.is_none() && matches!(outgoing.method, Method::POST | Method::PUT | Method::PATCH) {
        request.headers_mut().insert(CONTENT_LENGTH, 0.into());
    }
    let mut response = client.execute(request).await.map_err(|error| unanswered(&error))?;
    *status = Some(response.status().as_u16());
    let status = *status;
    let broken = |(kind, detail)| Broken { kind, detail, status, reached: true };

    let headers: Vec<_> = (response.headers().iter())
        .map(|(name, value)| (name.as_str().to_owned(), String::from_utf8_lossy(value.as_bytes()).into_owned()))
        .collect();
    let mut inflater = Inflater::new(header(&headers, "content-encoding"));
    let cut_off = |error: reqwest::Error| broken((ErrorKind::TruncatedBody, root_cause(&error)));
    while let Some(chunk) = response.chunk().await.map_err(cut_off)? {
        inflater.push(&chunk).map_err(broken)?;
    }
    let bytes = inflater.finish().map_err(broken)?;
    let duration = started.elapsed();
    let (text, json) = body::read(&bytes, header(&headers, "content-type").unwrap_or_default());
    Ok(Observation { status, headers, duration, bytes: bytes.into(), text, json })
}

fn unanswered(error: &reqwest::Error) -> Broken {
    let is_refused = |cause: &(dyn Error + 'static)| {
        cause.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == io::ErrorKind::ConnectionRefused)
    };
    let kind = if error.is_dns() {
        ErrorKind::Dns
    } else if causes(error).any(|cause| cause.is::<rustls::Error>()) {
        ErrorKind::Tls
    } else if causes(error).any(is_refused) {
        ErrorKind::ConnectionRefused
    } else if error.is_builder() {
        ErrorKind::InvalidRequest
    } else {
        ErrorKind::Connection
    };
    Broken { kind, detail: root_cause(error), status: None, reached: !error.is_connect() && !error.is_builder() }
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
    use reqwest::dns::{Name, Resolve, Resolving};

    use super::*;

    struct NoSuchHost;

    impl Resolve for NoSuchHost {
        fn resolve(&self, _: Name) -> Resolving {
            Box::pin(async { Err("no such host".into()) })
        }
    }

    #[tokio::test]
    async fn a_name_that_does_not_resolve_is_a_dns_error_that_reached_nobody() {
        let url: Url = "http://shop.invalid/".parse().unwrap();
        // For its side effect: reqwest needs a TLS provider.
        crate::tools::net::client(&url, &Default::default()).unwrap();
        let client = Client::builder().no_proxy().tls_certs_only([]).dns_resolver(NoSuchHost).build().unwrap();
        let (headers, timeout) = (HeaderMap::new(), Duration::from_secs(60));
        let broken =
            send(&client, &Outgoing { service: None, method: Method::POST, url, headers, payload: None, timeout })
                .await;
        assert!(matches!(broken, Err(Broken { kind: ErrorKind::Dns, reached: false, .. })));
    }
}
