//! Sending a request, on a connection that is open already if there is one.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bytes::Bytes;
use hyper::body::{Body as _, Incoming};
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::{Method, StatusCode, Uri};
use url::{Position, Url};

use super::link::{Body, Link};
use super::route::{Route, authority, credentials_in};
use super::{NetError, SendError};
use crate::project::Connection;

pub(super) const USER_AGENT: HeaderValue = HeaderValue::from_static(concat!("test-agent/", env!("CARGO_PKG_VERSION")));
const ANYTHING: HeaderValue = HeaderValue::from_static("*/*");
/// After this, something on the way may have dropped a connection without a word.
const LONGEST_IDLE: Duration = Duration::from_secs(90);

/// The two clients of a run, for one origin.
pub(crate) struct ClientPair {
    pub reads: Client,
    /// Opens a connection for each request. A server may close a used one at any moment, and a write that meets
    /// that can neither be known to have failed nor be sent again.
    pub writes: Client,
}

impl ClientPair {
    pub(crate) fn new(url: &Url, connection: &Connection) -> Result<Self, NetError> {
        let reads = Client::new(url, connection)?;
        Ok(Self { writes: Client { route: reads.route.clone(), idle: None }, reads })
    }
}

pub(crate) struct Client {
    route: Arc<Route>,
    /// The latest last. `None` if no connection is used twice.
    idle: Option<Mutex<Vec<Kept>>>,
}

struct Kept {
    origin: String,
    link: Link,
    since: Instant,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub method: &'a Method,
    pub url: &'a Url,
    pub headers: &'a HeaderMap,
    pub body: Option<&'a Bytes>,
}

/// Its connection serves again if the body is read to its end, and is closed if not.
pub(crate) struct Response<'a> {
    pub status: StatusCode,
    pub headers: HeaderMap,
    body: Incoming,
    client: &'a Client,
    /// Until the body has ended.
    held: Option<Kept>,
}

impl Client {
    /// For `url`'s origin, with no proxy but the given one.
    pub(crate) fn new(url: &Url, connection: &Connection) -> Result<Self, NetError> {
        Ok(Self { route: Arc::new(Route::new(url, connection)?), idle: Some(Mutex::default()) })
    }

    pub(crate) async fn send(&self, request: Request<'_>) -> Result<Response<'_>, SendError> {
        let origin = &request.url[..Position::BeforePath];
        let mut used = self.take(origin);
        loop {
            let is_new = used.is_none();
            let mut held = match used.take() {
                Some(kept) => kept,
                // Boxed because it is large, and most requests do without it.
                None => Box::pin(self.open(request.url, origin)).await?,
            };
            let written = self.write(request, &held.link)?;
            match held.link.send(written).await {
                Ok(response) => {
                    let (head, body) = response.into_parts();
                    let (status, headers) = (head.status, head.headers);
                    return Ok(Response { status, headers, body, client: self, held: Some(held) });
                }
                // The server had closed the connection before any of the request was written.
                Err(error) if !is_new && error.message().is_some() => {}
                Err(error) => return Err(error.into_error().into()),
            }
        }
    }

    async fn open(&self, url: &Url, origin: &str) -> Result<Kept, SendError> {
        let link = self.route.open(url).await.map_err(SendError::Unreachable)?;
        Ok(Kept { origin: origin.to_owned(), link, since: Instant::now() })
    }

    fn take(&self, origin: &str) -> Option<Kept> {
        loop {
            let mut idle = self.idle()?;
            let at = idle.iter().rposition(|kept| kept.origin == origin)?;
            let mut kept = idle.remove(at);
            if let Some(link) = kept.link.share()
                && kept.is_usable()
            {
                idle.push(Kept { origin: origin.to_owned(), link, since: Instant::now() });
            }
            drop(idle);
            if kept.is_usable() {
                return Some(kept);
            }
        }
    }

    fn give_back(&self, kept: Kept) {
        let Some(mut idle) = self.idle() else { return };
        let is_shared = |other: &Kept| matches!(other.link, Link::Http2(_)) && other.origin == kept.origin;
        if !(is_shared(&kept) && idle.iter().any(is_shared)) {
            idle.push(Kept { since: Instant::now(), ..kept });
        }
    }

    fn idle(&self) -> Option<MutexGuard<'_, Vec<Kept>>> {
        self.idle.as_ref().map(|idle| idle.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The request as this connection takes it. The caller's headers beat ours.
    fn write(&self, request: Request<'_>, link: &Link) -> Result<hyper::Request<Body>, hyper::http::Error> {
        let Request { method, url, headers, body } = request;
        let (is_http1, forwarder) = (matches!(link, Link::Http1 { .. }), self.route.forwarder(url));
        let target = &url[Position::BeforePath..Position::AfterQuery];
        let uri = match (is_http1, forwarder) {
            (true, None) => Uri::from(hyper::http::uri::PathAndQuery::try_from(target)?),
            _ => Uri::try_from([url.scheme(), "://", authority(url), target].concat())?,
        };
        let mut headers = headers.clone();
        let mut add = |name: header::HeaderName, value: HeaderValue| {
            headers.entry(name).or_insert(value);
        };
        add(header::ACCEPT, ANYTHING);
        add(header::USER_AGENT, USER_AGENT);
        if let Some(credentials) = credentials_in(url) {
            add(header::AUTHORIZATION, credentials);
        }
        if let Some(credentials) = forwarder.and_then(credentials_in) {
            add(header::PROXY_AUTHORIZATION, credentials);
        }
        if is_http1 {
            add(header::HOST, authority(url).try_into()?);
        }
        if is_http1 && self.idle.is_none() {
            add(header::CONNECTION, HeaderValue::from_static("close"));
        }
        // Some servers answer 411 to a request that could have a body and does not say that it has none.
        if body.map_or_else(|| may_have_body(method), Bytes::is_empty) {
            add(header::CONTENT_LENGTH, HeaderValue::from_static("0"));
        }
        let mut written = hyper::Request::new(Body::new(body.cloned().unwrap_or_default()));
        (*written.method_mut(), *written.uri_mut(), *written.headers_mut()) = (method.clone(), uri, headers);
        Ok(written)
    }
}

pub(crate) fn may_have_body(method: &Method) -> bool {
    matches!(*method, Method::POST | Method::PUT | Method::PATCH)
}

impl Kept {
    fn is_usable(&mut self) -> bool {
        self.since.elapsed() < LONGEST_IDLE && self.link.is_usable()
    }
}

impl Response<'_> {
    /// The next piece of the body. Giving up the wait for it loses nothing.
    pub(crate) async fn chunk(&mut self) -> Result<Option<Bytes>, SendError> {
        while let Some(held) = &mut self.held {
            match held.link.wait_for(|context| Pin::new(&mut self.body).poll_frame(context)).await.transpose()? {
                Some(frame) => match frame.into_data() {
                    Ok(data) => return Ok(Some(data)),
                    Err(_trailers) => {}
                },
                None => self.held.take().into_iter().for_each(|held| self.client.give_back(held)),
            }
        }
        Ok(None)
    }
}
