//! HTTP clients, for the target and for the model.

use std::error::Error;
use std::path::Path;

use reqwest::{Certificate, Client, Identity, Proxy};
use url::{Host, Url};

use crate::project::Connection;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct NetError(String);

/// A client for `url`'s origin: no redirects, no timeout, no proxy but the given one, and none for loopback.
pub(crate) fn client(url: &Url, connection: &Connection) -> Result<Client, NetError> {
    if rustls::crypto::CryptoProvider::get_default().is_none() {
        // Losing a race to another thread is fine: all that matters is that there is one.
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it builds with only a C compiler")]
        let _ = rustls::crypto::ring::default_provider().install_default();
    }
    let mut builder = Client::builder()
        .user_agent(concat!("test-agent/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .no_proxy();
    let mut encrypted = url.scheme() == "https";
    if let Some(proxy) = connection.proxy.as_deref().filter(|_| !is_loopback(url)) {
        encrypted |= proxy.starts_with("https:");
        // The address is left out of the message because it may hold a password.
        let invalid = |_| NetError("the proxy is not a valid URL; write it as http://host:port".to_owned());
        builder = builder.proxy(Proxy::all(proxy).map_err(invalid)?);
    }
    if !encrypted {
        // Reading the system's roots takes longer than a whole request on loopback.
        builder = builder.tls_certs_only([]);
    } else {
        if let Some(path) = &connection.ca {
            builder = builder.tls_certs_merge(authorities(path)?);
        }
        if let Some(path) = &connection.client_cert {
            builder = builder.identity(identity(path, connection.client_key.as_deref())?);
        }
    }
    builder.build().map_err(|error| NetError(format!("cannot set up the HTTP client: {}", root_cause(&error))))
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

fn authorities(path: &Path) -> Result<Vec<Certificate>, NetError> {
    match Certificate::from_pem_bundle(&read(path, "CA file")?) {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => Err(NetError(format!(
            "the CA file {} holds no certificate; it must be PEM (-----BEGIN CERTIFICATE-----)",
            path.display()
        ))),
    }
}

fn identity(certificate: &Path, key: Option<&Path>) -> Result<Identity, NetError> {
    let mut pem = read(certificate, "client certificate")?;
    if let Some(key) = key {
        pem.push(b'\n');
        pem.extend(read(key, "client key")?);
    }
    Identity::from_pem(&pem).map_err(|_| {
        NetError(format!(
            "cannot use the client certificate {}: it needs a PEM certificate and an unencrypted PEM key, \
             in that file or in `client_key`",
            certificate.display()
        ))
    })
}

fn read(path: &Path, what: &str) -> Result<Vec<u8>, NetError> {
    std::fs::read(path).map_err(|error| NetError(format!("cannot read the {what} {}: {error}", path.display())))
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
