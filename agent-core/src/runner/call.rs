//! Sending one request to its end: retries, redirects and a renewed log-in.

use std::time::{Duration, Instant};

use hyper::Method;
use hyper::header::CONTENT_TYPE;
use serde_json::{Map, Value};

use super::clients::Clients;
use super::context::Context;
use super::exchange::Exchange;
use super::identity::Session;
use super::judge::{Judge, reads_paths};
use super::login::{Authenticator, Logins};
use super::pace::Pace;
use super::request::Draft;
use super::target::{admit, follow, label, path_of, point_at};
use super::variables::CaseState;
use crate::case::Step;
use crate::check::Observation;
use crate::outcome::{Attempt, ErrorKind, StepError};
use crate::text::print_duration;
use crate::tools::http::{self, BODY_LIMIT, Broken, Outgoing, Received, Wanted, header};
use crate::words::sounds_like_a_write;

const MOST_REDIRECTS: usize = 10;
/// After Ctrl-C a write gets this long to answer, since its answer says what to clean up.
const GRACE: Duration = Duration::from_secs(5);
const ID_HEADERS: [&str; 7] =
    ["x-request-id", "x-trace-id", "x-correlation-id", "request-id", "trace-id", "x-b3-traceid", "x-amzn-requestid"];
const ID_FIELDS: [&str; 4] = ["trace_id", "traceId", "request_id", "requestId"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Test,
    /// Ctrl-C does not stop it, and what is already gone counts as removed.
    Cleanup,
    /// Outside the write policy, and outside the project's rules.
    Login,
}

#[derive(Clone)]
pub(super) struct Call {
    pub draft: Draft,
    /// Its place in the case's sessions.
    pub session: usize,
    /// The name of the signer in force.
    pub signer: Option<String>,
    pub write: bool,
    pub purpose: Purpose,
}

impl Call {
    /// Some services change data on a GET, such as `GET /user/delete/7`. It is sent when asked for, and only then.
    pub(super) fn is_repeatable(&self, context: &Context) -> bool {
        let outgoing = &self.draft.outgoing;
        !self.write && (outgoing.method != Method::GET || !sounds_like_a_write(path_of(context, outgoing)))
    }
}

/// Sends requests to the target, as the identity of their session.
#[derive(Clone, Copy)]
pub(super) struct Sender<'a> {
    pub context: &'a Context,
    pub clients: &'a Clients,
    pub logins: &'a Logins,
    pub pace: Option<&'a Pace>,
}

