//! One HTTP exchange with the model's endpoint.

use std::time::Duration;

use bytes::Bytes;
use hyper::Method;
use hyper::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use serde_json::Value;
use url::Url;

use super::fault::{Fault, Kind};
use super::{ModelConfig, ModelError};
use crate::text::print_duration;
use crate::tools::net;

/// A stream spends some 300 bytes on each token.
const BODY_LIMIT: usize = 32 << 20;

#[derive(Debug, Clone)]
pub(super) struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Answer {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

pub(super) enum Transport {
    Http(net::Client, HeaderMap),
    #[cfg(test)]
    Scripted(Box<dyn Fn(&Value) -> Answer + Send + Sync>),
}

impl Transport {
    pub(super) fn http(config: &ModelConfig) -> Result<Self, ModelError> {
        let client = net::Client::new(&config.url, &config.connection)
            .map_err(|error| ModelError::Config(format!("{error} (the model's LLM_PROXY or LLM_CA)")))?;
        Ok(Self::Http(client, config.header_map()?))
    }

    /// Posts `body`, or without one reads. One deadline covers the whole exchange, since a busy provider may send
    /// blank lines for ever.
    pub(super) async fn send(&self, url: Url, body: Option<&Value>, timeout: Duration) -> Result<Answer, Fault> {
        match self {
            Self::Http(client, headers) => {
                let (mut headers, body) = (headers.clone(), body.map(|body| Bytes::from(body.to_string())));
                if body.is_some() {
                    headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static("application/json"));
                }
                let method = if body.is_some() { Method::POST } else { Method::GET };
                let request = net::Request { method: &method, url: &url, headers: &headers, body: body.as_ref() };
                let late = |_| Fault::new(Kind::Timeout, &format!("no answer in {}", print_duration(timeout)));
                tokio::time::timeout(timeout, exchange(client, request)).await.map_err(late)?
            }
            #[cfg(test)]
            Self::Scripted(answer) => Ok(answer(body.unwrap_or(&Value::Null))),
        }
    }
}

async fn exchange(client: &net::Client, request: net::Request<'_>) -> Result<Answer, Fault> {
    let broken = |error: net::SendError| {
        Fault::new(if error.may_have_arrived() { Kind::Passing } else { Kind::Unreachable }, &error.to_string())
    };
    let mut response = client.send(request).await.map_err(broken)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        body.extend_from_slice(&chunk);
        if body.len() > BODY_LIMIT {
            return Err(Fault::new(Kind::Address, &format!("its answer is over {} MiB", BODY_LIMIT >> 20)));
        }
    }
    let (status, headers) = (response.status.as_u16(), response.headers);
    Ok(Answer { status, headers, body: String::from_utf8_lossy(&body).into_owned() })
}
