//! From a request to its response.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};

use crate::{Error, Options};

pub(crate) struct App;

impl App {
    pub(crate) fn new(options: &Options) -> Result<Self, Error> {
        options.bugs.first().map_or(Ok(Self), |name| Err(Error::UnknownBug(name.clone())))
    }

    pub(crate) async fn handle(&self, request: Request<Incoming>) -> Response<Full<Bytes>> {
        let id = request.uri().path().strip_prefix("/api/orders/").filter(|id| !id.is_empty() && !id.contains('/'));
        if id == Some("SLOW") {
            tokio::time::sleep(Duration::from_secs(4)).await;
        }
        let (status, body) = match id.filter(|_| request.method() == Method::GET) {
            Some("ORDER1001") => (
                StatusCode::OK,
                r#"{"code":200,"message":"success","data":{"order_id":"ORDER1001","amount":199.0,"status":"paid","user_id":"USER001"}}"#,
            ),
            Some("ORDER1002") => (
                StatusCode::OK,
                r#"{"code":200,"message":"success","data":{"order_id":"ORDER1002","amount":-20.0,"status":"unknown","user_id":"USER002"}}"#,
            ),
            Some("SERVER_ERROR") => (StatusCode::INTERNAL_SERVER_ERROR, r#"{"message":"Internal Server Error"}"#),
            Some(_) => (StatusCode::NOT_FOUND, r#"{"message":"Order not found"}"#),
            None => (StatusCode::NOT_FOUND, r#"{"message":"API not found"}"#),
        };
        let mut response = Response::new(Full::new(Bytes::from_static(body.as_bytes())));
        *response.status_mut() = status;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json; charset=utf-8"));
        response
    }
}
