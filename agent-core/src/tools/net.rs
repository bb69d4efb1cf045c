//! HTTP clients, for the target and for the model.

use std::error::Error;
use std::sync::Arc;

use reqwest::header::{CONNECTION, HeaderMap, HeaderValue};
use reqwest::{Client, ClientBuilder, Proxy};
use rustls::ClientConfig;
use url::{Host, Url};

use super::tls::{self, TlsError};
use crate::project::Connection;

#[derive(Debug, thiserror::Error)]
pub(crate) enum NetError {
    /// The address is left out of the message because it may hold a password.
    #[error("the proxy is not a valid URL; write it as http://host:port")]
    Proxy,
    #[error(transparent)]
    Tls(#[from] TlsError),
    #[error("cannot set up the HTTP client: {}", root_cause(.0))]
    Client(#[from] reqwest::Error),
}

/// The two clients of a run, for one origin.
pub(crate) struct ClientPair {
    pub reads: Client,
    /// Opens a connection for each request. A server may close a used one at any moment, and a write that meets
    /// that can neither be known to have failed nor be sent again.
    pub writes: Client,
}

impl ClientPair {
    pub(crate) fn new(url: &Url, connection: &Connection) -> Result<Self, NetError> {
        let route = Route::new(url, connection)?;
        let closing = HeaderMap::from_iter([(CONNECTION, HeaderValue::from_static("close"))]);
        let writes = route.clone().builder().pool_max_idle_per_host(0).default_headers(closing).build()?;
        Ok(Self { reads: route.builder().build()?, writes })
    }
}

/// A client for `url`'s origin: no redirects, no timeout, no proxy but the given one, and none for loopback.
pub(crate) fn client(url: &Url, connection: &Connection) -> Result<Client, NetError> {
    Ok(Route::new(url, connection)?.builder().build()?)
}

#[derive(Clone)]
struct Route {
    proxy: Option<Proxy>,
    /// Only where it is needed: reading the system's roots takes longer than a whole request on loopback.
    tls: Option<ClientConfig>,
}

impl Route {
    fn new(url: &Url, connection: &Connection) -> Result<Self, NetError> {
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it builds with only a C compiler")]
        let provider = rustls::crypto::ring::default_provider;
        if rustls::crypto::CryptoProvider::get_default().is_none() {
            // Losing a race to another thread is fine: all that matters is that there is one.
            let _ = provider().install_default();
        }
        let proxy = connection.proxy.as_ref().map(|proxy| proxy.expose()).filter(|_| !is_loopback(url));
        let encrypted = url.scheme() == "https" || proxy.is_some_and(|proxy| proxy.starts_with("https:"));
        Ok(Self {
            proxy: proxy.map(Proxy::all).transpose().map_err(|_| NetError::Proxy)?,
            tls: encrypted.then(|| tls::config(connection, Arc::new(provider()))).transpose()?,
        })
    }

    fn builder(self) -> ClientBuilder {
        let builder = Client::builder()
            .user_agent(concat!("test-agent/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .no_proxy();
        let builder = self.proxy.into_iter().fold(builder, ClientBuilder::proxy);
        match self.tls {
            Some(config) => builder.tls_backend_preconfigured(config),
            None => builder.tls_certs_only([]),
        }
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

/// The innermost error, which is the one that says what happened.
pub(crate) fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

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
        let error = client(&"https://localhost".parse().unwrap(), &connection).unwrap_err();
        assert!(error.to_string().contains("holds no certificate"), "{error}");
    }
}
