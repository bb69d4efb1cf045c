//! From a step's templates to a request that is ready to send.

use std::sync::Arc;

use hyper::header::{CONTENT_LENGTH, HeaderMap, HeaderName, HeaderValue, TRANSFER_ENCODING};
use serde_json::{Map, Value};

use super::context::Context;
use super::payload::payload;
use super::secrets;
use super::styles::Styles;
use super::target::{locate, pairs};
use crate::case::{IdempotencyKey, Request};
use crate::outcome::StepError;
use crate::template::{self, TemplateError, Variables};
use crate::tools::http::Outgoing;

/// A request as its step wrote it. The identity's part is added each time it is sent, since that can change.
#[derive(Clone)]
pub(super) struct Draft {
    pub outgoing: Outgoing,
    /// Headers that the step set to `null`.
    pub withheld: Vec<HeaderName>,
    pub follow_redirects: bool,
    pub retry_on: Vec<u16>,
    pub retries: usize,
    pub has_key: bool,
}

pub(super) fn draft(context: &Context, request: &Request, variables: &dyn Variables) -> Result<Draft, StepError> {
    let unbuildable = |error: TemplateError| context.unbuildable(&error);
    secrets::learn_request(request, variables, context.redactor());
    let target = template::fill_target(&request.target, variables).map_err(unbuildable)?;
    let (mut service, returned) = (request.service.as_deref(), request.target.starts_with("${"));
    let mut url = locate(context, service, &target, returned)?;
    if returned {
        service = context.project().service_at(&url, service).flatten();
    }
    let service = service.map(str::to_owned);
    let styles = Styles::new(context, service.clone(), &request.method, &url);
    styles.add_query(&mut url, &request.query, variables).map_err(unbuildable)?;
    let method = request.method.clone();
    let payload = request.body.as_ref().map(|body| payload(context, body, &styles, variables)).transpose();
    let payload = payload.map_err(unbuildable)?;

    let mut headers = HeaderMap::new();
    if let Some(key) = &request.idempotency_key {
        let key = match key {
            IdempotencyKey::Fresh => crate::check::uuid(),
            IdempotencyKey::Written(key) => key.clone(),
        };
        let field = Map::from_iter([(context.project().target.idempotency_header.clone(), key.into())]);
        fill_headers(&field, variables, &mut headers).map_err(unbuildable)?;
    }
    let withheld = fill_headers(&request.headers, variables, &mut headers).map_err(unbuildable)?;
    styles.join_headers(&mut headers);
    let timeout = request.timeout.unwrap_or(context.project().target.timeout);
    Ok(Draft {
        outgoing: Outgoing { service, method, url, headers, payload: payload.map(Arc::new), timeout },
        withheld,
        follow_redirects: request.follow_redirects,
        retry_on: request.retry_on.clone(),
        retries: context.project().target.retries,
        has_key: request.idempotency_key.is_some(),
    })
}

pub(super) fn fill_pairs(
    fields: &Map<String, Value>,
    variables: &dyn Variables,
) -> Result<Vec<(String, String)>, TemplateError> {
    let mut filled = Vec::new();
    for (name, value) in fields {
        filled.extend(pairs(&template::fill_text(name, variables)?, template::fill_value(value, variables)?));
    }
    Ok(filled)
}

/// Sets the headers, and gives the names of those that are `null`.
pub(super) fn fill_headers(
    fields: &Map<String, Value>,
    variables: &dyn Variables,
    headers: &mut HeaderMap,
) -> Result<Vec<HeaderName>, TemplateError> {
    let mut withheld = Vec::new();
    for (written, value) in fields {
        let refuse = |cause: &str| TemplateError::Invalid(format!("the header `{written}` {cause}"));
        let name = HeaderName::from_bytes(written.trim().as_bytes()).map_err(|_| refuse("has an invalid name"))?;
        if name == CONTENT_LENGTH || name == TRANSFER_ENCODING {
            return Err(refuse("follows from the body; leave it out"));
        }
        headers.remove(&name);
        let values = pairs("", template::fill_value(value, variables)?);
        for (_, text) in &values {
            let value = HeaderValue::from_bytes(text.trim_matches([' ', '\r', '\n']).as_bytes());
            headers.append(&name, value.map_err(|_| refuse("holds a line break or a control character"))?);
        }
        if values.is_empty() {
            withheld.push(name);
        }
    }
    Ok(withheld)
}

impl Draft {
    /// The request with `shared`, the environment's and the identity's headers, under the step's own.
    pub(super) fn over(&self, mut shared: HeaderMap) -> Outgoing {
        let own = &self.outgoing;
        own.payload.iter().for_each(|payload| payload.declare(&mut shared));
        if !own.headers.is_empty() {
            shared.extend(own.headers.clone());
            own.payload.iter().for_each(|payload| payload.mend_boundary(&mut shared));
        }
        for name in &self.withheld {
            shared.remove(name);
        }
        let (method, url, payload) = (own.method.clone(), own.url.clone(), own.payload.clone());
        Outgoing { service: own.service.clone(), method, url, headers: shared, payload, timeout: own.timeout }
    }
}
