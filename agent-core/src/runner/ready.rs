//! What is added to a step's request for each attempt.

use hyper::header::{COOKIE, HeaderName, HeaderValue};
use serde_json::{Map, Value};

use super::call::{Call, Purpose, Sender};
use super::context::Context;
use super::identity::Session;
use super::request::Draft;
use super::signing::Signing;
use super::target::{append_query, parameter};
use super::variables::CaseState;
use crate::case::Step;
use crate::outcome::StepError;
use crate::tools::http::Outgoing;

const TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");
const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

impl Sender<'_> {
    /// The request for one attempt: with its identity's part, new values from functions, and its signature.
    pub(super) async fn ready(
        &self,
        call: &Call,
        step: &Step,
        state: &CaseState,
        locals: &Map<String, Value>,
        trace_id: &str,
    ) -> Result<Outgoing, StepError> {
        let (context, session) = (self.context, state.sessions.get(call.session));
        let mut outgoing = authorised(context, &call.draft, session, trace_id)?;
        if let Some((signer, request)) = call.signer.as_deref().zip(step.request()) {
            let mut variables = session.map(|session| session.credentials.granted.clone()).unwrap_or_default();
            variables.extend(locals.clone());
            let signing = Signing { context, signer, request, draft: &call.draft, state, variables };
            tokio::select! {
                biased;
                // Boxed because most calls are not signed.
                signed = Box::pin(signing.sign(&mut outgoing)) => signed?,
                () = context.monitor().interrupt.triggered(), if call.purpose == Purpose::Test => {
                    return Err(context.interruption());
                }
            }
        }
        Ok(outgoing)
    }
}

fn authorised(
    context: &Context,
    draft: &Draft,
    session: Option<&Session>,
    trace_id: &str,
) -> Result<Outgoing, StepError> {
    let added = session.map(|session| session.credentials.for_request(context)).transpose();
    let (mut headers, mut query) = added.map_err(|error| context.unbuildable(&error))?.unwrap_or_default();
    let traceparent = ["00-", trace_id, "-", &format!("{:016x}", fastrand::u64(1..)), "-01"].concat();
    let cookies = session.and_then(|session| session.jar.header(&draft.outgoing.url));
    let added = [(TRACEPARENT, Some(traceparent.as_str())), (REQUEST_ID, Some(trace_id)), (COOKIE, cookies.as_deref())];
    for (name, text) in added {
        if let Some(value) = text.and_then(|text| HeaderValue::from_bytes(text.as_bytes()).ok()) {
            headers.entry(name).or_insert(value);
        }
    }
    let mut outgoing = draft.over(headers);
    query.retain(|(name, _)| parameter(&outgoing.url, name).is_none());
    append_query(&mut outgoing.url, &query);
    Ok(outgoing)
}