impl Sender<'_> {
    pub(super) async fn call(
        &self,
        call: &Call,
        step: &Step,
        state: &mut CaseState,
        locals: &Map<String, Value>,
    ) -> Exchange {
        let exchange = self.retried(call, step, state, locals).await;
        if exchange.is_unauthorised() || (call.draft.follow_redirects && location(&exchange).is_some()) {
            // Boxed because it is rare, and would make every call's future larger.
            return Box::pin(self.continued(exchange, call, step, state, locals)).await;
        }
        exchange
    }

    /// Follows up a first answer: logs in again after a 401, then follows redirects.
    async fn continued(
        &self,
        mut exchange: Exchange,
        call: &Call,
        step: &Step,
        state: &mut CaseState,
        locals: &Map<String, Value>,
    ) -> Exchange {
        // A 401 means that the request was not carried out, so even a write may go again with the new token.
        if exchange.is_unauthorised()
            && !call.draft.outgoing.headers.contains_key("authorization")
            && call.draft.withheld.is_empty()
            && !exchange.wanted
            && let Some(session) = state.sessions.get_mut(call.session).filter(|session| session.credentials.renewable)
        {
            match Authenticator::new(*self).credentials(&session.name, Some(&session.credentials)).await {
                Ok(credentials) => session.adopt(credentials),
                Err(error) => return Exchange { result: Err(error), ..exchange },
            }
            exchange = self.retried(call, step, state, locals).await.after(Some(exchange));
        }

        let (first, mut hop, mut cookies) = (exchange.sent.clone(), call.clone(), Vec::new());
        for hops in 0.. {
            let Some(location) = location(&exchange).filter(|_| call.draft.follow_redirects) else { break };
            let redirected = match hops {
                MOST_REDIRECTS => {
                    Err(self.context.fault(ErrorKind::Redirect, "redirect_loop", &[("n", &MOST_REDIRECTS)]))
                }
                _ => redirect(self.context, &mut hop, exchange.status, location, state),
            };
            if let Err(error) = redirected {
                exchange.result = Err(StepError { kind: ErrorKind::Redirect, ..error });
                break;
            }
            let headers = exchange.result.iter().flat_map(|observation| &observation.headers);
            cookies.extend(headers.filter(|(name, _)| name == "set-cookie").cloned());
            let trace_ids = std::mem::take(&mut exchange.trace_ids);
            exchange = self.retried(&hop, step, state, locals).await.after(Some(exchange));
            exchange.trace_ids.extend(trace_ids);
            exchange.landed = Some(Box::new(hop.draft.outgoing.clone()));
        }
        if let Ok(observation) = &mut exchange.result {
            observation.headers.splice(..0, cookies);
        }
        Exchange { sent: first, ..exchange }
    }

    async fn retried(&self, call: &Call, step: &Step, state: &mut CaseState, locals: &Map<String, Value>) -> Exchange {
        let trace_id = format!("{:032x}", fastrand::u128(1..));
        let mut sent = None;
        let (mut attempts, mut reached) = (Vec::with_capacity(1), false);
        let (mut reported, mut wanted, mut is_open) = (None, false, false);
        let (result, status) = loop {
            // The journal already says that a write is being sent, so Ctrl-C does not hold it back.
            tokio::select! {
                biased;
                () = Pace::wait(self.pace) => {}
                () = self.context.monitor().interrupt.triggered(), if !call.write && call.purpose == Purpose::Test => {
                    break (Err(self.context.interruption()), None);
                }
            }
            let outgoing = match self.ready(call, step, state, locals, &trace_id).await {
                Ok(outgoing) => &*sent.insert(outgoing),
                Err(error) if call.write && reached => {
                    break (
                        Err(self.context.fault(error.kind, "may_have_happened", &[("cause", &error.message)])),
                        None,
                    );
                }
                Err(error) => break (Err(error), None),
            };
            let started = Instant::now();
            let result = self.attempt(call, outgoing, step, state, locals).await;
            is_open = result.as_ref().is_ok_and(|received| received.is_open);
            let mut result = result.map(|received| received.observation);
            if let Ok(observation) = &mut result
                && !http::is_plain(&observation.headers)
                && (state.planned || reads_paths(step))
            {
                http::read_rows(observation);
            }
            let (fault, status) = match &result {
                Ok(observation) => (None, observation.status),
                Err(broken) => (Some(broken.kind), broken.status),
            };
            reached |= result.as_ref().err().is_none_or(|broken| broken.reached);
            if let (Ok(observation), Some(session)) = (&result, state.sessions.get_mut(call.session)) {
                keep_secrets(self.context, observation, outgoing, session);
            }
            let is_transient = match &result {
                Ok(observation) => {
                    let lookup = state.lookup(self.context.project(), self.context.redactor(), locals);
                    let judge = Judge::without_operation(self.context, Some(outgoing), observation, lookup);
                    let is_listed = status.is_some_and(|status| call.draft.retry_on.contains(&status));
                    (reported, wanted) = (judge.reported, (is_listed || !judge.is_success()) && judge.is_wanted(step));
                    (http::is_transient(ErrorKind::HttpStatus, judge.status()) || is_listed) && !wanted
                }
                Err(broken) => {
                    reported = None;
                    http::is_transient(broken.kind, None)
                }
            };
            let again = is_transient && (call.draft.has_key || call.is_repeatable(self.context));
            let error = fault.or(is_transient.then_some(ErrorKind::HttpStatus));
            let duration = result.as_ref().map_or_else(|_| started.elapsed(), |observation| observation.duration);
            attempts.push(Attempt { http_status: status, duration_ms: duration.as_millis() as u64, error });
            tracing::debug!(request = label(self.context, outgoing), ?status, ?error, "attempt");
            if !again || attempts.len() > call.draft.retries {
                break (
                    result.map_err(|broken| explain(self.context, &broken, outgoing, call.write && reached)),
                    status,
                );
            }
            let asked = result.as_ref().ok().and_then(|observation| header(&observation.headers, "retry-after"));
            let pause = http::pause_before_retry(attempts.len() - 1, asked);
            self.context.progress(
                "retrying",
                &[("request", &label(self.context, outgoing)), ("pause", &print_duration(pause))],
            );
            if let Err(error) = self.context.pause(pause, call.purpose).await {
                break (
                    Err(if call.write { self.context.in_flight(&label(self.context, outgoing)) } else { error }),
                    status,
                );
            }
        };
        let trace_ids = trace_ids(trace_id, result.as_ref().ok());
        Exchange {
            tls: (sent.as_ref().filter(|sent| sent.url.scheme() == "https"))
                .map(|_| Box::new(self.context.project().target.connection.clone())),
            is_open,
            requests: usize::from(sent.is_some()),
            sent,
            signature_note: call.signer.as_ref().map(|name| self.context.say("signature_note", &[("signer", name)])),
            status,
            reported,
            wanted,
            attempts,
            trace_ids,
            reached,
            ..Exchange::of(result)
        }
    }

    async fn attempt(
        &self,
        call: &Call,
        outgoing: &Outgoing,
        step: &Step,
        state: &CaseState,
        locals: &Map<String, Value>,
    ) -> Result<Received, Broken> {
        let is_enough = |so_far: &Observation| {
            let lookup = state.lookup(self.context.project(), self.context.redactor(), locals);
            let judge = Judge::without_operation(self.context, Some(outgoing), so_far, lookup);
            step.stream_until().is_some_and(|until| !so_far.text.trim().is_empty() && judge.holds(until))
        };
        let wanted = match step.request().and_then(|request| request.stream.as_ref()) {
            Some(stream) => Wanted::Stream(if stream.until.is_some() { Some(&is_enough) } else { None }),
            None => Wanted::Whole,
        };
        let client = self.clients.of(outgoing.service.as_deref(), call.write);
        let given_up = async {
            match call.purpose {
                Purpose::Test => self.context.monitor().interrupt.triggered().await,
                Purpose::Cleanup | Purpose::Login => std::future::pending().await,
            }
            if call.write {
                tokio::time::sleep(GRACE).await;
            }
        };
        let kind = if call.write { ErrorKind::InFlight } else { ErrorKind::Interrupted };
        tokio::select! {
            biased;
            result = http::receive(client, outgoing, wanted) => result,
            () = given_up => Err(Broken { kind, detail: String::new(), status: None, reached: true }),
        }
    }
}

