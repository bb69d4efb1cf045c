//! One attempt, under one deadline, and what went wrong with it.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use hyper::{HeaderMap, Method};
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::body::{self, Format};
use super::coding::{CodingError, Inflater};
use super::payload::Payload;
use super::records::RecordKind;
use super::stream::{self, Until};
use crate::check::{NotJson, Observation};
use crate::outcome::ErrorKind;
use crate::tools::net::{Client, Request, Response, SendError};

/// Adding any more to the clock could overflow it.
const LONGEST_WAIT: Duration = Duration::from_secs(1 << 30);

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

impl Broken {
    fn timed_out(status: Option<u16>) -> Self {
        Self { kind: ErrorKind::Timeout, detail: String::new(), status, reached: true }
    }

    pub(super) fn cut_off(error: &SendError, status: Option<u16>) -> Self {
        Self { kind: ErrorKind::TruncatedBody, detail: error.to_string(), status, reached: true }
    }

    pub(super) fn undecodable(error: &CodingError, status: Option<u16>) -> Self {
        Self { kind: error.kind(), detail: error.to_string(), status, reached: true }
    }
}

/// How much of a successful response to read.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    /// All of it. Only server-sent events may still be open at the deadline.
    Whole,
    /// What comes before the deadline, or until it is enough.
    Stream(Option<Until<'a>>),
}

pub(crate) struct Received {
    pub observation: Observation,
    /// The body had not ended when the reading did.
    pub is_open: bool,
}

/// A whole response.
pub(crate) async fn send(client: &Client, outgoing: &Outgoing) -> Result<Observation, Broken> {
    let Received { observation, is_open } = receive(client, outgoing, Wanted::Whole).await?;
    if is_open { Err(Broken::timed_out(observation.status)) } else { Ok(observation) }
}

pub(crate) async fn receive(client: &Client, outgoing: &Outgoing, wanted: Wanted<'_>) -> Result<Received, Broken> {
    let started = Instant::now();
    let deadline = started + outgoing.timeout.min(LONGEST_WAIT);
    let mut status = None;
    let attempt = async {
        let Outgoing { method, url, headers, payload, .. } = outgoing;
        let request = Request { method, url, headers, body: payload.as_ref().map(|payload| &payload.bytes) };
        let mut response = client.send(request).await.map_err(|error| unanswered(&error))?;
        status = Some(response.status.as_u16());
        let head = head(&response);
        let is_stream =
            matches!(wanted, Wanted::Stream(_)) || Format::of(&head.headers) == Format::Records(RecordKind::Event);
        if is_stream && response.status.is_success() {
            return Ok(ControlFlow::Continue((response, head)));
        }
        let mut inflater = Inflater::new(&head.headers);
        while let Some(chunk) = response.chunk().await.map_err(|error| Broken::cut_off(&error, status))? {
            inflater.push(&chunk).map_err(|error| Broken::undecodable(&error, status))?;
        }
        whole(head, inflater, started).map(ControlFlow::Break)
    };
    match timeout_at(deadline, attempt).await.map_err(|_| Broken::timed_out(status))?? {
        ControlFlow::Break(received) => Ok(received),
        ControlFlow::Continue((response, head)) => {
            let until = if let Wanted::Stream(until) = wanted { until } else { None };
            // Boxed because it is rare, and would make every call's future larger.
            Box::pin(stream::listen(response, head, until, started, deadline)).await
        }
    }
}

/// The first header of that name, which is given in lower case.
pub(crate) fn header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}

/// The response of a body that has ended.
pub(super) fn whole(head: Observation, inflater: Inflater, started: Instant) -> Result<Received, Broken> {
    let bytes = inflater.finish().map_err(|error| Broken::undecodable(&error, head.status))?;
    let duration = started.elapsed();
    let (text, value) = body::read(&bytes, &head.headers);
    let json = value.map_err(NotJson::because);
    Ok(Received { observation: Observation { duration, bytes: bytes.into(), text, json, ..head }, is_open: false })
}

/// A response without its body.
fn head(response: &Response<'_>) -> Observation {
    let headers = (response.headers.iter())
        .map(|(name, value)| (name.as_str().to_owned(), String::from_utf8_lossy(value.as_bytes()).into_owned()));
    Observation {
        status: Some(response.status.as_u16()),
        headers: headers.collect(),
        duration: Duration::ZERO,
        bytes: bytes::Bytes::new(),
        text: String::new(),
        json: Ok(serde_json::Value::Null),
    }
}

fn unanswered(error: &SendError) -> Broken {
    Broken { kind: error.kind(), detail: error.to_string(), status: None, reached: error.may_have_arrived() }
}
