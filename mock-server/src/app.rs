//! From a request to its response.

use std::time::Instant;

use bytes::Bytes;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::Body;
use hyper::http::request::Parts;
use hyper::{Request, Response, StatusCode};

use crate::bugs::Bugs;
use crate::enveloped::{self, Service};
use crate::log::Log;
use crate::reply::{Refusal, Reply};
use crate::route::Route;
use crate::samples::{self, Samples};
use crate::shop::{Call, Shop};
use crate::trace::Trace;
use crate::{Error, Options, incident};

const OPENAPI: &str = include_str!("../data/openapi.json");
const MAX_BODY_BYTES: usize = 64 * 1024;

pub(crate) struct App {
    samples: Samples,
    shop: Shop,
    log: Log,
}

impl App {
    pub(crate) fn new(options: &Options) -> Result<Self, Error> {
        let shop = Shop::new(Bugs::named(&options.bugs)?);
        Ok(Self { samples: Samples::default(), shop, log: Log::open(options)? })
    }

    /// With a `service`, the answer is in the envelope.
    pub(crate) async fn handle<B>(&self, request: Request<B>, service: Option<Service>) -> Response<Full<Bytes>>
    where
        B: Body<Error: std::error::Error + Send + Sync + 'static>,
    {
        let started = self.log.is_on().then(Instant::now);
        let (head, body) = request.into_parts();
        let trace = Trace::of(&head.headers);
        let answer = self.answer(&head, body, &trace, service).await;
        if let Err(Refusal::Broke(incident)) = &answer {
            self.log.incident(&head, &trace, incident);
        }
        let is_enveloped = service.is_some() && head.uri.path() != "/openapi.json";
        let reply = if is_enveloped { enveloped::wrap(answer) } else { answer.unwrap_or_else(Reply::from) };
        let mut response = reply.into_response();
        if let Some(started) = started {
            self.log.request(&head, &trace, response.status(), started.elapsed());
        }
        trace.stamp(response.headers_mut());
        response
    }

    async fn answer<B>(&self, head: &Parts, body: B, trace: &Trace, service: Option<Service>) -> Result<Reply, Refusal>
    where
        B: Body<Error: std::error::Error + Send + Sync + 'static>,
    {
        let body = read(body).await?;
        let call = Call { head, body: &body };
        let (method, path) = (&head.method, head.uri.path());
        match service.map_or_else(|| Route::of(method, path), |service| service.route(method, path))? {
            Route::OpenApi => {
                Ok(service.map_or(Reply::fixed(StatusCode::OK, OPENAPI), |service| service.spec(OPENAPI)))
            }
            Route::Login => self.shop.login(&call),
            Route::Catalog => Ok(Shop::catalog()),
            Route::List => self.shop.list(&call),
            Route::ListByBody => self.shop.list_by_body(&call),
            Route::PartnerQuery => self.shop.partner_query(&call),
            Route::Create => self.shop.create(&call),
            Route::Change(id, change) => self.shop.change(&call, &id, change),
            Route::Detail(id) if id == samples::SLOW => {
                // Logged first, since a client that gives up takes the rest of this request with it.
                self.log.incident(head, trace, &incident::LOCK_WAIT);
                tokio::time::sleep(samples::SLOW_DELAY).await;
                Err(Refusal::NoSuchOrder)
            }
            Route::Detail(id) => self.samples.answer(&id).unwrap_or_else(|| self.shop.detail(&call, &id)),
        }
    }
}

async fn read<B>(body: B) -> Result<Bytes, Refusal>
where
    B: Body<Error: std::error::Error + Send + Sync + 'static>,
{
    if body.is_end_stream() {
        return Ok(Bytes::new());
    }
    match Limited::new(body, MAX_BODY_BYTES).collect().await {
        Ok(whole) => Ok(whole.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(Refusal::TooLarge),
        Err(_) => Err(Refusal::invalid("body", "was cut off")),
    }
}