fn redirect(
    context: &Context,
    hop: &mut Call,
    status: Option<u16>,
    location: &str,
    state: &CaseState,
) -> Result<(), StepError> {
    let outgoing = &mut hop.draft.outgoing;
    let url = follow(context, &outgoing.url, location)?;
    let is_same_thing = has_only_moved(&outgoing.url, &url);
    point_at(context, outgoing, url);
    let becomes_get = match status {
        Some(301 | 302) if outgoing.method == Method::POST => true,
        // "Deleted, now see the list" must not delete the list.
        Some(302) => !outgoing.method.is_safe() && !is_same_thing,
        Some(303) => outgoing.method != Method::HEAD,
        _ => false,
    };
    if becomes_get {
        outgoing.method = Method::GET;
        outgoing.payload = None;
        outgoing.headers.remove(CONTENT_TYPE);
    }
    if hop.purpose != Purpose::Login {
        hop.write = admit(context, outgoing, state.writes_permitted)?;
    }
    Ok(())
}

/// Whether `to` names the same thing, as `/v2/orders/7/` does for `/v1/orders/7`.
fn has_only_moved(from: &url::Url, to: &url::Url) -> bool {
    let [old, new] =
        [from, to].map(|url| url.path().split('/').rev().filter(|own| !own.is_empty()).take(2).collect::<Vec<_>>());
    from.query() == to.query() && old == new
}

fn keep_secrets(context: &Context, observation: &Observation, outgoing: &Outgoing, session: &mut Session) {
    for (name, value) in &observation.headers {
        if name == "set-cookie" {
            session.jar.store(&outgoing.url, value).inspect(|value| context.redactor().learn_if_distinctive(value));
        } else if crate::secret::is_secret_name(name) {
            super::secrets::learn_after_scheme(value, context.redactor());
        }
    }
    observation.json.iter().for_each(|body| context.redactor().learn_fields(body));
}

pub(super) fn explain(context: &Context, broken: &Broken, outgoing: &Outgoing, may_have_written: bool) -> StepError {
    let key = match broken.kind {
        ErrorKind::Interrupted => return context.interruption(),
        ErrorKind::InFlight => return context.in_flight(&label(context, outgoing)),
        ErrorKind::Timeout => "timeout",
        ErrorKind::ConnectionRefused => "refused",
        ErrorKind::Dns => "dns",
        ErrorKind::Tls if context.project().target.connection.ca.is_some() => "tls_despite_ca",
        ErrorKind::Tls => "tls",
        ErrorKind::TruncatedBody => "truncated",
        ErrorKind::BodyTooLarge => "too_large",
        ErrorKind::InvalidBody => "undecodable",
        ErrorKind::InvalidRequest => "unbuildable",
        _ => "connection",
    };
    let (origin, limit) = (outgoing.url.origin().ascii_serialization(), print_duration(outgoing.timeout));
    let mib = BODY_LIMIT >> 20;
    let values: [(&str, &dyn std::fmt::Display); 4] =
        [("origin", &origin), ("limit", &limit), ("mib", &mib), ("detail", &broken.detail)];
    let error = context.fault(broken.kind, key, &values);
    if may_have_written {
        return context.fault(broken.kind, "may_have_happened", &[("cause", &error.message)]);
    }
    StepError { retryable: http::is_transient(broken.kind, None), ..error }
}

fn location(exchange: &Exchange) -> Option<&str> {
    let observation = exchange.result.as_ref().ok()?;
    header(&observation.headers, "location").filter(|_| matches!(observation.status, Some(301..=303 | 307 | 308)))
}

/// Ours first, then any other that the server gave the call.
fn trace_ids(ours: String, observation: Option<&Observation>) -> Vec<String> {
    let mut ids = vec![ours];
    let Some(observation) = observation else { return ids };
    let in_headers = observation.headers.iter().filter_map(|(name, value)| match name.as_str() {
        "traceparent" | "traceresponse" => value.split('-').nth(1),
        name => ID_HEADERS.contains(&name).then_some(value.as_str()),
    });
    // In a healthy body such a field is as likely to be the data, and not this call's id.
    let body = observation.json.as_ref().ok().filter(|_| observation.status.is_some_and(|status| status >= 400));
    let in_body = ID_FIELDS.iter().filter_map(|name| body?.get(name)?.as_str());
    for id in in_headers.chain(in_body).filter(|id| (6..=128).contains(&id.len())) {
        if !ids.iter().any(|known| known == id) {
            ids.push(id.to_owned());
        }
    }
    ids
}
