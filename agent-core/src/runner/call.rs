//! Sending one request to its end: retries, redirects and a renewed log-in.

use std::time::{Duration, Instant};

use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, COOKIE, HeaderName, HeaderValue};
use serde_json::{Map, Value};

use super::Runner;
use super::identity::Session;
use super::request::Draft;
use super::target::{append_query, parameter};
use super::variables::CaseState;
use crate::case::Step;
use crate::check::{Observation, Reported};
use crate::outcome::{Attempt, CheckOutcome, ErrorKind, StepError};
use crate::text::print_duration;
use crate::tools::http::{self, BODY_LIMIT, Broken, Outgoing, header};

const MOST_REDIRECTS: usize = 10;
/// After Ctrl-C a write gets this long to answer, since its answer says what to clean up.
const GRACE: Duration = Duration::from_secs(5);
const TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");
const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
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
    pub write: bool,
    pub purpose: Purpose,
}

/// What a step sent and what came back, unredacted.
pub(super) struct Exchange {
    pub sent: Option<Outgoing>,
    /// Where the response came from, when a redirect led elsewhere.
    pub landed: Option<url::Url>,
    pub result: Result<Observation, StepError>,
    /// Known even when the body then broke.
    pub status: Option<u16>,
    /// The failure that the project's envelope finds inside a 200.
    pub reported: Option<Reported>,
    /// The step asks for this very failure.
    pub wanted: bool,
    pub attempts: Vec<Attempt>,
    pub requests: usize,
    pub trace_ids: Vec<String>,
    /// The server may have acted on it.
    pub reached: bool,
    /// A poll's or the pages' own checks.
    pub checks: Vec<CheckOutcome>,
    /// The observation is of all the pages together, and not a response.
    pub gathered: bool,
    /// The observation has given up its text and JSON, which its bytes can give again.
    pub shed: bool,
}

impl Exchange {
    pub(super) fn of(result: Result<Observation, StepError>) -> Self {
        Self {
            sent: None,
            landed: None,
            status: result.as_ref().ok().and_then(|observation| observation.status),
            reported: None,
            wanted: false,
            reached: result.is_ok(),
            result,
            attempts: Vec::new(),
            requests: 0,
            trace_ids: Vec::new(),
            checks: Vec::new(),
            gathered: false,
            shed: false,
        }
    }

    fn is_unauthorised(&self) -> bool {
        self.status == Some(401) || self.reported == Some(Reported::Expired)
    }

    /// For a response that has been judged for good, and will probably never be shown.
    pub(super) fn shed(&mut self) {
        if let (Ok(observation), Some(_), false) = (&mut self.result, &self.sent, self.gathered) {
            (observation.text, observation.json, self.shed) = (String::new(), Err(String::new()), true);
        }
    }

    /// Counts in an earlier request of the same step. If that one was retried, its attempts stay on the record.
    pub(super) fn after(mut self, earlier: Option<Self>) -> Self {
        if let Some(earlier) = earlier {
            self.requests += earlier.requests;
            self.reached |= earlier.reached;
            if self.attempts.len() <= 1 && earlier.attempts.len() > 1 && self.result.is_ok() {
                self.attempts = earlier.attempts;
            }
        }
        self
    }
}

