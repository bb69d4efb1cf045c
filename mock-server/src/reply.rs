//! The two things an operation can end in: a reply, or a refusal.

use bytes::Bytes;
use http_body_util::Full;
use hyper::header::{ALLOW, CONTENT_TYPE, HeaderName, HeaderValue, WWW_AUTHENTICATE};
use hyper::{Response, StatusCode};
use serde_json::{Value, json};

use crate::incident::Incident;

const JSON: HeaderValue = HeaderValue::from_static("application/json; charset=utf-8");

#[derive(Clone)]
pub(crate) struct Reply {
    status: StatusCode,
    headers: Vec<(HeaderName, HeaderValue)>,
    body: Bytes,
}

impl Reply {
    pub(crate) fn fixed(status: StatusCode, body: &'static str) -> Self {
        Self { status, headers: Vec::new(), body: Bytes::from_static(body.as_bytes()) }
    }

    /// Data in the envelope of every success, whose `code` is 200 whatever the HTTP status.
    pub(crate) fn data(status: StatusCode, data: Value) -> Self {
        Self::json(status, &json!({"code": 200, "message": "success", "data": data}))
    }

    /// The `data` of a success.
    pub(crate) fn content(&self) -> Value {
        let body: Option<Value> = serde_json::from_slice(&self.body).ok();
        body.and_then(|mut body| body.get_mut("data").map(Value::take)).unwrap_or_default()
    }

    pub(crate) fn status(&self) -> StatusCode {
        self.status
    }

    /// A 200 with the same headers and another body.
    pub(crate) fn with_body(self, body: &Value) -> Self {
        Self { headers: self.headers, ..Self::json(StatusCode::OK, body) }
    }

    pub(crate) fn json(status: StatusCode, body: &Value) -> Self {
        Self { status, headers: Vec::new(), body: body.to_string().into() }
    }

    /// Leaves out a value that a header cannot hold.
    pub(crate) fn header(mut self, name: HeaderName, value: &str) -> Self {
        self.headers.extend(HeaderValue::from_str(value).map(|value| (name, value)));
        self
    }

    pub(crate) fn into_response(self) -> Response<Full<Bytes>> {
        let has_body = !self.body.is_empty();
        let mut response = Response::new(Full::new(self.body));
        *response.status_mut() = self.status;
        if has_body {
            response.headers_mut().insert(CONTENT_TYPE, JSON);
        }
        for (name, value) in self.headers {
            response.headers_mut().insert(name, value);
        }
        response
    }
}

/// Why a request was not served. Its text is the `message` of the response.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("{field} {problem}")]
    Invalid { field: String, problem: String },
    #[error("{0}")]
    Unauthorized(&'static str),
    #[error("{0}")]
    Unsigned(&'static str),
    #[error("{0}")]
    Forbidden(&'static str),
    #[error("Order not found")]
    NoSuchOrder,
    #[error("API not found")]
    NoSuchRoute,
    #[error("Method not allowed")]
    WrongMethod { allow: &'static str },
    #[error("{0}")]
    Conflict(String),
    #[error("The body is larger than 64 KiB")]
    TooLarge,
    /// As in a real service, the cause goes to the log and not to the client.
    #[error("Internal Server Error")]
    Broke(&'static Incident),
}

impl Refusal {
    pub(crate) fn invalid(field: &str, problem: impl Into<String>) -> Self {
        Self::Invalid { field: field.to_owned(), problem: problem.into() }
    }
}

impl From<Refusal> for Reply {
    fn from(refusal: Refusal) -> Self {
        let message = refusal.to_string();
        let plain = |status| Self::json(status, &json!({"message": message}));
        match refusal {
            Refusal::Invalid { field, .. } => {
                Self::json(StatusCode::BAD_REQUEST, &json!({"message": message, "field": field}))
            }
            Refusal::Unauthorized(_) => plain(StatusCode::UNAUTHORIZED).header(WWW_AUTHENTICATE, "Bearer"),
            Refusal::Unsigned(_) => plain(StatusCode::UNAUTHORIZED),
            Refusal::Forbidden(_) => plain(StatusCode::FORBIDDEN),
            Refusal::NoSuchOrder | Refusal::NoSuchRoute => plain(StatusCode::NOT_FOUND),
            Refusal::WrongMethod { allow } => plain(StatusCode::METHOD_NOT_ALLOWED).header(ALLOW, allow),
            Refusal::Conflict(_) => plain(StatusCode::CONFLICT),
            Refusal::TooLarge => plain(StatusCode::PAYLOAD_TOO_LARGE),
            Refusal::Broke(_) => plain(StatusCode::INTERNAL_SERVER_ERROR),
        }
    }
}
