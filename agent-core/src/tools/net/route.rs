//! Opening a connection: TCP, the proxy if there is one, and TLS.

use std::io;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::{MapErr, TryFutureExt};
use hyper::client::conn::http1;
use hyper::header::{HOST, HeaderValue, PROXY_AUTHORIZATION};
use hyper::{Request, StatusCode};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::dns::{GaiAddrs, GaiFuture, GaiResolver, Name};
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio_rustls::TlsConnector;
use tower_service::Service;
use url::{Position, Url};

use super::client::USER_AGENT;
use super::link::{Body, Link, Stream};
use super::{Cause, NetError, is_loopback, tls};
use crate::project::Connection;

/// Keeps a firewall from forgetting a connection while a model thinks.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// The way to one origin.
pub(super) struct Route {
    proxy: Option<Url>,
    /// Only where it is needed: reading the system's roots takes longer than a whole request on loopback.
    tls: Option<Arc<ClientConfig>>,
}

#[derive(Debug, thiserror::Error)]
#[error("the name has no address")]
pub(super) struct NoAddress(#[source] io::Error);

#[derive(Debug, thiserror::Error)]
#[error("the proxy answered {0} when asked to connect")]
struct ProxyRefusal(StatusCode);

impl Route {
    /// Loopback is never proxied.
    pub(super) fn new(url: &Url, connection: &Connection) -> Result<Self, NetError> {
        let proxy = connection.proxy.as_ref().filter(|_| !is_loopback(url));
        let proxy = proxy.map(|proxy| proxy_url(proxy.expose())).transpose()?;
        let is_encrypted = is_https(url) || proxy.as_ref().is_some_and(is_https);
        Ok(Self { proxy, tls: is_encrypted.then(|| tls::config(connection)).transpose()?.map(Arc::new) })
    }

    /// The proxy that reads requests for `url` and sends them on. An encrypted request only passes through it.
    pub(super) fn forwarder(&self, url: &Url) -> Option<&Url> {
        self.proxy.as_ref().filter(|_| !is_https(url))
    }

    pub(super) async fn open(&self, url: &Url) -> Result<Link, Cause> {
        let mut stream = connect(self.proxy.as_ref().unwrap_or(url)).await?;
        if let Some(proxy) = self.proxy.as_ref().filter(|proxy| is_https(proxy)) {
            let mut config = ClientConfig::clone(&*self.tls()?);
            config.alpn_protocols.clear();
            stream = Box::new(TlsConnector::from(Arc::new(config)).connect(server_name(proxy)?, stream).await?);
        }
        if !is_https(url) {
            return Ok(Link::http1(stream).await?);
        }
        if let Some(proxy) = &self.proxy {
            stream = tunnel(stream, proxy, url).await?;
        }
        let stream = TlsConnector::from(self.tls()?).connect(server_name(url)?, stream).await?;
        Ok(match stream.get_ref().1.alpn_protocol() {
            Some(b"h2") => Link::http2(Box::new(stream)).await?,
            _ => Link::http1(Box::new(stream)).await?,
        })
    }

    fn tls(&self) -> Result<Arc<ClientConfig>, Cause> {
        self.tls.clone().ok_or_else(|| "the URL is https, and the one that was configured is not".into())
    }
}

/// The value of an `Authorization` header.
pub(crate) fn basic_credentials(user: &str, password: &str) -> Option<HeaderValue> {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))).try_into().ok()
}

/// Those that stand in the URL before its host.
pub(super) fn credentials_in(url: &Url) -> Option<HeaderValue> {
    if url.username().is_empty() && url.password().is_none() {
        return None;
    }
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
    basic_credentials(&decoded(url.username()), &decoded(url.password().unwrap_or_default()))
}

/// The host, with the port unless that is the scheme's own.
pub(super) fn authority(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

fn proxy_url(written: &str) -> Result<Url, NetError> {
    let url = Url::parse(&if written.contains("://") { written.to_owned() } else { format!("http://{written}") });
    url.ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or(NetError::Proxy)
}

fn is_https(url: &Url) -> bool {
    url.scheme() == "https"
}

fn server_name(url: &Url) -> Result<ServerName<'static>, Cause> {
    Ok(url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned().try_into()?)
}

/// Tries each address of the host, IPv6 and IPv4 side by side.
async fn connect(url: &Url) -> Result<Box<dyn Stream>, Cause> {
    let mut connector = HttpConnector::new_with_resolver(Resolver);
    connector.enforce_http(false);
    connector.set_nodelay(true);
    connector.set_keepalive(Some(KEEP_ALIVE));
    connector.set_keepalive_interval(Some(KEEP_ALIVE));
    Ok(Box::new(connector.call(format!("{}://{}", url.scheme(), authority(url)).parse()?).await?.into_inner()))
}

async fn tunnel(stream: Box<dyn Stream>, proxy: &Url, url: &Url) -> Result<Box<dyn Stream>, Cause> {
    let far_end = format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
    let request = Request::connect(&far_end).header(HOST, &far_end).header(hyper::header::USER_AGENT, USER_AGENT);
    let mut request = request.body(Body::default())?;
    request.headers_mut().extend(credentials_in(proxy).map(|credentials| (PROXY_AUTHORIZATION, credentials)));
    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection.with_upgrades());
    let response = sender.send_request(request).await?;
    if !response.status().is_success() {
        return Err(ProxyRefusal(response.status()).into());
    }
    Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await?)))
}

/// The system's, with an error that can be told from the others.
#[derive(Clone)]
struct Resolver;

impl Service<Name> for Resolver {
    type Response = GaiAddrs;
    type Error = NoAddress;
    type Future = MapErr<GaiFuture, fn(io::Error) -> NoAddress>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), NoAddress>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, name: Name) -> Self::Future {
        GaiResolver::new().call(name).map_err(NoAddress)
    }
}