impl Runner {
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
            match self.credentials(&session.name, Some(&session.credentials)).await {
                Ok(credentials) => session.adopt(credentials),
                Err(error) => return Exchange { result: Err(error), ..exchange },
            }
            exchange = self.retried(call, step, state, locals).await.after(Some(exchange));
        }

        let (first, mut hop, mut cookies) = (exchange.sent.clone(), call.clone(), Vec::new());
        for hops in 0.. {
            let Some(location) = location(&exchange).filter(|_| call.draft.follow_redirects) else { break };
            let redirected = match hops {
                MOST_REDIRECTS => Err(self.fault(ErrorKind::Redirect, "redirect_loop", &[("n", &MOST_REDIRECTS)])),
                _ => self.redirect(&mut hop, exchange.status, location, state),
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
            exchange.landed = Some(hop.draft.outgoing.url.clone());
        }
        if let Ok(observation) = &mut exchange.result {
            observation.headers.splice(..0, cookies);
        }
        Exchange { sent: first, ..exchange }
    }

    fn redirect(
        &self,
        hop: &mut Call,
        status: Option<u16>,
        location: &str,
        state: &CaseState,
    ) -> Result<(), StepError> {
        let outgoing = &mut hop.draft.outgoing;
        outgoing.url = self.follow(&outgoing.url, location)?;
        if !matches!(status, Some(307 | 308)) && outgoing.method != Method::HEAD {
            outgoing.method = Method::GET;
            outgoing.payload = None;
            outgoing.headers.remove(CONTENT_TYPE);
        }
        if hop.purpose != Purpose::Login {
            hop.write = self.admit(outgoing, state.writes_permitted)?;
        }
        Ok(())
    }

    async fn retried(&self, call: &Call, step: &Step, state: &mut CaseState, locals: &Map<String, Value>) -> Exchange {
        let trace_id = format!("{:032x}", fastrand::u128(1..));
        let outgoing = authorised(&call.draft, state.sessions.get(call.session), &trace_id);
        let (mut attempts, mut reached) = (Vec::with_capacity(1), false);
        let (mut reported, mut wanted) = (None, false);
        let (result, status) = loop {
            // A write that is on record as leaving does leave, so that the record stays true.
            tokio::select! {
                biased;
                () = self.pace() => {}
                () = self.monitor().interrupt.triggered(), if !call.write && call.purpose == Purpose::Test => {
                    break (Err(self.interruption()), None);
                }
            }
            let started = Instant::now();
            let result = self.attempt(call, &outgoing).await;
            let (fault, status) = match &result {
                Ok(observation) => (None, observation.status),
                Err(broken) => (Some(broken.kind), broken.status),
            };
            reached |= result.as_ref().err().is_none_or(|broken| broken.reached);
            if let (Ok(observation), Some(session)) = (&result, state.sessions.get_mut(call.session)) {
                self.keep_secrets(observation, &outgoing, session);
            }
            let is_passing = match &result {
                Ok(observation) => {
                    let lookup = state.lookup(self.project(), self.redactor(), locals);
                    let judge = self.glancing(Some(&outgoing), observation, lookup);
                    let is_listed = status.is_some_and(|status| call.draft.retry_on.contains(&status));
                    (reported, wanted) = (judge.reported, (is_listed || !judge.is_success()) && judge.is_wanted(step));
                    (http::is_transient(ErrorKind::HttpStatus, judge.status()) || is_listed) && !wanted
                }
                Err(broken) => {
                    reported = None;
                    http::is_transient(broken.kind, None)
                }
            };
            let again = is_passing && (!call.write || call.draft.has_key);
            let error = fault.or(is_passing.then_some(ErrorKind::HttpStatus));
            let duration = result.as_ref().map_or_else(|_| started.elapsed(), |observation| observation.duration);
            attempts.push(Attempt { http_status: status, duration_ms: duration.as_millis() as u64, error });
            tracing::debug!(request = self.label(&outgoing), ?status, ?error, "attempt");
            if !again || attempts.len() > call.draft.retries {
                break (result.map_err(|broken| self.explain(&broken, &outgoing, call.write && reached)), status);
            }
            let asked = result.as_ref().ok().and_then(|observation| header(&observation.headers, "retry-after"));
            let pause = http::pause_before_retry(attempts.len() - 1, asked);
            self.progress("retrying", &[("request", &self.label(&outgoing)), ("pause", &print_duration(pause))]);
            if let Err(error) = self.pause(pause, call.purpose).await {
                break (Err(if call.write { self.in_flight(&self.label(&outgoing)) } else { error }), status);
            }
        };
        let trace_ids = trace_ids(trace_id, result.as_ref().ok());
        Exchange {
            sent: Some(outgoing),
            status,
            reported,
            wanted,
            attempts,
            requests: 1,
            trace_ids,
            reached,
            ..Exchange::of(result)
        }
    }

    async fn attempt(&self, call: &Call, outgoing: &Outgoing) -> Result<Observation, Broken> {
        let given_up = async {
            match call.purpose {
                Purpose::Test => self.monitor().interrupt.triggered().await,
                Purpose::Cleanup | Purpose::Login => std::future::pending().await,
            }
            if call.write {
                tokio::time::sleep(GRACE).await;
            }
        };
        let kind = if call.write { ErrorKind::InFlight } else { ErrorKind::Interrupted };
        tokio::select! {
            biased;
            result = http::send(self.client(), outgoing) => result,
            () = given_up => Err(Broken { kind, detail: String::new(), status: None, reached: true }),
        }
    }

    /// Waits, unless the run is interrupted first.
    pub(super) async fn pause(&self, duration: Duration, purpose: Purpose) -> Result<(), StepError> {
        tokio::select! {
            biased;
            () = self.monitor().interrupt.triggered(), if purpose == Purpose::Test => Err(self.interruption()),
            () = tokio::time::sleep(duration) => Ok(()),
        }
    }

    fn keep_secrets(&self, observation: &Observation, outgoing: &Outgoing, session: &mut Session) {
        for (name, value) in &observation.headers {
            if name == "set-cookie" {
                session.jar.store(&outgoing.url, value).inspect(|value| self.redactor().learn_if_distinctive(value));
            } else if crate::secret::is_secret_name(name) {
                super::secrets::learn_after_scheme(value, self.redactor());
            }
        }
        observation.json.iter().for_each(|body| self.redactor().learn_fields(body));
    }

    pub(super) fn explain(&self, broken: &Broken, outgoing: &Outgoing, may_have_written: bool) -> StepError {
        let key = match broken.kind {
            ErrorKind::Interrupted => return self.interruption(),
            ErrorKind::InFlight => return self.in_flight(&self.label(outgoing)),
            ErrorKind::Timeout => "timeout",
            ErrorKind::ConnectionRefused => "refused",
            ErrorKind::Dns => "dns",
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
        let error = self.fault(broken.kind, key, &values);
        if may_have_written {
            return self.fault(broken.kind, "may_have_happened", &[("cause", &error.message)]);
        }
        StepError { retryable: http::is_transient(broken.kind, None), ..error }
    }

    pub(super) fn in_flight(&self, request: &str) -> StepError {
        self.fault(ErrorKind::InFlight, "in_flight", &[("request", &request)])
    }

    pub(super) fn interruption(&self) -> StepError {
        self.fault(ErrorKind::Interrupted, "interrupted", &[])
    }
}

