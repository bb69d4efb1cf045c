//! One HTTP exchange with the model's endpoint.

use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderMap};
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
    Http(reqwest::Client, HeaderMap),
    #[cfg(test)]
    Scripted(Box<dyn Fn(&Value) -> Answer + Send + Sync>),
}

impl Transport {
    pub(super) fn http(config: &ModelConfig) -> Result<Self, ModelError> {
        let client = net::client(&config.url, &config.connection)
            .map_err(|error| ModelError::Config(format!("{error} (the model's LLM_PROXY or LLM_CA)")))?;
        Ok(Self::Http(client, config.header_map()?))
    }

    /// Posts `body`, or without one reads. One deadline covers the whole exchange, since a busy provider may send
    /// blank lines for ever.
    pub(super) async fn send(&self, url: Url, body: Option<&Value>, timeout: Duration) -> Result<Answer, Fault> {
        match self {
            Self::Http(client, headers) => {
                let request = match body {
                    Some(body) => client.post(url).header(CONTENT_TYPE, "application/json").body(body.to_string()),
                    None => client.get(url),
                };
                let late = |_| Fault::new(Kind::Timeout, &format!("no answer in {}", print_duration(timeout)));
                tokio::time::timeout(timeout, exchange(request.headers(headers.clone()))).await.map_err(late)?
            }
            #[cfg(test)]
            Self::Scripted(answer) => Ok(answer(body.unwrap_or(&Value::Null))),
        }
    }
}

async fn exchange(request: reqwest::RequestBuilder) -> Result<Answer, Fault> {
    let broken = |error: reqwest::Error| {
        let kind = if error.is_connect() { Kind::Unreachable } else { Kind::Passing };
        Fault::new(kind, &net::root_cause(&error.without_url()))
    };
    let mut response = request.send().await.map_err(broken)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        body.extend_from_slice(&chunk);
        if body.len() > BODY_LIMIT {
            return Err(Fault::new(Kind::Address, &format!("its answer is over {} MiB", BODY_LIMIT >> 20)));
        }
    }
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    Ok(Answer { status, headers, body: String::from_utf8_lossy(&body).into_owned() })
}