fn location(exchange: &Exchange) -> Option<&str> {
    let observation = exchange.result.as_ref().ok()?;
    header(&observation.headers, "location").filter(|_| matches!(observation.status, Some(301..=303 | 307 | 308)))
}

fn authorised(draft: &Draft, session: Option<&Session>, trace_id: &str) -> Outgoing {
    let mut headers = session.map(|session| session.credentials.headers.clone()).unwrap_or_default();
    let traceparent = format!("00-{trace_id}-{:016x}-01", fastrand::u64(1..));
    let cookies = session.and_then(|session| session.jar.header(&draft.outgoing.url));
    let added = [(TRACEPARENT, Some(traceparent.as_str())), (REQUEST_ID, Some(trace_id)), (COOKIE, cookies.as_deref())];
    for (name, text) in added {
        if let Some(value) = text.and_then(|text| HeaderValue::from_bytes(text.as_bytes()).ok()) {
            headers.entry(name).or_insert(value);
        }
    }
    let mut outgoing = draft.over(headers);
    let query = session.iter().flat_map(|session| &session.credentials.query);
    let missing: Vec<_> = query.filter(|(name, _)| parameter(&outgoing.url, name).is_none()).cloned().collect();
    append_query(&mut outgoing.url, &missing);
    outgoing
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
